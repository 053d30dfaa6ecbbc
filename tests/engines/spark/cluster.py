"""A user's own Spark installation, and what the medallion job must leave in the graph."""

import os
from pathlib import Path

BIN = Path(__file__).parents[3] / ".engines" / "spark" / "bin"
JOB = Path(__file__).with_name("medallion.py")
VOLUME = "lake.raw.landing"
DEFAULTS = """
spark.master local[1]
spark.ui.enabled false
spark.ui.showConsoleProgress false
spark.driver.host 127.0.0.1
spark.sql.shuffle.partitions 1
spark.sql.codegen.wholeStage false
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms256m \\
  -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote
"""
LOGGING = """
rootLogger.level = warn
rootLogger.appenderRef.stderr.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.target = SYSTEM_ERR
logger.extensions.name = io.openlineage.spark.agent.lifecycle.SparkOpenLineageExtensionVisitorWrapper
logger.extensions.level = error
"""  # noqa: E501


def add_spark(installation):
    """Gives its commands Spark, a Spark configuration, and a volume of CSV files."""
    home = installation.home
    conf, landing = home / "conf", home / "landing"
    conf.mkdir()
    (conf / "spark-defaults.conf").write_text(f"{DEFAULTS}spark.jars.ivy {home / 'ivy'}\n")
    (conf / "spark-env.sh").write_text("SPARK_LOCAL_IP=127.0.0.1\nFROM_SPARK_ENV=kept\n")
    (conf / "log4j2.properties").write_text(LOGGING)
    landing.mkdir()
    (landing / "orders.csv").write_text("id,customer,price,quantity\n1,a,2,3\n2,b,1,1\n3,a,4,1\n")
    (landing / "members.csv").write_text("member\na\n")
    installation.env.pop("SPARK_HOME", None)
    installation.env |= {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "SPARK_CONF_DIR": str(conf),
        "LANDING": str(landing),
        "DATABASE": "shop",
        **{name: str(home / name) for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR")},
    }
    installation.run("volume", "add", VOLUME, landing)


def process_named(server, name):
    return server.get(f"processes/{server.get('graph', anchor=f'process:{name}')['anchor']}")


def lineage_of(server, table):
    """The datasets that feed it, and its column flows, like "a.x > y IDENTITY"."""
    graph = server.get("graph", anchor=table, upstream=1, downstream=0)
    names = {x["id"]: x["name"] for x in graph["nodes"] if x["kind"] != "process"}
    answer = server.request("POST", "graph/columns", json={"datasets": [graph["anchor"]]}).json()
    flows = {
        f"{names[x['source']['dataset']]}.{x['source']['column']} > {x['target']['column']} "
        + x["type"]
        for x in answer["flows"]
        if x["target"]["dataset"] == graph["anchor"] and x["target"]["column"]
    }
    return set(names.values()) - {table}, flows


def check_medallion(server, process):
    assert lineage_of(server, "shop.bronze_orders") == (
        {VOLUME},
        {f"{VOLUME}.{x} > {x} IDENTITY" for x in ("id", "customer", "price", "quantity")},
    )
    # A left semi-join: both sides are inputs, and only the left gives values.
    assert lineage_of(server, "shop.silver_orders") == (
        {"shop.bronze_orders", "shop.bronze_members"},
        {
            "shop.bronze_orders.id > id IDENTITY",
            "shop.bronze_orders.customer > customer IDENTITY",
            "shop.bronze_orders.price > amount TRANSFORMATION",
            "shop.bronze_orders.quantity > amount TRANSFORMATION",
        },
    )
    assert lineage_of(server, "shop.gold_revenue") == (
        {"shop.silver_orders"},
        {
            "shop.silver_orders.customer > customer IDENTITY",
            "shop.silver_orders.customer > label TRANSFORMATION",
            "shop.silver_orders.amount > revenue AGGREGATION",
        },
    )
    impact = server.get("impact", anchor="shop.gold_revenue", direction="upstream")
    assert impact["gaps"] == []
    assert {x["name"] for x in impact["results"]} == {
        process,
        VOLUME,
        "shop.bronze_orders",
        "shop.bronze_members",
        "shop.silver_orders",
    }
