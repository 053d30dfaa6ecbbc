"""Reads a query log, in its engine's own shape or in ours.

`records` splits a file into rows, and `engines` knows their columns. `transactions` finds the work
that later rows of a session undid, and `prepared` the work that they ran. `templates` takes out
the `free_literals` of a query, and `staging` the generated names of its tables.
"""

from catalog.readers.query_log.model import LoggedQuery
from catalog.readers.query_log.reading import LogReader

__all__ = ["LogReader", "LoggedQuery"]
