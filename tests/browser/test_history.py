"""A dataset's History tab."""

import re

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes


def test_the_faulty_change_is_found_and_opens_in_the_explorer(page, server):
    view = server.get("graph", anchor="retail.reporting.revenue_by_region")["anchor"]
    page.goto(f"/datasets/{view}?tab=history")
    revisions = page.locator(".revisions > li")
    fault = revisions.filter(has_text="Column net_revenue is computed differently")
    expect(fault.locator("del")).to_have_text("* (1 - o.discount)")
    expect(fault.get_by_role("link", name="Succeeded run")).to_be_visible()
    fault.get_by_text("The SQL around it").click()
    expect(fault.locator("details")).to_contain_text("AS net_revenue")
    assert violations_in_both_themes(page) == []

    page.get_by_role("switch", name="Upstream too").click()
    expect(revisions).to_have_text([re.compile("revenue_by_region.*First recorded")])
    page.get_by_role("switch", name="Upstream too").click()
    fault.get_by_role("link", name="Compare in explorer").click()
    expect(page).to_have_url(re.compile("/lineage.*compare="))
    expect(revisions).to_have_text([re.compile("net_revenue is computed differently")])
