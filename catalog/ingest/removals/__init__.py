"""Takes junk out of the evidence, and puts it back. Callers must hold the write lock.

A removal covers some observations (`scope`). They are moved to an archive (`archive`), whole or
with one dataset cut out of them (`cutting`), and lineage is derived again from what is left. A
dataset or process of which no evidence is left is marked (`marks`). So no question has to know of
removals. The recorder ends each batch with `enforce`, as reading a script or an event again, or
receiving a late one, would bring the junk back.
"""

from catalog.ingest.removals.enforcing import Changed, enforce

__all__ = ["Changed", "enforce"]
