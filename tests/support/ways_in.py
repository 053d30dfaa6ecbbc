"""Requests that bring one SQL statement, or one edge, by each source's route."""

from tests.support import dbt
from tests.support.events import WAREHOUSE, at, event

IN_WAREHOUSE = {"namespace": WAREHOUSE}


def with_sql(sql, job="job.sql", workspace="etl"):
    """By route, a body that records `sql`, as this job where the route lets one name it."""
    place = IN_WAREHOUSE | {"workspace": workspace}
    scripts = [{"file": job, "sql": sql, **IN_WAREHOUSE}]
    return {
        "sql": place | {"sql": sql, "process": job},
        "sql/files": place | {"files": {job: sql}},
        "queries": place | {"queries": [{"text": sql, "time": at(days=9)}]},
        "repositories/import": {"repository": "r", "workspace": workspace, "scripts": scripts},
        "lineage": event(job, workspace=workspace, time=at(days=9), sql={"query": sql}),
    }


def with_view(schema, query, name="v"):
    """By route, a body that defines a view in the catalog `dw`."""
    model = dbt.model(name, query) | {"schema": schema, "relation_name": f"dw.{schema}.{name}"}
    view = {"name": name, "kind": "view", "definition": query}
    catalogs = [{"name": "dw", "schemas": [{"name": schema, "relations": [view]}]}]
    return {
        "dbt": IN_WAREHOUSE | {"manifest": dbt.manifest(model)},
        "database-scans": IN_WAREHOUSE | {"catalogs": catalogs},
    }
