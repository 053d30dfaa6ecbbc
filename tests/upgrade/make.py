"""Keeps a small database of this version, and a backup of it: `python -m tests.upgrade.make`."""

import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from tests.support.events import WAREHOUSE, at, dataset, event
from tests.support.server import Server, wait_until

FOLDER = Path(__file__).parent
OLD_HOST = "postgres://old-db.example:5432"
PLACEHOLDER = "reference:billing"


def add_a_bit_of_everything(server):
    def call(path, body, method="POST"):
        response = server.request(method, path, json=body)
        assert response.status < 300, response.data
        return response.json()

    daily = dataset("dw.sales.daily", "total", {"total": "dw.sales.orders.amount:AGGREGATION"})
    failure = {"message": "Out of memory", "programmingLanguage": "python"}
    server.record(
        [
            event("sum", [dataset("dw.sales.orders", "id amount")], [daily]),
            event("sum", "dw.sales.invoices", "dw.sales.daily", time=at(days=1)),
            event("sum", kind="FAIL", time=at(days=2), errorMessage=failure),
            event("report", "dw.sales.draft", "dw.sales.report"),
            event("tidy", outputs=[dataset("dw.sales.draft", change="DROP")], time=at(days=1)),
            event("copy", "dw.sales.invoices_v2", "dw.sales.copies"),
            event("audit", [dataset("dw.sales.invoices", namespace=OLD_HOST)], "dw.sales.audits"),
            event("bill", [dataset("sales.copies", namespace=PLACEHOLDER)], "dw.sales.bills"),
        ]
    )
    call("source-merges", {"source": OLD_HOST, "into": WAREHOUSE})
    call("connections/billing/assignments", {"target": "dw"})
    links = "Source,Target,Association\ndw.sales.copies,dw.sales.audits,core.DataSetDataFlow\n"
    assert server.request("POST", "links/uploads", body=links).status < 300
    ends = {"first": {"name": "dw.sales.invoices"}, "second": {"name": "dw.sales.invoices_v2"}}
    call("aliases", ends)
    volume = {"name": "dw.sales.landing", "location": "s3://landing/sales"}
    call("volumes", volume | {"namespace": WAREHOUSE})
    ends = {"source": {"name": "dw.sales.daily"}, "target": {"name": "dw.sales.audits"}}
    call("manual-links", ends | {"note": "Typed in each month"})
    view = "CREATE VIEW dw.sales.big AS SELECT amount FROM dw.sales.orders"
    call("sql", {"sql": view, "namespace": WAREHOUSE})
    call("tags", {"tag": "money", "dataset": "dw.sales.orders", "column": "amount"})
    stop = {"tag": "money", "dataset": "dw.sales.big", "column": "amount"}
    call("tags/stops", stop | {"reason": "Rounded"})
    orders = server.get("graph", anchor="dw.sales.orders")["anchor"]
    call(f"datasets/{orders}", {"description": "Café orders ☕"}, "PATCH")
    call("me/preferences", {"theme": "dark"}, "PATCH")
    task = call(f"pipelines/{server.get('pipelines')['results'][0]['id']}/calculate", {})
    wait_until(lambda: server.get(f"background-tasks/{task['id']}")["state"] == "done", "a task")
    server.run("user", "add", "loader", "--service")
    server.run("grant", "MODIFY", "dw.sales", "loader", "--namespace", WAREHOUSE)
    # Only its hash is kept, and nobody sees the secret.
    server.run("token", "loader", "--scope", "ingest", "--label", "nightly")
    server.settle()


def main():
    with TemporaryDirectory() as folder:
        home = Path(folder)
        server = Server(home, "--demo")
        try:
            add_a_bit_of_everything(server)
        finally:
            server.stop()
        with closing(sqlite3.connect(home / "headwater.sqlite3")) as database:
            database.execute("VACUUM")
        data = (home / "headwater.sqlite3").read_bytes()
        for private in (folder, str(FOLDER.parents[1]), server.token):
            assert private.encode() not in data
        name = version("headwater")
        (FOLDER / f"{name}.sqlite3.zst").write_bytes(zstandard.compress(data, 19))
        server.run("backup", FOLDER / f"{name}.backup", "--replace")


if __name__ == "__main__":
    main()
