"""Lists the imports that a caller may see, and their gaps."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict

from django.db.models import Max, QuerySet

from catalog.access import Access
from catalog.facts import to_time
from catalog.graph import summaries
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import DatasetSummary, ProcessSummary
from catalog.models.imports import ImportRecord
from catalog.names.lookup import NotFoundError
from catalog.questions.imports.store import StoredGap, excerpts_of, gaps_of, summary_of
from catalog.summary.shapes import Excerpt, ImportFigures, ImportSummary

MAX_SHOWN_HISTORY = 50


class ImportBrief(TypedDict):
    id: str
    kind: str
    name: str
    imported_at: datetime
    imported_by: str | None
    figures: ImportFigures | None
    #: The gaps that may hide lineage, and the others.
    losses: int
    assumptions: int
    refused: int
    warnings: list[str]


class ImportDetail(TypedDict):
    summary: ImportSummary
    #: The imports of the same thing, this one included, newest first.
    history: list[ImportBrief]


class LinkedGap(TypedDict):
    #: Its place among all the gaps of the import, from 0.
    number: int
    kind: str
    message: str
    file: str
    line: int | None
    process: ProcessSummary | None
    dataset: DatasetSummary | None


class GapInFile(TypedDict):
    gap: LinkedGap
    excerpt: Excerpt | None
    #: The lines of the file's other gaps.
    other_lines: list[int]
    #: The numbers of its neighbours among the gaps of its kind.
    previous: int | None
    next: int | None


def _rows(access: Access) -> QuerySet[ImportRecord]:
    return access.imports().defer("gaps", "excerpts", "datasets").order_by("-pk")


def newest(access: Access) -> QuerySet[ImportRecord]:
    last = access.imports().values("kind", "name").annotate(last=Max("pk")).values("last")
    return _rows(access).filter(pk__in=last)


def brief(row: ImportRecord) -> ImportBrief:
    summary = summary_of(row)
    assumptions = sum(cause.count for cause in summary.causes if cause.is_assumption)
    return {
        "id": row.uid,
        "kind": row.kind,
        "name": row.name,
        "imported_at": to_time(row.created),
        "imported_by": summary.imported_by,
        "figures": summary.figures,
        "losses": summary.gap_count - assumptions,
        "assumptions": assumptions,
        "refused": summary.refused,
        "warnings": summary.warnings,
    }


def detail(access: Access, uid: str) -> ImportDetail:
    row = _rows(access).get(uid=uid)
    history = _rows(access).filter(kind=row.kind, name=row.name)[:MAX_SHOWN_HISTORY]
    return {"summary": summary_of(row), "history": list(map(brief, history))}


def matching_gaps(row: ImportRecord, kind: str | None, text: str) -> list[tuple[int, StoredGap]]:
    words = text.lower().split()
    return [
        (number, x)
        for number, x in enumerate(gaps_of(row))
        if kind in (None, x.gap.kind)
        and all(word in f"{x.gap.file} {x.gap.message}".lower() for word in words)
    ]


def gap_in_file(lineage: Lineage, row: ImportRecord, number: int) -> GapInFile:
    gaps = gaps_of(row)
    if number >= len(gaps):
        raise NotFoundError("The import has no gap with this number.")
    gap = gaps[number].gap
    alike = [at for at, x in enumerate(gaps) if x.gap.kind == gap.kind]
    before = [x for x in excerpts_of(row).get(gap.file, ()) if x.first_line <= (gap.line or 1)]
    lines = {x.gap.line for x in gaps if x.gap.file == gap.file} - {gap.line}
    return {
        "gap": linked_gaps(lineage, [(number, gaps[number])])[0],
        "excerpt": before[-1] if before else None,
        "other_lines": sorted(filter(None, lines)),
        "previous": max((at for at in alike if at < number), default=None),
        "next": min((at for at in alike if at > number), default=None),
    }


def linked_gaps(lineage: Lineage, gaps: Sequence[tuple[int, StoredGap]]) -> list[LinkedGap]:
    """Links lead only to what the caller may see today."""
    processes = summaries.processes(lineage, {x.process for _, x in gaps if x.process})
    datasets = summaries.datasets(lineage, {x.dataset for _, x in gaps if x.dataset})
    return [
        {
            "number": number,
            "kind": x.gap.kind,
            "message": x.gap.message,
            "file": x.gap.file,
            "line": x.gap.line,
            "process": processes.get(x.process or 0),
            "dataset": datasets.get(x.dataset or 0),
        }
        for number, x in gaps
    ]
