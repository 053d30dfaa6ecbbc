"""Signing in, the account menu, and the way from a first sign-in to a traced column."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations, violations_in_both_themes
from tests.browser.shell import go_to
from tests.support.server import open_link

PASSWORD = "a river runs through it"


def choose(page, item):
    page.get_by_role("button", name="Account:").click()
    page.get_by_role("menu").get_by_text(item, exact=True).click()


def sign_in(page, username, password):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


@pytest.fixture
def invitation(server, request):
    """A new user's name and link. Nothing that the user does reaches the other tests."""
    name = request.node.name[-30:]
    printed = server.run("user", "add", name, "--admin").stdout
    return name, re.search(r"/sign-in/\S+", printed)[0]


def test_from_the_printed_link_through_right_click_to_a_traced_column(new_server, new_page):
    server = new_server("--demo")
    page = new_page(server, signed_in=False)
    open_link(page, server.link)

    for name in ("retail", "gold"):
        page.get_by_role("treeitem", name=name, exact=True).click()
    page.get_by_role("treeitem", name="customer_revenue").click(button="right")
    page.get_by_role("menuitem", name="Lineage").click()

    def card(name):
        return page.locator("[data-node]").filter(has=page.get_by_label(f"Table {name}"))

    anchor = card("retail.gold.customer_revenue")
    anchor.get_by_role("button", name="Show columns").click()
    anchor.get_by_role("button", name="net_revenue").dblclick()

    expect(page.get_by_text("Tracing")).to_be_visible()
    on_path = card("retail.silver.orders").get_by_role("button", pressed=True)
    expect(on_path).to_have_count(2)
    assert {x.get_attribute("aria-label") for x in on_path.all()} == {"quantity", "unit_price"}


def test_a_new_user_sets_a_password_and_signs_in_with_it(server, new_page, invitation):
    name, link = invitation
    page = new_page(server, signed_in=False, allow=["410"])
    open_link(page, link)
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Repeat it").fill("something else")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("match")
    assert violations_in_both_themes(page) == []

    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Repeat it").fill(PASSWORD)
    page.get_by_role("button", name="Set password").click()
    choose(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

    page.goto(link)
    expect(page.get_by_role("heading", name="This link no longer works")).to_be_visible()

    page.goto("/workflows")
    sign_in(page, name, "not the password")
    expect(page.get_by_role("alert")).to_contain_text("correct username and password")
    assert violations_in_both_themes(page) == []
    sign_in(page, name, PASSWORD)
    expect(page.get_by_role("heading", name="Workflows")).to_be_visible()


def test_the_account_menu_keeps_a_theme_and_makes_and_revokes_a_token(server, new_page, invitation):
    name, link = invitation
    page = new_page(server, signed_in=False)
    open_link(page, link)
    page.get_by_role("link", name="Not now").click()

    choose(page, "API tokens")
    page.get_by_role("button", name="New token").click()
    page.keyboard.type("Reports")
    page.get_by_label("Read only").check()
    assert violations_in_both_themes(page) == []
    page.get_by_role("button", name="Create token").click()
    bearer = {"Authorization": f"Bearer {page.get_by_label('Token', exact=True).input_value()}"}
    assert server.request("GET", "me", bearer).json()["username"] == name
    assert server.request("POST", "lineage/batch", bearer, body="[]").status == 403
    page.get_by_role("button", name="Done").click()

    tokens = page.get_by_role("dialog", name="API tokens")
    expect(tokens.get_by_role("button", name="New token")).to_be_focused()
    expect(tokens.get_by_role("row", name="Reports")).to_contain_text("Read only")
    tokens.get_by_role("button", name="Revoke Reports").click()
    page.keyboard.press("Escape")
    expect(tokens.get_by_role("button", name="Revoke Reports")).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Revoke", exact=True).click()
    expect(tokens).to_contain_text("No tokens")
    assert server.request("GET", "me", bearer).status == 401
    page.keyboard.press("Escape")

    choose(page, "Dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_form_left_open_in_a_second_tab_is_no_dead_end(server, new_page, invitation):
    name, link = invitation
    page = new_page(server, signed_in=False, allow=["403"])
    same_link, same_user, other_user = (page.context.new_page() for _ in range(3))
    same_link.goto(link)
    assert serious_violations(same_link) == []
    same_user.goto("/workflows")
    other_user.goto("/workflows")
    open_link(page, link)

    same_link.get_by_role("button", name=f"Sign in as {name}").click()
    expect(same_link.get_by_role("button", name="Account:")).to_be_visible()
    sign_in(same_user, name, PASSWORD)
    expect(same_user.get_by_role("heading", name="Workflows")).to_be_visible()
    sign_in(other_user, "someone", PASSWORD)
    expect(other_user.get_by_text(f"has since signed in as {name}")).to_be_visible()
    assert serious_violations(other_user) == []
    other_user.get_by_role("link", name="Try again").click()
    expect(other_user.get_by_label("Username")).to_be_visible()


def test_five_failed_sign_ins_lock_a_name_out(server, new_page):
    page = new_page(server, signed_in=False, allow=["429"])
    page.goto("/sign-in")
    messages = []
    for _ in range(5):
        with page.expect_navigation():
            sign_in(page, "forgetful", "not the password")
        messages.append(page.get_by_role("alert").inner_text())

    assert all("correct username and password" in message for message in messages[:4])
    assert messages[4] == "Too many failed sign-ins. Try again in 10 minutes."
    expect(page.get_by_label("Username")).to_have_value("forgetful")
    assert serious_violations(page) == []


def test_an_ended_session_leads_to_the_sign_in_page(server, new_page):
    page = new_page(server, allow=["401"])
    page.goto("/")
    expect(page.get_by_role("region", name="Latest runs").get_by_role("table")).to_be_visible()
    page.context.clear_cookies()
    go_to(page, "Workflows")
    expect(page).to_have_url(f"{server.url}/sign-in?next=%2Fworkflows")


def test_the_api_reference_calls_the_server_as_the_user(page):
    page.goto("/")
    choose(page, "API reference")
    operation = page.locator(".opblock", has_text="/api/v1/events/replay")
    expect(operation).to_be_visible()
    assert violations_in_both_themes(page) == []

    operation.get_by_text("Try every failed event again.").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text('"replayed": 0')
