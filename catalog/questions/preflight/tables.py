"""Datasets by number, as recorded and as proposed. One that is only proposed is negative."""

from collections.abc import Collection, Iterable
from functools import cache

from catalog.facts import Column, DatasetName
from catalog.graph import columns
from catalog.graph.identifiers import names_of_each
from catalog.graph.lineage import Lineage
from catalog.names.rows import stored_rows
from catalog.readers import names

Columns = tuple[Column, ...]


def whole(schema: Iterable[Column]) -> Columns | None:
    """The columns, or None unless they are known to be complete."""
    found = tuple(schema)
    return found if found and not any(column.is_partial for column in found) else None


def lowered(columns: Columns | None) -> list[str]:
    return [column.name.lower() for column in columns or ()]


class Tables:
    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        #: The columns that the proposal leaves a dataset with; None where they are not known.
        self.proposed: dict[int, Columns | None] = {}
        self.unrecorded: dict[int, DatasetName] = {}
        #: The real numbers of the hidden ones among those. Only a walk may use them, to count.
        self.hidden: dict[int, int] = {}
        self._numbers: dict[tuple[str, str], int] = {}
        self.recorded_columns = cache(self._recorded_columns)
        self.seen_columns = cache(self._seen_columns)
        self._names: dict[int, list[DatasetName]] = {}

    def number(self, name: DatasetName) -> int:
        """A hidden dataset counts as one that is not recorded."""
        identity = name.namespace, names.identity_key(name)
        if identity not in self._numbers:
            standing = [row.dataset for row in stored_rows([name]).values()]
            visible = self.lineage.access.visible_datasets(standing)
            number = self._numbers[identity] = min(visible, default=-1 - len(self.unrecorded))
            if not visible:
                self.unrecorded[number] = name
                self.hidden.update((number, pk) for pk in standing)
        return self._numbers[identity]

    def load_names(self, datasets: Collection[int]) -> None:
        if missing := {pk for pk in datasets if pk >= 0 and pk not in self._names}:
            for pk, rows in names_of_each(self.lineage, missing).items():
                self._names[pk] = [row.identifier for row in rows]

    def names(self, dataset: int) -> list[DatasetName]:
        if dataset < 0:
            return [self.unrecorded[dataset]]
        self.load_names([dataset])
        return self._names[dataset]

    def best_name(self, dataset: int) -> DatasetName:
        return min(self.names(dataset), key=names.display_rank)

    def name(self, dataset: int) -> str:
        return self.best_name(dataset).name

    def label(self, dataset: int) -> str:
        """The last part of its name, as SQL writes it."""
        return names.name_parts(self.name(dataset))[-1]

    def labels(self, dataset: int) -> set[str]:
        """Those of all its names."""
        return {names.name_parts(x.name)[-1] for x in self.names(dataset)}

    def _recorded_columns(self, dataset: int) -> Columns | None:
        return whole(columns.schemas(self.lineage, [dataset]).get(dataset, ()))

    def columns(self, dataset: int) -> Columns | None:
        return self.proposed.get(dataset, self.recorded_columns(dataset))

    def _seen_columns(self, dataset: int) -> Columns:
        """Its recorded schema or, lacking one, the columns that lineage names."""
        if declared := self.recorded_columns(dataset):
            return declared
        known = columns.known_columns(self.lineage, [dataset])[dataset] if dataset > 0 else []
        return tuple(Column(column["name"], column["type"]) for column in known)

    def dialect(self, datasets: Iterable[int]) -> str | None:
        """The dialect of the first dataset whose platform has one."""
        platforms = (names.platform(x.namespace) for each in datasets for x in self.names(each))
        return next((platform.dialect for platform in platforms if platform.dialect), None)
