"""A dataset's History tab."""

import re
from itertools import islice

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support import shapes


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


def test_a_long_history_is_counted_as_it_is_paged(new_server, new_page):
    server = new_server()
    server.record(islice(shapes.drift(0), 110))
    page = new_page(server)
    page.goto(f"/datasets/{server.get('graph', anchor='dw.core.log')['anchor']}?tab=history")
    history = page.get_by_role("region", name="History")
    expect(history.get_by_role("status")).to_have_text("1–20 of 100+")  # noqa: RUF001
    expect(history.get_by_text("Column extra_109 added")).to_be_visible()
    history.get_by_role("button", name="Next page").click()
    expect(history.get_by_role("status")).to_have_text("21–40 of 111")  # noqa: RUF001
