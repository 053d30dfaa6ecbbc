"""Superset's exports, as data sources and dashboards. It starts in `reading`.

`exports` finds the assets, and `library` joins and names them. `datasets`, `charts` and
`dashboards` describe them, with the SQL of `queries` and the Jinja of `macros`.
"""
