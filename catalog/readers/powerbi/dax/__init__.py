"""DAX: the columns and measures that a formula uses."""
