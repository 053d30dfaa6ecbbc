"""The turns in which one version of a file is written."""

from collections.abc import Iterator
from contextlib import contextmanager

from catalog.facts import BadInputError
from catalog.ingest.context import ImportContext
from catalog.ingest.turns import give_way
from catalog.models import bulk
from catalog.models.links import LinkFile


class Turns:
    """Within a write lock that the caller holds, they are one transaction."""

    def __init__(self, file: LinkFile, context: ImportContext, *, pauses: bool) -> None:
        self._file, self._context, self._pauses = file, context, pauses
        self._imported = file.imported

    @contextmanager
    def take(self) -> Iterator[None]:
        """It refuses once another import of the file has begun."""
        file = self._file
        with self._context.lock(), bulk.indivisible():
            rows = LinkFile.objects.filter(name=file.name).values_list("imported", flat=True)
            if rows.first() != self._imported:
                raise BadInputError(
                    f"The file {file.name} was imported or removed by another request meanwhile."
                )
            yield
        self._imported = file.imported
        if self._pauses:
            give_way()
