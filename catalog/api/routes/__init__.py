from catalog.api.routes import account, datasets, events, lineage, sql, work

ROUTERS = [module.router for module in (events, sql, lineage, datasets, work, account)]
