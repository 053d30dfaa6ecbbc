"""Real Superset on PostgreSQL, with a dashboard that is made through its API."""

import json
import os
import secrets
import subprocess
from pathlib import Path

import psycopg
import pytest
import urllib3

from tests.support.server import stop
from tests.support.services import Postgres

HERE = Path(__file__).parent
PYTHON = HERE.parents[2] / ".engines/superset/bin/python"
TABLES = """
CREATE TABLE orders (amount numeric, region text, status text, note text);
INSERT INTO orders VALUES (9.5, 'north', 'paid', 'x'), (1, 'south', 'open', 'y');
"""
PAID = """SELECT upper(region) AS market, gross FROM {{ dataset(%d) }} WHERE status = 'paid'
{%% if filter_values('area') %%}
AND region IN {{ filter_values('area') | where_in }} {%% endif %%}"""


class Superset:
    def __init__(self, home):
        self.password = secrets.token_hex(8)
        others = "SUPERSET", "DJANGO", "PYTHONPATH"
        env = {k: v for k, v in os.environ.items() if not k.startswith(others)}
        env |= {
            "SUPERSET_HOME": str(home),
            "SUPERSET_CONFIG_PATH": str(HERE / "superset_config.py"),
            "SUPERSET_PASSWORD": self.password,
            "DO_NOT_TRACK": "1",
            "SCARF_ANALYTICS": "false",
        }
        self._log = home / "log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [PYTHON, HERE / "serve.py"], env=env, cwd=home, stdout=subprocess.PIPE, stderr=log
            )

    def sign_in(self):
        line = self.process.stdout.readline()
        assert line, self._log.read_text()
        started, self._headers = json.loads(line), {}
        self.url, self.expired_token = f"http://127.0.0.1:{started['port']}", started["expired"]
        login = {"username": "Admin", "password": self.password, "provider": "db", "refresh": True}
        tokens = self.call("POST", "security/login", **login).json()
        self.refresh_token = tokens["refresh_token"]
        self._headers["Authorization"] = f"Bearer {tokens['access_token']}"
        answer = self.call("GET", "security/csrf_token/")
        self._headers["X-CSRFToken"] = answer.json()["result"]
        self._headers["Cookie"] = answer.headers["Set-Cookie"].partition(";")[0]

    def call(self, method, path, **body):
        url = f"{self.url}/api/v1/{path}"
        answer = urllib3.request(
            method, url, json=body or None, headers=self._headers, retries=False, timeout=120
        )
        assert answer.status in {200, 201}, (answer.data, self._log.read_text()[-3000:])
        return answer

    def add(self, kind, **body):
        return self.call("POST", f"{kind}/", **body).json()["id"]

    def add_chart(self, name, dataset, dashboards=(), **params):
        return self.add(
            "chart",
            slice_name=name,
            viz_type="table",
            datasource_id=dataset,
            datasource_type="table",
            dashboards=list(dashboards),
            params=json.dumps(params),
        )


def _fill(superset, warehouse):
    database = superset.add("database", database_name="Shop", sqlalchemy_uri=warehouse.url())
    place = {"database": database, "schema": "public"}
    orders = superset.add("dataset", table_name="orders", **place)
    found = superset.call("GET", f"dataset/{orders}").json()["result"]["columns"]
    columns = [{key: x[key] for key in ("id", "column_name")} for x in found]
    superset.call(
        "PUT",
        f"dataset/{orders}",
        columns=[*columns, {"column_name": "gross", "expression": "amount * 1.2"}],
        metrics=[{"metric_name": "revenue", "expression": "SUM(amount)"}],
    )
    paid = superset.add("dataset", table_name="paid", sql=PAID % orders, **place)
    native = {
        "id": "NATIVE_FILTER-1",
        "name": "Status",
        "filterType": "filter_select",
        "targets": [{"column": {"name": "status"}, "datasetId": orders}],
    }
    metadata = json.dumps({"native_filter_configuration": [native]})
    sales = superset.add("dashboard", dashboard_title="Sales", json_metadata=metadata)
    superset.add_chart("By region", orders, [sales], groupby=["region"], metrics=["revenue"])
    most = {"expressionType": "SQL", "sqlExpression": "MAX(gross)", "label": "Largest"}
    superset.add_chart("By market", paid, [sales], groupby=["market"], metrics=[most])
    superset.orders = orders


@pytest.fixture(scope="session")
def warehouse():
    with Postgres() as postgres:
        with psycopg.connect(postgres.url()) as connection:
            connection.execute(TABLES)
        yield postgres


@pytest.fixture(scope="session")
def superset(request, tmp_path_factory):
    superset = Superset(tmp_path_factory.mktemp("superset"))
    try:
        # It starts while Superset does.
        warehouse = request.getfixturevalue("warehouse")
        superset.sign_in()
        _fill(superset, warehouse)
        yield superset
    finally:
        stop(superset.process)
        superset.process.stdout.close()
