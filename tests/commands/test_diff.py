"""Finding the demo's faulty change, on the embedded database and against its server."""

import json
from datetime import UTC, datetime, timedelta

from tests.support.server import Installation


def test_the_faulty_change_is_found(new_server, tmp_path):
    server = new_server("--demo")
    week_ago = (datetime.now(UTC) - timedelta(days=7)).date()
    question = "diff", "Revenue", "--from", week_ago, "--direction", "upstream"
    text = server.run(*question).stdout
    (fault,) = (block.splitlines() for block in text.split("\n\n") if "differently" in block)
    assert fault[0].endswith("retail.gold.customer_revenue (upstream, 2)")
    assert fault[1].startswith("  by nightly_retail.build_gold, run ")
    assert fault[2:] == [
        "  Column net_revenue is computed differently",
        "    - SUM(o.quantity * o.unit_price * (1 - o.discount))",
        "    + SUM(o.quantity * o.unit_price)",
    ]

    client = Installation(tmp_path / "client", URL=server.url, TOKEN=server.token)
    answer = json.loads(client.run(*question, "--format", "json").stdout)
    assert [(y["kind"], y["column"]) for x in answer["results"] for y in x["changes"]] == [
        ("column_added", "updated_at"),
        ("column_added", "country"),
        ("expression_changed", "net_revenue"),
    ]
    assert "--from" in client.run("diff", "Revenue", status=2).stderr
