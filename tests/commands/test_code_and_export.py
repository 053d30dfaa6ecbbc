"""Imports keep templates, programs and notebooks as written; and the commands that show lineage."""

import json

import pytest

from tests.support.exported import snapshot_in
from tests.support.folders import write_files
from tests.support.server import Installation

TEMPLATE = """{# Totals,
   by day #}
{% set rate = 2 %}
CREATE TABLE s.daily AS
SELECT sum(price
  * {{ rate }}) AS total
FROM raw.orders"""
PROGRAM = '''from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
password = "hunter2hunter2"
spark.sql("""
    CREATE TABLE s.best AS
    SELECT max(total) AS best FROM s.daily
""")
'''
CELL = {
    "cell_type": "code",
    "source": ['spark.sql("""CREATE TABLE s.top AS\n', 'SELECT best + 1 AS top FROM s.best""")'],
    "outputs": [{"output_type": "stream", "text": ["row of private data"]}],
}
FILES = {
    "daily.sql": TEMPLATE,
    "best.py": PROGRAM,
    "top.ipynb": json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4}, indent=1),
}


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("etl")
    write_files(folder, FILES)
    home = Installation(tmp_path_factory.mktemp("home"))
    home.run("import", "repo", folder)
    write_files(folder, {"again.sql": TEMPLATE.replace("s.daily", "s.again")})
    home.run("import", "sql", folder / "again.sql")
    return home


def test_the_lit_lines_are_those_of_the_files_as_they_were_written(imported):
    imported.run("export", "html", "--sql", "--output", "all.html")
    snapshot, found = snapshot_in((imported.home / "all.html").read_text()), {}
    for statement in snapshot["statements"]:
        for at, first, last in (x[-1] for link in statement["links"] for x in link["flows"]):
            listing = statement["listings"][at]
            (part,) = listing["excerpts"]
            lines = part["lines"][first - part["first_line"] : last - part["first_line"] + 1]
            found[listing["file"].rpartition("/")[2]] = listing["form"], first, "".join(lines)
    in_notebook = FILES["top.ipynb"].partition("SELECT")[0].count("\n") + 1
    assert found == {
        "daily.sql": ("written", 5, "SELECT sum(price  * {{ rate }}) AS total"),
        "again.sql": ("written", 5, "SELECT sum(price  * {{ rate }}) AS total"),
        "best.py": ("written", 7, "    SELECT max(total) AS best FROM s.daily"),
        "top.ipynb": ("written", in_notebook, 'SELECT best + 1 AS top FROM s.best""")'),
    }
    stored = b"".join(x.read_bytes() for x in imported.home.glob("headwater.sqlite3*"))
    assert b"hunter2" not in stored
    assert b"private data" not in stored


def test_the_list_calls_a_column_a_column_and_json_keeps_its_dataset_s_kind(imported):
    asked = "impact", "s.best", "--column", "best", "--direction", "downstream"
    assert imported.run(*asked).stdout.split()[-2:] == ["column", "s.top.top"]
    (row,) = json.loads(imported.run(*asked, "--format", "json").stdout)["results"]
    assert row["kind"] == "table"


def test_a_refused_export_leaves_the_earlier_file(imported):
    file = imported.home / "kept.html"
    file.write_text("earlier")
    done = imported.run("export", "html", "s.dayly", "--output", file, status=1)
    assert "Did you mean s.daily" in done.stderr
    assert file.read_text() == "earlier"
