"""The lineage of a dbt project's semantic models and metrics. `lineage` is the way in."""
