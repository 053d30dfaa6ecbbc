"""Impact analysis: everything upstream or downstream of an anchor, as rows."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from catalog.facts import BadInputError, ProcessType
from catalog.graph import gaps, summaries
from catalog.graph.column_walk import ColumnKey, ColumnWalk, find_column
from catalog.graph.columns import Spelling
from catalog.graph.dataset_walk import Anchor, DatasetWalk, directions_of
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction, Gap, Impact, ImpactKind, ImpactRow
from catalog.graph.traversal import Omissions
from catalog.models import Dataset, bulk


class Named(NamedTuple):
    uid: str
    name: str
    label: str
    kind: ImpactKind
    namespace: str
    dropped: bool = False


def _datasets(lineage: Lineage, ids: Collection[int]) -> dict[int, Named]:
    rows = bulk.fetch(
        "SELECT d.id, d.uid, d.name, d.label, d.kind, o.name FROM {ids} n "
        "CROSS JOIN catalog_dataset d CROSS JOIN catalog_schema s CROSS JOIN catalog_catalog c "
        "CROSS JOIN catalog_source o WHERE d.id = n.value AND s.id = d.schema_id "
        "AND c.id = s.catalog_id AND o.id = c.source_id",
        ids=bulk.numbers(ids),
    )
    dropped = lineage.dropped(ids)
    return {row[0]: Named._make((*row[1:], row[0] in dropped)) for row in rows}


def _processes(lineage: Lineage, ids: Collection[int]) -> dict[int, Named]:
    rows = bulk.fetch(
        "SELECT p.id, p.uid, p.name, j.name, w.name FROM {ids} n CROSS JOIN catalog_process p "
        "JOIN catalog_workspace w ON w.id = p.workspace_id "
        "LEFT JOIN catalog_process j ON j.id = p.parent_id "
        "WHERE p.id = n.value AND p.type != {definition}",
        ids=bulk.numbers(lineage.access.visible_processes(ids)),
        definition=ProcessType.DEFINITION.value,
    )
    return {
        pk: Named(uid, name, summaries.process_label(name, parent), "process", workspace)
        for pk, uid, name, parent, workspace in rows
    }


def _row(named: Named, direction: Direction, distance: int, column: str | None = None) -> ImpactRow:
    return {
        "id": named.uid,
        "name": named.name,
        "label": named.label,
        "kind": named.kind,
        "namespace": named.namespace,
        "column": column,
        "direction": direction,
        "distance": distance,
        "dropped": named.dropped,
    }


def _rows(
    named: Mapping[int, Named], direction: Direction, distances: Mapping[int, int]
) -> Iterator[ImpactRow]:
    return (_row(entity, direction, distances[pk]) for pk, entity in named.items())


def _charts(lineage: Lineage, dashboards: Collection[int]) -> dict[ColumnKey, list[str]]:
    return {
        (pk, lineage.columns.key(pk, column.name)): list(column.charts)
        for pk, columns in lineage.columns.schemas(dashboards).items()
        for column in columns
        if column.charts
    }


def anchor_row(lineage: Lineage, anchor: Anchor, side: Direction, column: str | None) -> ImpactRow:
    found = (_datasets if isinstance(anchor, Dataset) else _processes)(lineage, [anchor.pk])
    unlisted = Named(anchor.uid, anchor.name, anchor.name, "process", "")
    return _row(found.get(anchor.pk, unlisted), side, 0, column)


def impact(
    lineage: Lineage,
    anchor: Anchor,
    *,
    column: str | None = None,
    direction: str = "both",
    depth: int | None = None,
    influences: bool = False,
) -> Impact:
    rows: list[ImpactRow] = []
    lacking: list[Gap] = []
    omissions = Omissions()
    totals = dict.fromkeys(Direction, 0)
    if column is not None:
        if not isinstance(anchor, Dataset):
            raise BadInputError(f"{anchor.name} is a process, and has no columns.")
        column = find_column(lineage, anchor, column)
    for side in directions_of(direction):
        walk: DatasetWalk | ColumnWalk
        if column is None:
            walk = DatasetWalk(lineage, anchor, side, depth)
            rows += _rows(_datasets(lineage, walk.distances), side, walk.distances)
            rows += _rows(_processes(lineage, walk.processes), side, walk.processes)
            lacking += gaps.of_links(lineage, walk.links)
        else:
            walk = ColumnWalk(lineage, anchor.pk, column, side, depth, influences=influences)
            named = _datasets(lineage, {dataset for dataset, _ in walk.distances})
            spell = Spelling(lineage, named)
            charts = _charts(lineage, [pk for pk, x in named.items() if x.kind == "dashboard"])
            for key, distance in walk.distances.items():
                rows.append(_row(named[key[0]], side, distance, spell(key[0], walk.names[key])))
                if key in charts:
                    rows[-1]["charts"] = charts[key]
            lacking += walk.gaps()
        totals[side] = len(walk.distances)
        omissions |= walk.omissions
    rows.sort(key=_reading_order)
    return {
        "results": rows,
        "count": len(rows),
        "totals": {
            "upstream": totals[Direction.UPSTREAM],
            "downstream": totals[Direction.DOWNSTREAM],
        },
        "hidden": len(omissions.hidden),
        "truncated": omissions.truncated,
        **gaps.completeness(gaps.of_omissions(omissions), gaps.capped(lacking)),
    }


def _reading_order(row: ImpactRow) -> tuple[bool, int, bool, str, str, str]:
    is_downstream, is_process = row["direction"] is Direction.DOWNSTREAM, row["kind"] == "process"
    column = row["column"] or ""
    return is_downstream, row["distance"], is_process, row["name"], row["namespace"], column


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def narrowed(answer: Impact, words: str, kind: str | None) -> Impact:
    wanted = _folded(words).split()
    if not wanted and not kind:
        return answer
    rows = [
        row
        for row in answer["results"]
        if kind in (None, row["kind"])
        and all(word in _folded(f"{row['name']}.{row['column'] or ''}") for word in wanted)
    ]
    return {**answer, "results": rows, "count": len(rows)}
