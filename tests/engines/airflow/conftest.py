"""Airflow's own scheduler runs the DAG once on PostgreSQL, and reports to a real server."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.support.server import Server, stop, wait_until
from tests.support.services import Postgres, free_port

PROGRAMS = Path(__file__).parents[3] / ".engines/airflow/bin"
TABLES = """
CREATE SCHEMA mart;
CREATE TABLE customers AS SELECT 1 AS id, text 'nl' AS country;
CREATE TABLE orders AS SELECT 1 AS id, 1 AS customer_id, 9.5 AS amount;
CREATE TABLE mart.revenue (market text, total numeric);
CREATE TABLE mart.audit (ratio numeric);
"""


class Airflow:
    def __init__(self, home, warehouse, server):
        self.home, self.port = home, free_port()
        settings = {
            "CORE__DAGS_FOLDER": Path(__file__).with_name("dags"),
            "CORE__LOAD_EXAMPLES": False,
            "CORE__PARALLELISM": 1,
            "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
            "API__HOST": "127.0.0.1",
            "API__PORT": self.port,
            "API__BASE_URL": f"http://127.0.0.1:{self.port}",
            # A busy machine must not cost a task its events.
            "OPENLINEAGE__EXECUTION_TIMEOUT": 120,
            "CORE__TASK_SUCCESS_OVERTIME": 120,
            "OPENLINEAGE__NAMESPACE": "airflow",
        }
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("AIRFLOW")}
        self.env |= {f"AIRFLOW__{key}": str(value) for key, value in settings.items()}
        self.env |= {
            "AIRFLOW_HOME": str(home),
            "AIRFLOW_CONN_WAREHOUSE": warehouse,
            "OPENLINEAGE_URL": server.url,
            "OPENLINEAGE_API_KEY": server.token,
            "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
            "DO_NOT_TRACK": "1",
            "SCARF_ANALYTICS": "false",
        }

    def run(self, *arguments):
        command = [PROGRAMS / "airflow", *arguments]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr

    @contextmanager
    def running(self, *arguments):
        with (self.home / f"{arguments[0]}.log").open("w") as log:
            process = subprocess.Popen(
                [PROGRAMS / "airflow", *arguments],
                env=self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield
        finally:
            stop(process)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture(scope="session")
def warehouse():
    with Postgres() as postgres:
        with psycopg.connect(postgres.url()) as connection:
            connection.execute(TABLES)
        yield postgres


@pytest.fixture(scope="session")
def server(warehouse, tmp_path_factory):
    """Once the DAG has run."""
    with ExitStack() as cleanup:
        server = Server(tmp_path_factory.mktemp("headwater"))
        cleanup.callback(server.stop)
        airflow = Airflow(tmp_path_factory.mktemp("airflow"), warehouse.url(), server)
        airflow.run("db", "migrate")

        def ended():
            runs = server.get("runs")["results"]
            return {run["process"]["name"] for run in runs if run["ended_at"]}

        with airflow.running("api-server", "--apps", "execution"):
            airflow.run("dags", "reserialize")
            airflow.run("dags", "trigger", "shop")
            wait_until(airflow.is_listening, "Airflow's API")
            with airflow.running("scheduler", "--skip-serve-logs"):
                wait_until(lambda: ended() >= {"shop", "shop.audit"}, "the DAG to end", 400)
        server.settle()
        yield server
