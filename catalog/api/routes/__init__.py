from catalog.api.routes import access, account, databricks, datasets, events, lineage, sql, work

ROUTERS = [
    module.router for module in (events, sql, lineage, datasets, work, account, access, databricks)
]
