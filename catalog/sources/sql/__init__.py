"""Files of SQL and pasted SQL: `headwater import sql` and `POST /api/v1/sql`.

`record` turns a request into scripts (`files`), which `ingest.scripts` keeps and reads with
`readers.sql`. `again` skips the files that no change has a `bearing` on. `understanding` refuses a
script that says nothing, and `replaced` tells what one takes the place of. `refresh_views` reads
stored views again, for REFRESH LINEAGE. On the command's side, `templates` renders templates.
"""
