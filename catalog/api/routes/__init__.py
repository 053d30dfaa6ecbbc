from catalog.api.routes import account, datasets, events, lineage, work

ROUTERS = [module.router for module in (events, lineage, datasets, work, account)]
