"""The top bar, as a user works it."""

import re

SECTIONS = {
    "Explore": ["Overview", "Explorer", "Column Lineage", "Console"],
    "Monitor": ["Workflows", "Computes", "Events"],
    "Check": ["Health", "Preflight", "Tags", "Unused"],
    "Connect": [
        "Sources",
        "SQL",
        "Pipelines",
        "Custom lineage",
        "Connection Assignment",
        "Volumes",
        "Duplicate sources",
        "Removed",
    ],
}


def go_to(page, name):
    section = next(section for section, names in SECTIONS.items() if name in names)
    bar = page.get_by_role("navigation", name="Sections")
    bar.get_by_role("button", name=section).click()
    bar.get_by_role("menuitem", name=re.compile(f"^{name}")).click()
