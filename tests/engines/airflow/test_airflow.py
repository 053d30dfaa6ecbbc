"""What Headwater knows once real Airflow has run `dags/shop.py`."""


def runs(server):
    return {run["process"]["name"]: run for run in server.get("runs")["results"]}


def process(server, name):
    found = server.get("graph", anchor=f"process:{name}", upstream=0, downstream=0)
    return server.get(f"processes/{found['anchor']}")


def flows(server, target):
    graph = server.get("graph", anchor=f"postgres.{target}", upstream=1, downstream=0)
    labels = {node["id"]: node.get("label") for node in graph["nodes"]}
    found = server.request("POST", "graph/columns", json={"datasets": [graph["anchor"]]}).json()
    return {
        (
            f"{labels[x['source']['dataset']]}.{x['source']['column']}",
            x["target"]["column"],
            x["type"],
        )
        for x in found["flows"]
        if x["target"]["dataset"] == graph["anchor"]
    }


def test_the_dag_is_a_job_with_the_tasks_that_ran(server):
    job = process(server, "shop")

    assert (job["type"], job["workspace"]["name"], job["task_count"]) == ("job", "airflow", 3)
    assert (job["integration"], job["description"]) == ("AIRFLOW", "Orders to revenue")
    for name in ("clean", "total", "audit"):
        task = process(server, f"shop.{name}")
        assert (task["type"], task["parent"]["id"]) == ("task", job["id"])
    assert server.get("health")["failed"] == 0


def test_each_run_has_its_status_and_the_failure_its_reason(server):
    found = runs(server)

    assert {name: run["state"] for name, run in found.items()} == {
        "shop": "failed",
        "shop.clean": "succeeded",
        "shop.total": "succeeded",
        "shop.audit": "failed",
    }
    assert "division by zero" in found["shop.audit"]["error"]
    assert found["shop.clean"]["parent"]["id"] == found["shop"]["id"]
    assert 0 < found["shop.total"]["duration_seconds"] < found["shop"]["duration_seconds"]


def test_column_lineage_follows_the_sql(server):
    assert flows(server, "public.clean_orders") == {
        ("orders.id", "id", "IDENTITY"),
        ("orders.amount", "amount", "IDENTITY"),
        ("customers.country", "country", "TRANSFORMATION"),
        ("orders.amount", None, "FILTER"),
        ("orders.customer_id", None, "JOIN"),
        ("customers.id", None, "JOIN"),
    }
    assert flows(server, "mart.revenue") == {
        ("clean_orders.country", "market", "IDENTITY"),
        ("clean_orders.amount", "total", "AGGREGATION"),
        ("clean_orders.country", None, "GROUP_BY"),
    }
    assert flows(server, "mart.audit") == {("revenue.total", "ratio", "TRANSFORMATION")}


def test_a_scan_of_the_database_lands_on_the_same_datasets(server, warehouse):
    def datasets():
        return {row["name"]: row["id"] for row in server.get("datasets")["results"]}

    before = datasets()

    done = server.run("import", "database", warehouse.url())

    assert done.stdout.startswith("Found 5 tables")
    assert len(before) == 5
    assert datasets() == before
