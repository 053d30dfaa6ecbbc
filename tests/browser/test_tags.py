"""An audit of the demo's personal data."""

import csv
import io
import json

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.server import Installation

AUDIENCE = "marketing.crm.winback_audience"


def test_an_audit_finds_where_pii_goes_and_stops_it_at_a_hash(page, server, tmp_path):
    """It undoes its changes, as the demo is shared."""
    page.goto("/tags?tag=pii")
    reach = page.get_by_role("region", name="Where it reaches")
    expect(reach).to_contain_text("top_customers.full_name")
    expect(reach).not_to_contain_text("scores.contact")
    expect(page.get_by_role("region", name="Where copies may remain")).to_contain_text(
        "scores.contact"
    )
    expect(page.get_by_role("region", name="Blind spots")).to_contain_text("marketing.crm.outbox")

    hashed = reach.get_by_role("row").filter(has_text="match_key")
    expect(hashed).to_contain_text("Hashed")
    hashed.get_by_role("button", name="Stop pii").click()
    page.get_by_role("dialog").get_by_label("Reason").fill("Agreed with legal")
    page.keyboard.press("Enter")
    stops = page.get_by_role("region", name="Stops")
    expect(stops).to_contain_text("Agreed with legal")
    expect(hashed).to_have_count(0)
    assert violations_in_both_themes(page) == []

    remote = Installation(tmp_path, URL=server.url, TOKEN=server.token)
    sheet = csv.DictReader(
        io.StringIO(remote.run("tag", "report", "pii", "--format", "csv").stdout)
    )
    narrowed = json.loads(
        remote.run("tag", "report", "pii", "--in", AUDIENCE, "--format", "json").stdout
    )
    assert {x["name"] for x in narrowed["results"]} == {AUDIENCE}
    states = {x["column"]: x["state"] for x in sheet if x["name"] == AUDIENCE}
    assert states == {"email": "inherited", "match_key": "stopped"}
    remote.run("tag", "resume", "pii", AUDIENCE, "--column", "match_key")

    stops.get_by_role("link", name="winback_audience.match_key").click()
    page.get_by_role("button", name="pii, inherited tag of match_key").click()
    tags = page.get_by_role("group", name="Tags of match_key")
    expect(tags).to_contain_text("raw_customers.email")
    tags.get_by_role("button", name="Add a tag").click()
    page.get_by_role("combobox", name="Tag").fill("Shared")
    page.keyboard.press("Enter")
    expect(tags).to_contain_text("Added by admin")
    report = json.loads(server.run("tag", "report", "shared", "--format", "json").stdout)
    assert [(x["name"], x["column"]) for x in report["results"]] == [(AUDIENCE, "match_key")]
    tags.get_by_role("button", name="Remove shared").click()
    expect(tags).not_to_contain_text("shared")
