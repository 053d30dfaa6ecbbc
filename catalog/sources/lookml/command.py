"""`headwater import lookml`."""

from catalog.sources.repo.one_tool import command_for

command = command_for("lookml", "looker", "LookML projects: views, explores and dashboards.")
