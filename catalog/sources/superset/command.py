"""`headwater import superset`."""

from catalog.sources.repo.one_tool import command_for

command = command_for("superset", "superset", "Superset exports.")
