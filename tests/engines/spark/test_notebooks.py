"""Real Jupyter and PySpark on the embedded database, with no server running."""

import json
import subprocess

import pytest

from tests.engines.spark.cluster import (
    BIN,
    JOB,
    VOLUME,
    add_spark,
    check_medallion,
    lineage_of,
    process_named,
)
from tests.support.server import Installation, Server, wait_until

# Does as Jupyter's server does for a person at a notebook, with one cell for each line of input.
AT_THE_KEYBOARD = """
import os, sys
from jupyter_client.manager import start_new_kernel

session = os.path.abspath("Quick look.ipynb")
manager, client = start_new_kernel(
    kernel_name="headwater-lab", env={**os.environ, "JPY_SESSION_NAME": session}
)
try:
    for cell in sys.stdin:
        reply = client.execute_interactive(cell, output_hook=lambda message: None)
        print("cell", reply["content"]["status"], flush=True)
finally:
    manager.shutdown_kernel()
"""


def as_notebook(script):
    cells = [
        {"id": f"cell-{at}", "cell_type": "code", "source": source}
        | {"metadata": {}, "outputs": [], "execution_count": None}
        for at, source in enumerate(script.split("\n# %%\n")[1:])
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("local"))
    add_spark(installation)
    installation.run("compute", "add", "lab", "--workspace", "science")
    (installation.home / "medallion.ipynb").write_text(as_notebook(JOB.read_text()))
    installation.run("run", "--compute", "lab", "--", "jupyter", "execute", "medallion.ipynb")
    return installation


@pytest.fixture(scope="module")
def server(local):
    running = Server(local.home)
    yield running
    running.stop()


def test_a_notebook_gives_the_same_graph_as_a_script(server):
    check_medallion(server, "medallion")


def test_a_notebook_is_one_process_with_its_path_and_cluster(server):
    assert [x["name"] for x in server.get("processes", q="medallion")["results"]] == ["medallion"]
    process = process_named(server, "medallion")
    assert (process["type"], process["compute"]) == ("notebook", "lab")
    assert process["path"] == str(server.home / "medallion.ipynb")
    assert (process["workspace"]["name"], process["task_count"]) == ("science", 0)
    assert process["latest_run"]["state"] == "succeeded"
    assert process["latest_run"]["duration_seconds"] > 0


def test_an_interactive_kernel_records_each_cell_while_it_is_open(local, server):
    (fetched,) = (local.home / "ivy" / "jars").glob("*openlineage-spark*.jar")
    jar = fetched.rename(local.home / "copy.jar")
    local.run("compute", "kernel", "lab", "--python", BIN / "python", "--listener-jar", jar)
    cells = [
        "import os; from pyspark.sql import SparkSession",
        "spark = SparkSession.builder.getOrCreate()",
        "assert spark.conf.get('spark.jars').endswith('/copy.jar')",
        "members = spark.read.csv(os.environ['LANDING'] + '/members.csv', 'member STRING')",
        "members.selectExpr('upper(member) AS loud').write.saveAsTable('shouted')",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [BIN / "python", "-c", AT_THE_KEYBOARD]
    with subprocess.Popen(command, env=local.env, cwd=local.home, **pipes) as jupyter:
        for cell in cells:
            print(cell, file=jupyter.stdin, flush=True)
            assert next(x for x in jupyter.stdout if x.startswith("cell ")) == "cell ok\n", cell
        expected = {VOLUME}, {f"{VOLUME}.member > loud TRANSFORMATION"}
        wait_until(
            lambda: (
                server.get("search", q="default.shouted")["count"]
                and lineage_of(server, "default.shouted") == expected
            ),
            "the cell's lineage",
            seconds=60,
        )
        assert process_named(server, "Quick look")["latest_run"]["state"] == "running"
        jupyter.communicate(timeout=60)
    process = process_named(server, "Quick look")
    assert (process["type"], process["latest_run"]["state"]) == ("notebook", "succeeded")
    assert process["path"] == str(local.home / "Quick look.ipynb")
