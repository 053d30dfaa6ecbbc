"""`headwater import powerbi`."""

from catalog.sources.repo.one_tool import command_for

command = command_for(
    "powerbi", "powerbi", "Power BI projects in TMDL or model.bim, .pbit and .pbix."
)
