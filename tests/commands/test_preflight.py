"""`headwater preflight` on the demo: here, and on its server with a token that only reads."""

import json

from catalog.demo.retailer import DATASETS
from tests.support.server import Installation

ORDERS = "retail.silver.orders"


def test_a_release_is_checked_before_it_is_made(new_server, tmp_path):
    server = new_server("--demo")
    server.run("user", "add", "ci")
    server.run("grant", "BROWSE", "catalog:retail", "ci")
    token = server.run("token", "ci", "--scope", "read").stdout.strip()
    ci = Installation(tmp_path / "ci", URL=server.url, TOKEN=token)
    file, sql = ci.home / "orders.sql", DATASETS[ORDERS].sql(ORDERS)

    file.write_text(sql.replace("\n", "\r\n"), "utf-16")
    assert ci.run("preflight", file).stdout == "Nothing breaks, 0 affected.\n"

    file.write_text(sql.replace("AS customer_id", 'AS "<b>@all</b>"').replace('"', "`"))
    comment = ci.run("preflight", file, "--format", "markdown", status=1).stdout
    assert f"- `{ORDERS}.customer_id` is renamed to `<b>@all</b>`\n" in comment
    # It was granted no workspace, so a line has no process to go with it.
    assert "At: `line " in comment
    assert "Process: `line " not in comment

    answer = json.loads(server.run("preflight", file, "--format", "json", status=1).stdout)
    found = next(x for x in answer["breaking"] if x["name"] == "retail.gold.customer_revenue")
    assert found["process"]["name"] == "nightly_retail.build_gold"
    assert found["line"] > 1
    assert found["owner"].startswith("team:")
    assert "marketing.crm.winback_audience" in {x["name"] for x in answer["affected"]}
