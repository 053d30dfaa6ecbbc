"""Adds the figures to a command's report, and keeps the summary."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import msgspec
import zstandard
from msgspec import Struct
from msgspec.structs import replace

from catalog.access import Access
from catalog.facts import Origin, ProcessName, to_time
from catalog.graph import gaps as visible_gaps
from catalog.graph import summaries
from catalog.graph.lineage import Lineage
from catalog.models import Dataset, Token, bulk
from catalog.models.imports import ImportRecord
from catalog.questions.imports.figures import Held, Tally, process_rows
from catalog.readers.redact import redact_message, redact_text
from catalog.summary.causes import Effect, cause_of
from catalog.summary.excerpts import MAX_EXCERPTS_LENGTH, cut, length_of, shown_code
from catalog.summary.shapes import (
    Excerpt,
    ImportGap,
    ImportReport,
    ImportSummary,
    SummarisedImport,
)
from catalog.summary.summarise import summarise

#: Of one user's imports of one thing.
MAX_HISTORY = 20
MAX_GAPS_OF_CAUSE = 10_000
#: Of any other list in a summary.
MAX_LISTED = 200
MAX_TEXT_LENGTH = 2000
#: A dbt model's process may have lineage both from events and from its manifest.
ORIGINS = {"events": {Origin.EVENT}, "dbt": {Origin.DBT}}
OTHER_ORIGINS = set(Origin) - {Origin.EVENT}
NOT_READABLE = "This token may not read the gap's message."


class StoredGap(Struct, frozen=True, array_like=True):
    gap: ImportGap
    process: int | None = None
    dataset: int | None = None


def keep(report: ImportReport, access: Access, login: str | None) -> SummarisedImport:
    access.require_some_modify()
    named = (name for group in report.gaps for name in group.processes)
    processes = process_rows({*report.recorded.processes, *named})
    tally = Tally(access)
    tally.add_processes(processes.values(), ORIGINS.get(report.kind, OTHER_ORIGINS))
    more = list(_gaps_of_events(tally, access)) if report.kind == "events" else []
    gaps = [*_linked(report, tally, processes), *more]
    unread = sum(
        any(cause_of(x.kind).effect is Effect.UNREAD for x in group.gaps) for group in report.gaps
    )
    figures = tally.figures(report.recorded.datasets, unread)
    summary = summarise(report, [x.gap for x in gaps], figures)
    row = ImportRecord(kind=report.kind, name=redact_text(report.name), owner=access.user)
    summary.id, summary.imported_at = row.uid, to_time(row.created)
    summary.anchor = Dataset.objects.get(pk=tally.anchor).uid if tally.anchor else None
    summary.imported_by = access.user.username if access.user else login
    row.summary = bulk.to_json(_cleaned(msgspec.to_builtins(summary)))
    row.gaps, row.excerpts = _packed(list(_kept(gaps))), _packed(dict(_excerpts(report)))
    row.datasets = _packed(sorted(tally.visible))
    with bulk.write_lock():
        row.save()
        history = ImportRecord.objects.filter(kind=row.kind, name=row.name, owner=row.owner)
        old = history.order_by("-pk").values_list("pk", flat=True)[MAX_HISTORY:]
        bulk.delete(ImportRecord, list(old))
    return SummarisedImport(summary, [x.gap for x in more])


def summary_of(row: ImportRecord) -> ImportSummary:
    return msgspec.json.decode(row.summary, type=ImportSummary)


def gaps_of(row: ImportRecord) -> list[StoredGap]:
    return msgspec.json.decode(zstandard.decompress(bytes(row.gaps)), type=list[StoredGap])


def datasets_of(row: ImportRecord) -> list[int] | None:
    if row.datasets is None:
        return None
    return msgspec.json.decode(zstandard.decompress(bytes(row.datasets)), type=list[int])


def excerpts_of(row: ImportRecord) -> dict[str, list[Excerpt]]:
    text = zstandard.decompress(bytes(row.excerpts))
    return msgspec.json.decode(text, type=dict[str, list[Excerpt]])


def _packed(value: object) -> bytes:
    return zstandard.compress(msgspec.json.encode(value))


def _linked(
    report: ImportReport, tally: Tally, processes: Mapping[ProcessName, int]
) -> Iterator[StoredGap]:
    """A gap leads to the process whose lineage has it, and to the output if only one has."""
    holders: dict[tuple[int, str, int | None], list[Held]] = defaultdict(list)
    for held, claim in tally.with_gaps:
        for stored in claim.gaps:
            holders[held.process, stored.message, stored.line].append(held)
    for group in report.gaps:
        own = [processes[name] for name in group.processes if name in processes]
        for gap in group.gaps:
            found = [x for pk in own for x in holders.get((pk, gap.message, gap.line), ())]
            if len(found) == 1:
                yield StoredGap(gap, found[0].process, found[0].target)
            else:
                # A script's own process comes after those of its views.
                yield StoredGap(gap, own[-1] if own else None)


def _gaps_of_events(tally: Tally, access: Access) -> Iterator[StoredGap]:
    lineage, may_read = Lineage(access), access.has_scope(Token.Scope.READ)
    outputs = summaries.datasets(lineage, {x.target for x, _ in tally.with_gaps if x.target})
    for held, claim in tally.with_gaps:
        name = outputs[held.target]["name"] if may_read and held.target in outputs else "an output"
        for gap in visible_gaps.of_claim(lineage, claim):
            found = ImportGap(gap["kind"], gap["message"] if may_read else NOT_READABLE, name)
            yield StoredGap(found, held.process, held.target)


def _text(text: str) -> str:
    return cut(redact_message(text[: 2 * MAX_TEXT_LENGTH]), MAX_TEXT_LENGTH)


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_cleaned, value[:MAX_LISTED]))
    return _text(value) if isinstance(value, str) else value


def _kept(gaps: list[StoredGap]) -> Iterator[StoredGap]:
    counts, text = Counter[str](), cache(_text)
    for stored in gaps:
        gap = stored.gap
        counts[gap.kind] += 1
        if counts[gap.kind] <= MAX_GAPS_OF_CAUSE:
            yield replace(stored, gap=replace(gap, message=text(gap.message), file=text(gap.file)))


def _excerpts(report: ImportReport) -> Iterator[tuple[str, list[Excerpt]]]:
    """The command has cut and redacted them, but a report may come from any program."""
    room = MAX_EXCERPTS_LENGTH
    for file, excerpts in report.excerpts.items():
        if (room := room - length_of(excerpts)) < 0:
            return
        texts = ((x.first_line, shown_code("\n".join(map(cut, x.lines)))) for x in excerpts)
        yield _text(file), [Excerpt(first, text.split("\n")) for first, text in texts]
