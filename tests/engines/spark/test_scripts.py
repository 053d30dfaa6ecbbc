"""Real PySpark with the real listener, reporting to a server."""

import pytest

from tests.engines.spark.cluster import JOB, add_spark, check_medallion, process_named
from tests.support.server import Installation, Server

OWN_LISTENER = "org.apache.spark.scheduler.StatsReportListener"
# Follows the job, to tell what its JVM was given.
REPORT = """
print("arguments", spark._jvm.System.getProperty("sun.java.command"))
print("shown", spark.sql("SET").where("key LIKE '%apiKey'").collect())
for key in ("extraListeners", "sql.shuffle.partitions", "team", "openlineage.disabled"):
    print(key, spark.conf.get(f"spark.{key}", None))
print("env", spark._jvm.System.getenv("FROM_SPARK_ENV"))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    add_spark(running)
    (running.home / JOB.name).write_text(JOB.read_text() + REPORT)
    yield running
    running.stop()


@pytest.fixture(scope="module")
def client(server, tmp_path_factory):
    remote = Installation(server.home)
    remote.env = server.env | {
        "HEADWATER_HOME": str(tmp_path_factory.mktemp("unused")),
        "HEADWATER_URL": server.url,
        "HEADWATER_TOKEN": server.token,
    }
    conf = ["--conf", "spark.team=sales", "--conf", "spark.sql.shuffle.partitions=7"]
    remote.run("compute", "add", "etl", *conf)
    remote.run("compute", "add", "quiet", "--conf", "spark.aidp.lineage.enabled=false")
    return remote


@pytest.fixture(scope="module")
def switched_off(server, client):
    """What the job printed on the compute that is off, and how many events the server then had."""
    client.env["DATABASE"] = "private"
    done = client.run("run", "--compute", "quiet", "--", "spark-submit", JOB.name)
    return done.stdout.splitlines(), server.get("events")["count"]


@pytest.fixture(scope="module")
def printed(server, client, switched_off):
    own = f"--conf spark.extraListeners={OWN_LISTENER} pyspark-shell"
    client.env |= {"DATABASE": "shop", "PYSPARK_SUBMIT_ARGS": own}
    done = client.run("run", "--compute", "etl", "--", "python", JOB.name)
    server.settle()
    return done


def test_the_job_runs_on_a_compute_that_is_off_and_records_nothing(switched_off):
    lines, events = switched_off
    assert {"revenue [10.0]", "openlineage.disabled true"} <= set(lines)
    assert events == 0


def test_another_compute_still_records_bronze_silver_and_gold(server, printed):
    check_medallion(server, JOB.name)
    assert not [x for x in server.get("datasets")["results"] if "private" in x["name"]]


def test_the_application_and_its_actions_are_steps_of_one_run(server, printed):
    assert [x["name"] for x in server.get("processes")["results"]] == [JOB.name]
    process = process_named(server, JOB.name)
    assert (process["type"], process["compute"]) == ("job", "etl")
    (run,) = server.get("runs", process=process["id"])["results"]
    assert run["state"] == "succeeded"
    steps = server.get("runs", parent=run["id"])["results"]
    # The script never stops Spark, so the application ends after Python does.
    assert {x["action"]: x["state"] for x in steps}["medallion"] == "succeeded"
    assert len(steps) > 4


def test_the_users_own_settings_are_kept_and_outrank_the_computes(printed):
    assert {
        f"extraListeners {OWN_LISTENER},io.openlineage.spark.agent.OpenLineageSparkListener",
        "sql.shuffle.partitions 1",
        "team sales",
        "env kept",
    } <= set(printed.stdout.splitlines())


def test_the_token_is_not_on_the_jvms_command_line_or_in_what_spark_shows(server, printed):
    assert "arguments org.apache.spark.deploy.SparkSubmit" in printed.stdout
    assert "(redacted)" in printed.stdout
    assert server.token not in printed.stdout + printed.stderr
