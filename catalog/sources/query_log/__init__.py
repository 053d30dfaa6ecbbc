"""Query logs: `headwater import query-log` and `POST /api/v1/queries`.

The command reads rows with `readers.query_log` and sorts them in a `timeline`.
On the server, `record` makes a script of each, and sees through the tables that are `staged`.
"""
