"""The routes that belong to no source, and the list of all routers."""

import pkgutil

from catalog import sources
from catalog.routing.routers import Routers

# In the order of the API reference, after the sources' own. Other modules here follow them.
IN_ORDER = (
    "imports",
    "queries",
    "background_tasks",
    "alias_rules",
    "lineage",
    "column_tree",
    "preflight",
    "history",
    "health",
    "tags",
    "datasets",
    "processes",
    "computes",
    "account",
    "access",
    "databricks",
    "console",
    "text",
)
MODULES = dict.fromkeys([*IN_ORDER, *(x.name for x in pkgutil.iter_modules(__path__))])
# These answer the quick commands, which should not wait for the SQL reader to load.
SEARCHED_FIRST = ("lineage", "health", "tags", "history", "console", "computes", "imports")
ROUTERS = Routers(
    [*sources.module_names("routes"), *(f"{__name__}.{name}" for name in MODULES)],
    [f"{__name__}.{name}" for name in SEARCHED_FIRST],
)
