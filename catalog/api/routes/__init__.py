from importlib import import_module

from catalog.api.routing import Router

# In the order of the API reference.
MODULES = (
    "events",
    "sql",
    "dbt",
    "databases",
    "links",
    "manual_links",
    "pipelines",
    "chores",
    "joins",
    "lineage",
    "column_tree",
    "preflight",
    "history",
    "upkeep",
    "tags",
    "datasets",
    "work",
    "computes",
    "account",
    "access",
    "databricks",
    "console",
)
ROUTERS: list[Router] = [import_module(f"{__name__}.{name}").router for name in MODULES]
