"""Builds the project `library` with the real dbt, once."""

import os
import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest

from tests.support.server import HEADWATER, Installation, Server
from tests.support.services import Postgres

HERE = Path(__file__).parent
PROGRAMS = HERE.parents[2] / ".engines/dbt/bin"


class Library:
    def __init__(self, folder, postgres):
        self.folder = shutil.copytree(HERE / "library", folder / "library")
        self.url = postgres.url("town")
        self.namespace = f"postgres://127.0.0.1:{postgres.port}"
        self.events = folder / "structured-logs.jsonl"
        self.env = Installation(folder / "home").env | {
            "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
            "LIBRARY_PORT": str(postgres.port),
            "DO_NOT_TRACK": "1",
        }
        with psycopg.connect(postgres.url(), autocommit=True) as connection:
            connection.execute("CREATE DATABASE town")
        with psycopg.connect(self.url) as connection:
            connection.execute((HERE / "raw.sql").read_text())

    def run(self, *command, **variables):
        env = self.env | variables
        done = subprocess.run(
            command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def headwater(self, *arguments):
        address = {"HEADWATER_URL": self.server.url, "HEADWATER_TOKEN": self.server.token}
        return self.run(HEADWATER, *arguments, **address)


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """Its server has heard the first build. The second, with structured logs, is in a file."""
    folder = tmp_path_factory.mktemp("dbt")
    with Postgres() as postgres:
        library = Library(folder, postgres)
        library.server = Server(folder / "server")
        try:
            library.server.run("compute", "add", "builds")
            library.headwater("run", "--compute", "builds", "--", "dbt-ol", "build")
            library.run(
                *("dbt-ol", "--consume-structured-logs", "build"),
                OPENLINEAGE__TRANSPORT__TYPE="file",
                OPENLINEAGE__TRANSPORT__APPEND="true",
                OPENLINEAGE__TRANSPORT__LOG_FILE_PATH=str(library.events),
            )
            library.run("dbt", "docs", "generate")
            yield library
        finally:
            library.server.stop()
