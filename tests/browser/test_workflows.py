"""The pages of the demo's workspaces, jobs, notebooks and runs."""

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def open_process(page, server, name):
    (found,) = (x for x in server.get("processes", q=name)["results"] if x["name"] == name)
    page.goto(f"/processes/{found['id']}")


def test_a_workspace_lists_jobs_and_a_job_its_tasks(page):
    page.goto("/workflows")
    names = card(page, "Jobs and notebooks").locator(".asset a")
    expect(names).to_contain_text(["daily_close", "nightly_retail"])
    assert violations_in_both_themes(page) == []
    page.get_by_role("button", name="Type All").click()
    page.get_by_role("menuitemradio", name="Notebook").click()
    expect(names).to_contain_text(["book_revenue", "build_gold"])

    card(page, "Workspaces").get_by_role("link", name="finance").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("finance")
    names.get_by_text("daily_close").click()
    tasks = card(page, "Tasks")
    expect(tasks.locator(".asset a")).to_have_text(["book_revenue", "load_payments", "reconcile"])
    expect(tasks.get_by_role("row", name="reconcile")).to_contain_text("Failed")
    expect(card(page, "Error in reconcile")).to_contain_text("CAST_INVALID_INPUT")

    tasks.get_by_role("link", name="book_revenue", exact=True).click()
    expect(page.get_by_text("Notebook · finance")).to_be_visible()
    expect(page.locator("dt:text-is('Job status') + dd")).to_have_text("Failed")


def test_a_failed_task_shows_its_error_its_sql_and_its_run(page, server):
    open_process(page, server, "daily_close.reconcile")
    failure = card(page, "The latest run reported an error")
    expect(failure).to_contain_text("CAST_INVALID_INPUT")
    expect(page.locator("pre")).to_contain_text("finance.ledger.reconciliation")
    expect(card(page, "Recent runs").get_by_role("link").last).to_have_class("status-failed")
    assert violations_in_both_themes(page) == []

    failure.get_by_role("link", name="See the run").click()
    expect(card(page, "Inputs").locator(".asset a")).to_have_text(["daily_revenue", "payouts"])
    expect(card(page, "Outputs").locator(".asset a")).to_have_text(["reconciliation"])

    page.get_by_role("link", name="A run of daily_close").click()
    expect(card(page, "Steps").get_by_role("link")).to_have_text(
        ["load_payments", "book_revenue", "reconcile"]
    )
    expect(card(page, "Error in reconcile")).to_contain_text("CAST_INVALID_INPUT")
    assert violations_in_both_themes(page) == []


def test_a_jobs_runs_are_paged(page, server):
    open_process(page, server, "nightly_retail")
    runs = card(page, "Runs")
    expect(runs.get_by_role("status")).to_contain_text("1\N{EN DASH}10 of")
    newest = runs.locator("time").first.get_attribute("datetime")
    runs.get_by_role("button", name="Next page").click()
    expect(runs.locator("time").first).not_to_have_attribute("datetime", newest)
    assert runs.locator("time").first.get_attribute("datetime") < newest


def test_a_jobs_lineage_tab_pairs_sources_with_targets(page, server):
    open_process(page, server, "nightly_retail")
    page.get_by_role("tab", name="Lineage").click()
    page.get_by_label("Find dataset or column").fill("avg_discount")
    row = page.get_by_role("row").filter(has_text="build_gold")
    expect(row.locator(".asset a")).to_have_text(["orders", "customer_revenue"])

    row.get_by_role("button", name="mapping").click()
    dialog = page.get_by_role("dialog", name="orders → customer_revenue")
    expect(dialog.get_by_role("row", name="avg_discount")).to_contain_text("Aggregation")
    assert violations_in_both_themes(page) == []
    page.keyboard.press("Escape")
    expect(row.get_by_role("button", name="mapping")).to_be_focused()

    page.get_by_role("link", name="See lineage graph").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("nightly_retail")
    expect(page.get_by_role("list", name="Artifacts in the diagram")).to_be_attached()
