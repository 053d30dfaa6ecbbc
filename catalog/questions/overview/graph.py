"""Counts the datasets of a subject, and the edges between them, by schema."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, filterfalse
from operator import itemgetter

from catalog.access import Access
from catalog.facts import DatasetKind, ProcessType
from catalog.graph import gaps
from catalog.graph.lineage import IN_FORCE, Lineage
from catalog.graph.shapes import Direction, Gap
from catalog.models import Absence, Schema, Statement, bulk
from catalog.models.base import FOREVER
from catalog.questions.overview import subjects
from catalog.questions.overview.shapes import OverviewDataset, OverviewGraph, OverviewGroup
from catalog.readers.sql.collector import collector_paused
from catalog.text.plurals import counted

#: With no more datasets than this, every group is open, and a page need not ask again.
MAX_OPEN_UNASKED = 5000
CODE_FILES = (".sql", ".sqlx", ".hql", ".py", ".ipynb")

Pair = tuple[int, int]


@collector_paused()
def overview(access: Access, of: str | None, opened: Collection[str]) -> OverviewGraph:
    lineage = Lineage(access)
    subject, members = subjects.find(lineage, of) if of else (None, None)
    pairs = _pairs(lineage)
    schemas = _schemas(access, pairs)
    inside = schemas.keys() & members.datasets if members else schemas.keys()
    if members or not access.is_admin:
        pairs = [x for x in pairs if x[0] in inside or x[1] in inside]
    seen = [x for x in pairs if x[0] in schemas and x[1] in schemas]

    # A schema's neighbours are a group of their own, under its negative number.
    places = {pk: schemas[pk] for pk in inside}
    if members:
        places |= {pk: -schemas[pk] for pk in set(chain.from_iterable(seen)).difference(inside)}
    groups = _groups(Counter(places.values()))
    own = [key for key in groups if key > 0]
    open_groups = {
        key: group["id"]
        for key, group in groups.items()
        if group["id"] in opened or len(places) <= MAX_OPEN_UNASKED or own == [key]
    }
    unfolded = {pk: open_groups[key] for pk, key in places.items() if key in open_groups}
    listed = _datasets(lineage, unfolded)
    ends = {pk: groups[key]["id"] for pk, key in places.items()}
    ends |= {pk: dataset["id"] for pk, dataset in listed.items()}
    sources, targets = (map(ends.__getitem__, map(itemgetter(n), seen)) for n in (0, 1))
    counts = Counter(zip(sources, targets, strict=True))
    return {
        "subject": subject,
        "groups": list(groups.values()),
        "datasets": list(listed.values()),
        "links": [{"source": a, "target": b, "count": n} for (a, b), n in sorted(counts.items())],
        **gaps.completeness(
            _gaps(lineage, inside, leads_to_hidden=len(seen) < len(pairs)),
            members.gaps if members else (),
        ),
    }


def _pairs(lineage: Lineage) -> list[Pair]:
    """Every dataset that feeds another, whoever may see them. One scan, as nothing is walked."""
    sql = (
        "SELECT t.source_id, t.target_id FROM catalog_edge t "
        f"WHERE {IN_FORCE} AND t.target_id <> t.source_id"
    )
    # The order of the index is kept: passes over a set of this size take several times as long.
    pairs: list[Pair] = list(dict.fromkeys(bulk.fetch(sql, moment=lineage.moment)))
    absent = set(Absence.objects.filter(valid_to=FOREVER).values_list("dataset", flat=True))
    if not absent:
        return pairs
    # `Lineage` follows renames, and knows which dropped datasets stay.
    unsure = {x for x in pairs if x[0] in absent or x[1] in absent}
    lineage.dropped({source for source, _ in unsure})
    links = lineage.links({lineage.current(source) for source, _ in unsure}, Direction.DOWNSTREAM)
    found = {(x.source, x.target) for x in links if x.source and x.target and x.source != x.target}
    return list(dict.fromkeys([*filterfalse(unsure.__contains__, pairs), *found]))


def _schemas(access: Access, pairs: list[Pair]) -> dict[int, int]:
    """The schema of each visible dataset that is listed, or that an edge keeps in the graph."""
    visible = access.datasets().values_list("pk", "schema")
    schemas = dict(visible.filter(listed=True))
    if kept := set(chain.from_iterable(pairs)).difference(schemas):
        schemas.update(visible.filter(listed=False, pk__in=bulk.among(kept)))
    return schemas


def _groups(counts: Mapping[int, int]) -> dict[int, OverviewGroup]:
    rows = Schema.objects.filter(pk__in=bulk.among(set(map(abs, counts)))).order_by("name", "pk")
    levels = ("", "catalog__", "catalog__source__")
    fields = [level + field for level in levels for field in ("uid", "name")]
    return {
        key: {
            "id": f"{place[0]}-outside" if key < 0 else place[0],
            "source": {"id": place[4], "name": place[5]},
            "catalog": {"id": place[2], "name": place[3]},
            "schema": {"id": place[0], "name": place[1]},
            "outside": key < 0,
            "dataset_count": counts[key],
        }
        for pk, *place in rows.values_list("pk", *fields)
        for key in (pk, -pk)
        if key in counts
    }


def _datasets(lineage: Lineage, groups: Mapping[int, str]) -> dict[int, OverviewDataset]:
    rows = lineage.access.datasets().filter(pk__in=bulk.among(groups)).order_by("label", "pk")
    folders, dropped = _folders(lineage.access, groups), lineage.dropped(groups)
    return {
        pk: {
            "id": uid,
            "name": name,
            "label": label,
            "kind": DatasetKind(kind),
            "group": groups[pk],
            "dropped": pk in dropped,
            "folder": folders.get(pk),
        }
        for pk, uid, name, label, kind in rows.values_list("pk", "uid", "name", "label", "kind")
    }


def _folders(access: Access, datasets: Collection[int]) -> dict[int, str]:
    """A script's process is named after its file."""
    statements = Statement.objects.filter(target__in=bulk.among(datasets), valid_to=FOREVER)
    rows = statements.exclude(process__type=ProcessType.DEFINITION).order_by("process__name")
    writers = rows.values_list("target", "process", "process__name")
    files = [row for row in writers if row[2].lower().endswith(CODE_FILES) and "/" in row[2]]
    visible = access.visible_processes({process for _, process, _ in files})
    return {pk: posixpath.dirname(name) for pk, process, name in files if process in visible}


def _gaps(lineage: Lineage, inside: Collection[int], *, leads_to_hidden: bool) -> Iterator[Gap]:
    if not lineage.access.is_admin:
        # Said whether or not there is more, so that it gives nothing away.
        yield gaps.gap("hidden", "Only what you may see is drawn and counted. There may be more.")
    if leads_to_hidden:
        yield gaps.gap("hidden", "Some of this lineage continues in datasets that you may not see.")
    statements = Statement.objects.filter(has_gaps=True, valid_to=FOREVER).exclude(target=None)
    targets = set(statements.values_list("target", flat=True))
    lineage.dropped(targets)
    if count := len({now for pk in targets if (now := lineage.current(pk)) in inside}):
        message = f"The lineage of {counted(count, 'dataset')} has gaps. The explorer lists them."
        yield gaps.gap("not_understood", message)
