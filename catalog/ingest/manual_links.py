"""Adds and removes the links that users draw by hand."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Max, Q

from catalog import facts
from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, Flow, FlowType, Origin, ProcessName, ProcessType
from catalog.graph import columns, manual_links
from catalog.graph.column_walk import find_column
from catalog.graph.lineage import Lineage
from catalog.graph.manual_links import Drawn
from catalog.ingest.recorder import record
from catalog.models import Dataset, Observation, Process, bulk
from catalog.models.base import FOREVER, now
from catalog.models.manual_links import ManualLink
from catalog.readers import names


class End(NamedTuple):
    dataset: Dataset
    column: str | None = None


def add(access: Access, source: End, target: End, note: str, author: str) -> Drawn:
    _require_modify(access, target.dataset.pk)
    with bulk.write_lock():
        lineage = Lineage(access)
        link = ManualLink(
            source=_shown_identifier(source.dataset),
            target=_shown_identifier(target.dataset),
            source_column=_column(lineage, source),
            target_column=_column(lineage, target),
            note=note.strip(),
            author=author,
            valid_to=FOREVER,
        )
        drawn = Drawn(link, source.dataset.pk, target.dataset.pk)
        _check(lineage, drawn)
        link.process, link.valid_from = _state(link, [*_siblings(link), link])
        link.save()
    return drawn


def remove(access: Access, uid: str) -> None:
    with bulk.write_lock():
        link, _, target = manual_links.find(Lineage(access), uid)
        _require_modify(access, target)
        _, link.valid_to = _state(link, _siblings(link))
        link.save(update_fields=["valid_to"])


def _require_modify(access: Access, target: int) -> None:
    if not access.modifiable([target]):
        name = Dataset.objects.get(pk=target).name
        raise ForbiddenError(f"Changing the links that lead to {name} needs MODIFY on it.")


def _shown_identifier(dataset: Dataset) -> Dataset:
    """If its names are parted again, the link stays with the one that its author saw."""
    rows = Dataset.objects.filter(Q(pk=dataset.pk) | Q(merged_into=dataset.pk))
    return min(rows.select_related("source"), key=lambda row: names.display_rank(row.identifier))


def _column(lineage: Lineage, end: End) -> str | None:
    """A dataset with no known schema may have any column."""
    name = (end.column or "").strip()
    if name and columns.schemas(lineage, [end.dataset.pk]).get(end.dataset.pk):
        return find_column(lineage, end.dataset, name)
    return name or None


def _ends(link: Drawn) -> tuple[tuple[int, str], tuple[int, str]]:
    row, source, target = link
    return (source, (row.source_column or "").lower()), (target, (row.target_column or "").lower())


def _check(lineage: Lineage, link: Drawn) -> None:
    if (link.row.source_column is None) != (link.row.target_column is None):
        raise BadInputError("A link joins two tables or two columns: give both columns, or none.")
    ends = _ends(link)
    if ends[0] == ends[1]:
        raise BadInputError("A link joins two things, and these ends are one and the same.")
    if lineage.dropped([link.target]):
        raise BadInputError(f"{link.row.target.name} has been dropped, so nothing feeds it.")
    for other in manual_links.in_force(lineage, link.target):
        if _ends(other) == ends:
            raise BadInputError(f"{other.row.author} has already drawn this link.")


def _siblings(link: ManualLink) -> Iterable[ManualLink]:
    rows = ManualLink.objects.filter(source=link.source, target=link.target, valid_to=FOREVER)
    return rows.exclude(uid=link.uid)


def _state(changed: ManualLink, links: Iterable[ManualLink]) -> tuple[Process, int]:
    """Records that these are all the links between its two identifiers, and says from when."""
    source, target, links = changed.source, changed.target, list(links)
    name = ProcessName(target.source.name, f"manual link {source.uid}-{target.uid}")
    process = Process.objects.filter(workspace__name=name.workspace, name=name.name)
    # Two changes keep their order even if the clock is set back between them.
    last = Observation.objects.filter(process__in=process).aggregate(at=Max("moment"))["at"]
    moment = max(now(), (last or 0) + 1)
    flows = {
        Flow(x.source_column, x.target_column, FlowType.TRANSFORMATION)
        for x in links
        if x.source_column
    }
    feed = facts.Feed(source.identifier, tuple(sorted(flows, key=Flow.order)))
    output = facts.Output(target.identifier, feeds=(feed,), exact=True, has_columns=True)
    outputs = (output,) if links else ()
    report = facts.Report(Origin.MANUAL, outputs=outputs, exact=True, whole_file=True)
    speaker = facts.Process(name, {"type": ProcessType.DEFINITION})
    record([facts.Observation(moment, speaker, report)])
    return process.get(), moment
