from catalog.api.routes import (
    access,
    account,
    console,
    databricks,
    datasets,
    events,
    lineage,
    sql,
    work,
)

ROUTERS = [
    module.router
    for module in (events, sql, lineage, datasets, work, account, access, databricks, console)
]
