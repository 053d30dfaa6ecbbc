"""Pages that the server renders itself."""
