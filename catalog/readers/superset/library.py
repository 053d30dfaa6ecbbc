"""The assets of all of a folder's exports, each once, joined by UUID and named."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from catalog.facts import Gap
from catalog.readers.bi.model import Name
from catalog.readers.bi.scripts import distinct_names
from catalog.readers.repo.documents import mapping
from catalog.readers.repo.model import BiConnection
from catalog.readers.superset.assets import Asset, Kind, decoded, entries, text_of
from catalog.readers.superset.databases import connection_of

SHORT_UUID = 8


def told_apart(
    titles: Mapping[Asset, str], by: Callable[[Asset], str] = lambda _: ""
) -> dict[Asset, str]:
    """Two of one title get `by` after it, or else the start of their UUIDs."""
    starts = Counter(x.uuid[:SHORT_UUID] for x in titles)
    keys = {}
    for asset in titles:
        start = asset.uuid[:SHORT_UUID]
        keys[asset] = posixpath.join(by(asset), start if starts[start] == 1 else asset.uuid)
    names = distinct_names({keys[x]: title for x, title in titles.items()})
    return {asset: names[key] for asset, key in keys.items()}


def _substance(asset: Asset) -> Any:
    """What of it may bear on lineage."""
    if asset.kind is Kind.DATABASE:
        return connection_of(asset.title, asset["sqlalchemy_uri"])
    keys = "catalog schema sql columns metrics database_uuid dataset_uuid params position metadata"
    return asset.title, [asset.body.get(key) for key in keys.split()]


class Library:
    def __init__(self, assets: Iterable[Asset]) -> None:
        self._copies: dict[tuple[Kind, str], list[Asset]] = defaultdict(list)
        for asset in sorted(assets, key=lambda x: (x.exported, x.place)):
            self._copies[asset.kind, asset.uuid].append(asset)

    def of(self, kind: Kind) -> list[Asset]:
        found = (copies[-1] for (own, _), copies in self._copies.items() if own is kind)
        return sorted(found, key=lambda x: x.place)

    def get(self, kind: Kind, uuid: object) -> Asset | None:
        """Of several copies, that of the newest export."""
        copies = self._copies.get((kind, text_of(uuid).strip().lower()))
        return copies[-1] if copies else None

    def rivals(self, asset: Asset) -> list[Asset]:
        """The copies of it that differ, and are not read."""
        others = self._copies[asset.kind, asset.uuid][:-1]
        return [x for x in others if _substance(x) != _substance(asset)]

    def doubts(self, asset: Asset) -> list[Gap]:
        """A gap for each rival that is not known to be older."""
        said = f"The {asset.kind} {asset.title} is read from {asset.place}."
        return [
            Gap("assumption", f"{said} {x.place} has its UUID too, and differs.")
            for x in self.rivals(asset)
            if not "" < x.exported < asset.exported
        ]

    @cached_property
    def _connections(self) -> dict[Asset, BiConnection]:
        """One label may stand for two servers, whose tables must stay apart."""
        found = {x: connection_of(x.title, x["sqlalchemy_uri"]) for x in self.of(Kind.DATABASE)}
        counts = Counter(name for name, _ in {(x.name, x.address) for x in found.values()})
        return {
            asset: replace(x, name=f"{x.name} ({x.address})")
            if x.address and counts[x.name] > 1
            else x
            for asset, x in found.items()
        }

    def database(self, dataset: Asset) -> Asset | None:
        return self.get(Kind.DATABASE, dataset["database_uuid"])

    def _label(self, dataset: Asset) -> str:
        """An export keeps a database's datasets in a folder of its name."""
        if database := self.database(dataset):
            return database.title
        home = re.search(r"(?:^|/)datasets/([^/]+)/[^/]+$", dataset.path)
        return home[1] if home else f"Database {dataset['database_uuid'][:SHORT_UUID]}".strip()

    def connection(self, dataset: Asset) -> BiConnection:
        database = self.database(dataset)
        return self._connections[database] if database else BiConnection(self._label(dataset))

    def name_datasets(self) -> dict[Asset, Name]:
        groups: dict[str, dict[Asset, str]] = defaultdict(dict)
        for dataset in self.of(Kind.DATASET):
            groups[self._label(dataset).lower()][dataset] = dataset.title
        return {
            dataset: (self._label(dataset), "Datasets", name)
            for titles in groups.values()
            for dataset, name in told_apart(titles, lambda x: x["schema"]).items()
        }

    @cached_property
    def _numbered(self) -> dict[tuple[str, str], tuple[set[str], set[str]]]:
        """By export and number: the datasets that files say have it, and those that charts do."""
        found: dict[tuple[str, str], tuple[set[str], set[str]]] = defaultdict(
            lambda: (set(), set())
        )
        for asset in (x for copies in self._copies.values() for x in copies):
            if asset.kind is Kind.DATASET and (number := _number_of(asset)):
                found[asset.export, number][0].add(asset.uuid)
            elif asset.kind is Kind.CHART:
                source = text_of(mapping(decoded(asset.body.get("params"))).get("datasource"))
                if source.endswith("__table"):
                    found[asset.export, source.partition("_")[0]][1].add(asset["dataset_uuid"])
        return found

    def numbered(self, number: str, beside: Asset) -> tuple[Asset | None, bool]:
        """The dataset with this ID on the server that `beside` is from, and whether that is sure.

        A chart's settings may still hold the ID of a server that it was copied from.
        """
        stated, hinted = self._numbered.get((beside.export, number), (set(), set()))
        uuids = stated or hinted
        return self.get(Kind.DATASET, min(uuids)) if len(uuids) == 1 else None, bool(stated)


def _number_of(dataset: Asset) -> str | None:
    """Since Superset 6, the name of a dataset's file ends in its ID."""
    found = re.search(r"([^/]*)_(\d+)\.ya?ml$", dataset.path)
    is_own = found and re.sub(r"[\W_]", "", found[1]) == re.sub(r"[\W_]", "", dataset.title)
    return dataset["id"] or (found[2] if found and is_own else None)


def named_entries(dataset: Asset, key: str) -> dict[str, dict[str, Any]]:
    """Its `columns` or its `metrics`, by name."""
    found = {text_of(x.get(f"{key[:-1]}_name")): x for x in entries(dataset.body.get(key))}
    return {name: x for name, x in found.items() if name}
