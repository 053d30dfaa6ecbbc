"""A dashboard's layout and native filters, and the charts that are on no dashboard."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from catalog.facts import Gap
from catalog.readers.bi.model import Dashboard, Influence
from catalog.readers.repo.documents import listed, mapping
from catalog.readers.superset.assets import Asset, Kind, decoded, entries, text_of
from catalog.readers.superset.charts import Fields, chart_of
from catalog.readers.superset.controls import Reference, Role, filters_in
from catalog.readers.superset.datasets import Dataset
from catalog.readers.superset.library import Library, told_apart

ROOT = "ROOT_ID"
FILTER_KEYS = "native_filter_configuration", "chart_customization_config"


class Tile(NamedTuple):
    """A chart's place on a dashboard."""

    uuid: str
    #: The chart's ID on the server, by which filters leave it out.
    number: str
    title: str
    #: The dashboard's own title for it.
    override: str
    #: The IDs of the tabs and rows that hold it.
    parents: frozenset[str]


def tiles_of(dashboard: Asset) -> Iterator[Tile]:
    position = mapping(decoded(dashboard.body.get("position")))
    nodes = {key: x for key, x in position.items() if isinstance(x, dict)}
    above = {text_of(y): key for key, x in nodes.items() for y in listed(x.get("children"))}
    for key, node in nodes.items():
        if node.get("type") == "CHART":
            # A node's own list of its parents goes stale when it is moved.
            parents, parent = {ROOT}, key
            while (parent := above.get(parent, ROOT)) not in parents:
                parents.add(parent)
            meta = mapping(node.get("meta"))
            keys = "uuid", "chartId", "sliceName", "sliceNameOverride"
            uuid, number, title, override = (" ".join(text_of(meta.get(x)).split()) for x in keys)
            yield Tile(uuid, number, title, override, frozenset(parents))


def _reaches(native: Mapping[str, Any], tile: Tile) -> bool:
    scope = mapping(native.get("scope"))
    roots = set(map(text_of, listed(scope.get("rootPath", ROOT))))
    is_excluded = tile.number in map(text_of, listed(scope.get("excluded")))
    return not (is_excluded or roots.isdisjoint(tile.parents))


class Dashboards:
    def __init__(self, library: Library, datasets: Mapping[Asset, Dataset]) -> None:
        self._library, self._datasets = library, datasets

    def _dataset(self, uuid: object) -> Dataset | None:
        found = self._library.get(Kind.DATASET, uuid)
        return self._datasets[found] if found else None

    def lone_charts(self) -> list[Asset]:
        tiles = (y for x in self._library.of(Kind.DASHBOARD) for y in tiles_of(x))
        placed = {self._library.get(Kind.CHART, x.uuid) for x in tiles}
        return [x for x in self._library.of(Kind.CHART) if x not in placed]

    def of_chart(self, asset: Asset, name: str) -> Dashboard:
        line = asset.line("slice_name")
        chart, gaps = chart_of(asset, name, self._dataset(asset["dataset_uuid"]), line)
        return Dashboard(
            ("Charts", name),
            asset.file,
            (chart,),
            description=asset["description"] or None,
            gaps=(*self._library.doubts(asset), *gaps),
            line=line,
        )

    def of_dashboard(self, asset: Asset, name: str) -> Dashboard:
        gaps, tiles = self._library.doubts(asset), dict[Asset, Tile]()
        for key in ("position", "metadata"):
            if not isinstance(decoded(asset.body.get(key) or {}), dict):
                message = f"The {key} of {asset.title} cannot be read."
                gaps.append(Gap("unsupported", message, asset.line(key)))
        for tile in tiles_of(asset):
            if found := self._library.get(Kind.CHART, tile.uuid):
                tiles[found] = tile
            else:
                message = f"The chart {tile.title or tile.uuid or tile.number} is missing."
                gaps.append(Gap("missing_file", message, asset.line("uuid", tile.uuid)))
        metadata = mapping(decoded(asset.body.get("metadata")))
        natives = [x for key in FILTER_KEYS for x in entries(metadata.get(key))]
        ranges = [x for x in natives if x.get("filterType") == "filter_time"]
        charts = []
        for each, title in told_apart({x: y.override or x.title for x, y in tiles.items()}).items():
            chart, own = chart_of(
                each,
                title,
                self._dataset(each["dataset_uuid"]),
                asset.line("uuid", tiles[each].uuid),
                has_time_filter=any(_reaches(x, tiles[each]) for x in ranges),
            )
            charts.append(chart)
            gaps += self._library.doubts(each) + own
        filters = [y for x in natives for y in self._influences(asset, x, tiles, gaps)]
        return Dashboard(
            ("Dashboards", name),
            asset.file,
            tuple(charts),
            tuple(dict.fromkeys(filters)),
            asset["description"] or None,
            tuple(gaps),
            asset.line("dashboard_title"),
        )

    def _influences(
        self, asset: Asset, native: Mapping[str, Any], tiles: Mapping[Asset, Tile], gaps: list[Gap]
    ) -> Iterator[Influence]:
        """It offers one dataset's values, and filters each chart's column of that name."""
        title = text_of(native.get("name")) or "with no name"
        user, line = f"The filter {title}", asset.line("id", text_of(native.get("id")))
        reached = [
            self._dataset(x["dataset_uuid"]) for x, y in tiles.items() if _reaches(native, y)
        ]
        for target in entries(native.get("targets")):
            column = text_of(mapping(target.get("column")).get("name"))
            if not column:
                continue
            wanted, found = [Reference(Role.FILTER, column)], list[Influence]()
            if own := self._dataset(target.get("datasetUuid")):
                sort = text_of(native.get("sortMetric"))
                more = [Reference(Role.SORT, sort, is_metric=True)] if sort else []
                more += (x for x in filters_in(native) if x.role is Role.FILTER)
                found += Fields(own, user, line, gaps).influences(wanted + more)
            else:
                message = f"{user} takes its values from a dataset that is missing."
                gaps.append(Gap("missing_file", message, line))
            for dataset in dict.fromkeys(x for x in reached if x and column in x.columns):
                found += Fields(dataset, user, line, gaps).influences(wanted)
            yield from (replace(x, written=f"Filter {title}, on {x.written}") for x in found)
