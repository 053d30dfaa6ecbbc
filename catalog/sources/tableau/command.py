"""`headwater import tableau`."""

from catalog.sources.repo.one_tool import command_for

command = command_for(
    "tableau", "tableau", "Tableau workbooks and data sources: .twb, .twbx, .tds and .tdsx."
)
