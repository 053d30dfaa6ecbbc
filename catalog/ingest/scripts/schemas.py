"""Every version of a dataset's schema, for reading SQL as of the time when it ran."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import msgspec

from catalog.facts import DatasetName, Ties, TraitKey
from catalog.ingest.scripts.needs import NEEDED_TRAITS
from catalog.models import bulk
from catalog.models.evidence import decode_columns
from catalog.readers.names import lookup_of


class Version(NamedTuple):
    start: int
    end: int
    body: bytes


class Heir(NamedTuple):
    name: DatasetName
    parent: DatasetName
    start: int
    end: int


class SchemaHistory:
    """Caches what it reads, so make one for each batch."""

    def __init__(self) -> None:
        self._versions: dict[int, dict[str, list[Version]]] = {}

    def versions(self, dataset: int, key: TraitKey = TraitKey.SCHEMA) -> list[Version]:
        """Oldest first. A schema that may lack columns is left out, as it cannot expand a `*`."""
        if dataset not in self._versions:
            self.load([dataset])
        return self._versions[dataset][key]

    def load(self, datasets: Iterable[int]) -> None:
        """Reads in one query what `versions` would read in one for each."""
        new = set(datasets).difference(self._versions)
        self._versions |= {dataset: defaultdict(list) for dataset in new}
        for dataset, key, start, end, body in bulk.fetch(
            "SELECT t.dataset_id, t.key, t.valid_from, t.valid_to, d.body FROM catalog_trait t "
            "CROSS JOIN catalog_document d "
            "WHERE t.dataset_id IN {datasets} AND t.key IN {keys} AND d.id = t.document_id "
            "ORDER BY t.valid_from",
            datasets=bulk.numbers(new),
            keys=bulk.texts(NEEDED_TRAITS),
        ):
            if key != TraitKey.SCHEMA or not any(x.is_partial for x in decode_columns(body)):
                self._versions[dataset][key].append(Version(start, end, bytes(body)))

    @cached_property
    def heirs(self) -> dict[str, list[Heir]]:
        """The listed tables that inherit from another, by that one's lookup."""
        found = defaultdict(list)
        # The key is a literal, so that the partial index serves.
        for namespace, name, start, end, body in bulk.fetch(
            "SELECT s.name, x.reported_name, t.valid_from, t.valid_to, d.body FROM catalog_trait t "
            "CROSS JOIN catalog_document d CROSS JOIN catalog_dataset x "
            "CROSS JOIN catalog_source s WHERE t.key = 'ties' AND d.id = t.document_id "
            "AND x.id = t.dataset_id AND x.listed AND s.id = x.source_id ORDER BY x.key"
        ):
            for parent in msgspec.json.decode(body, type=Ties).parents:
                heir = Heir(DatasetName(namespace, name), parent, start, end)
                found[lookup_of(parent)].append(heir)
        return found
