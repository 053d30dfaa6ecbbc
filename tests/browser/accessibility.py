"""Checks the page on screen with axe."""

from collections.abc import Sequence

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page, expect

SERIOUS = {"serious", "critical"}
# The themes differ in nothing else.
COLOUR_RULES = ("color-contrast", "link-in-text-block")
# Halfway between two colours, text has the contrast of neither.
TRANSITIONS_OVER = """() => Promise.allSettled(
    document.getAnimations().filter((x) => x instanceof CSSTransition).map((x) => x.finished)
).then(() => true)"""


def serious_violations(page: Page, rules: Sequence[str] = ()) -> list[str]:
    """One line for each element at fault, so that a failed `== []` says what to mend."""
    page.evaluate(TRANSITIONS_OVER)
    options = {"resultTypes": ["violations"]} | ({"runOnly": list(rules)} if rules else {})
    return [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in Axe().run(page, options=options).response["violations"]
        if violation["impact"] in SERIOUS
        for node in violation["nodes"]
    ]


def violations_in_both_themes(page: Page) -> list[str]:
    """For a user whose theme follows the system's. It leaves the page light."""
    found = []
    for theme, rules in (("dark", COLOUR_RULES), ("light", ())):
        page.emulate_media(color_scheme=theme)
        expect(page.locator("html")).to_have_attribute("data-theme", theme)
        found += [f"{theme}: {violation}" for violation in serious_violations(page, rules)]
    return found
