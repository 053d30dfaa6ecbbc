"""Lists manual links. A caller sees a link only if they may see both of its ends."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet

from catalog.facts import Origin, to_time
from catalog.graph import shapes, summaries, visible_text
from catalog.graph.identifiers import all_names
from catalog.graph.lineage import Lineage
from catalog.graph.reference_ids import ReferenceIds
from catalog.models import Process, Statement, base, bulk
from catalog.models.links import LinkFile
from catalog.models.manual_links import ManualLink
from catalog.readers import names

EXPORTED = ("Source", "Target", "Association", "Note", "Author", "Source name", "Target name")


class Drawn(NamedTuple):
    row: ManualLink
    #: The current datasets of its two identifiers.
    source: int
    target: int


def _visible(lineage: Lineage, rows: QuerySet[ManualLink]) -> list[Drawn]:
    found = [
        Drawn(row, *(lineage.current(x.merged_into_id or x.pk) for x in (row.source, row.target)))
        for row in rows.select_related("source", "target").order_by("-valid_from", "-pk")
        if not (row.source.removed_at or row.target.removed_at)
    ]
    seen = lineage.access.visible_datasets({end for x in found for end in (x.source, x.target)})
    return [x for x in found if x.source in seen and x.target in seen]


def in_force(lineage: Lineage, dataset: int | None = None) -> list[Drawn]:
    """Newest first: all of them, or those that start or end at one dataset."""
    rows = ManualLink.objects.filter(base.in_force(lineage.moment))
    if dataset is not None:
        identifiers = all_names(lineage, dataset)
        rows = rows.filter(Q(source__in=identifiers) | Q(target__in=identifiers))
    return _visible(lineage, rows)


def find(lineage: Lineage, uid: str) -> Drawn:
    found = _visible(lineage, ManualLink.objects.filter(base.in_force(lineage.moment), uid=uid))
    if not found:
        raise ManualLink.DoesNotExist
    return found[0]


def behind(
    lineage: Lineage, statement: Statement, source: int | None, target: int | None
) -> list[Drawn]:
    if statement.origin != Origin.MANUAL or not (source and target):
        return []
    held = base.in_force(min(lineage.moment, statement.valid_to - 1))
    rows = ManualLink.objects.filter(held, process=statement.process_id)
    if rows.exists() and files_of([statement.process_id]):
        # A file's process holds the links of many pairs.
        sources, targets = all_names(lineage, source), all_names(lineage, target)
        rows = rows.filter(source__in=sources, target__in=targets)
    return _visible(lineage, rows)


def files_of(processes: Collection[int]) -> set[int]:
    """Of these processes, the ones that belong to imported files of links."""
    files = LinkFile.objects.filter(process__in=bulk.among(processes))
    return set(files.values_list("process", flat=True))


def file_behind(lineage: Lineage, statement: Statement) -> str | None:
    """The name of the imported file that the statement came from."""
    if statement.origin != Origin.MANUAL:
        return None
    return visible_text.shown(
        lineage.access, Process.objects.get(pk=statement.process_id).trait("file")
    )


def _note(lineage: Lineage, row: ManualLink) -> str | None:
    return visible_text.shown(lineage.access, row.note or None)


def present(lineage: Lineage, links: Sequence[Drawn]) -> list[shapes.ManualLink]:
    if not links:
        return []
    ends = summaries.datasets(lineage, {end for x in links for end in (x.source, x.target)})
    modifiable = lineage.access.modifiable({x.target for x in links})
    files = files_of({x.row.process_id for x in links})
    return [
        {
            "id": row.uid,
            "source": ends[source],
            "source_column": row.source_column,
            "target": ends[target],
            "target_column": row.target_column,
            "note": _note(lineage, row),
            "author": row.author,
            "created_at": to_time(row.valid_from),
            "can_remove": target in modifiable
            and row.valid_to == base.FOREVER
            and row.process_id not in files,
        }
        for row, source, target in links
    ]


def exported(lineage: Lineage) -> list[dict[str, str]]:
    """The links as rows of a links.csv, oldest first."""
    links = in_force(lineage)[::-1]
    datasets = {end for x in links for end in (x.source, x.target)}
    ids, shown = ReferenceIds(datasets), summaries.datasets(lineage, datasets)

    def name(dataset: int, column: str | None) -> str:
        return shown[dataset]["name"] + (f".{names.quoted_part(column)}" if column else "")

    def end(dataset: int, column: str | None) -> str:
        return ids.column(dataset, column) if column else ids.dataset(dataset)

    return [
        {
            "Source": end(source, row.source_column),
            "Target": end(target, row.target_column),
            "Association": f"core.{'Directional' if row.source_column else 'DataSet'}DataFlow",
            "Note": _note(lineage, row) or "",
            "Author": row.author,
            "Source name": name(source, row.source_column),
            "Target name": name(target, row.target_column),
        }
        for row, source, target in links
    ]
