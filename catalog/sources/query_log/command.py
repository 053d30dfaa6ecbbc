"""`headwater import query-log`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from catalog.commands.client import connect
from catalog.commands.files import files_in, name_of
from catalog.commands.importing import Importing
from catalog.commands.sql import context_options
from catalog.commands.summary_output import Output, output_options
from catalog.facts import BadInputError, ProcessName
from catalog.readers.query_log import LogReader
from catalog.readers.query_log.model import Answers, Entry, LeftOut, QuestionError, Row
from catalog.readers.query_log.staging import OpenTables
from catalog.readers.query_log.times import zone_named
from catalog.readers.tables import heading_key
from catalog.sources.query_log.timeline import Placed, Timeline
from catalog.text.plurals import counted

LOG_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".gz")
BATCH_QUERIES, MAX_QUERIES = 8000, 10_000
BATCH_CHARACTERS = 8_000_000
MAX_ROWS_WITH_GAPS = 1000
#: For the summary. The last two lose nothing, so only it lists them.
REASONS = {
    LeftOut.FAILED: "Its status is a failure.",
    LeftOut.UNFINISHED: "It had not finished.",
    LeftOut.UNDONE: "Its transaction was rolled back.",
    LeftOut.UNCOMMITTED: "Its transaction is not committed by the end of the log.",
    LeftOut.NO_SQL: "It has no SQL.",
    LeftOut.REPEATED: "Other rows tell of its work.",
    LeftOut.NO_STATEMENT: "It is not a statement.",
}


def _succeeded(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for text in given:
        column, sign, value = text.partition("=")
        if not (heading_key(column) and sign):
            raise click.BadParameter(f"Expected COLUMN=VALUE, got {text!r}.")
        values.setdefault(heading_key(column), set()).add(value.strip().lower())
    return values


def _zone(_context: click.Context, _option: click.Parameter, name: str | None) -> ZoneInfo | None:
    zone = zone_named(name) if name else None
    if name and not zone:
        raise click.BadParameter(f"Expected a name such as Europe/Paris, got {name!r}.")
    return zone


@click.command("query-log")
@context_options
@click.option(
    "--succeeded",
    metavar="COLUMN=VALUE",
    multiple=True,
    callback=_succeeded,
    help="What a column holds when a query succeeded. VALUE may be empty, or * for any.",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="For dates like 3/4/2026.")
@click.option("--time-zone", callback=_zone, help="For times that name none. By default, UTC.")
@output_options
def command(
    paths: tuple[Path, ...],
    user: str | None,
    encoding: str | None,
    output: Output,
    succeeded: dict[str, set[str]],
    date_order: str | None,
    time_zone: ZoneInfo | None,
    **context: str | None,
) -> None:
    """An engine's query history or log, or CSV or JSON Lines with each query's text and time."""
    files = [file for path in paths for file in files_in(path, LOG_SUFFIXES)]
    reader = LogReader(Answers(succeeded, date_order == "dmy" if date_order else None, time_zone))
    recorded, gaps = 0, _Gaps()
    importing = Importing("query-log", name_of(paths), output, files, encoding)
    with connect(user) as client, importing, closing(Timeline()) as timeline:
        _read(files, reader, timeline, importing)
        importing.show("Recording")
        for batch in _batches(timeline.queries()):
            answer = client.post("queries", {**context, "queries": [row.query for row in batch]})
            for (file, line, _), outcome in zip(batch, answer["queries"], strict=True):
                recorded += not outcome["refused"]
                if outcome["refused"]:
                    importing.refuse(f"{files[file]}:{line}", outcome["refused"])
                processes = importing.holds(outcome)
                if outcome["gaps"] and gaps.are_listed(outcome["gaps"], processes):
                    # A gap's own line is one of the query, and not of the log.
                    placed = (gap | {"line": line} for gap in outcome["gaps"])
                    importing.add_gaps(str(files[file]), placed, processes=processes)
        if gaps.repeats:
            more = counted(gaps.repeats, "more row")
            importing.note(importing.name, f"The gaps that are listed recur in {more}.")
        importing.read["log file"] = len(files)
        importing.finish(client, importing.with_gaps(f"Recorded {counted(recorded, 'query')}"))


class _Gaps:
    """A template's gaps recur in each of its rows, so beyond some they are only counted."""

    def __init__(self) -> None:
        self._seen, self._listed, self.repeats = set[int](), 0, 0

    def are_listed(self, gaps: list[dict[str, Any]], processes: list[ProcessName]) -> bool:
        key = hash((*processes, *(gap["message"] for gap in gaps)))
        if self._listed >= MAX_ROWS_WITH_GAPS and key in self._seen:
            self.repeats += 1
            return False
        self._seen.add(key)
        self._listed += 1
        return True


def _batches(queries: Iterator[Placed]) -> Iterator[list[Placed]]:
    """Rows with one time stay together, as only their positions order them.

    So do the rows of a staging table, as far as they can.
    """
    batch, length, open_tables = list[Placed](), 0, OpenTables()
    for row in queries:
        is_full = len(batch) >= BATCH_QUERIES or length >= BATCH_CHARACTERS
        may_end = is_full and row.query.time != batch[-1].query.time and not open_tables
        if may_end or len(batch) == MAX_QUERIES:
            yield batch
            batch, length, open_tables = [], 0, OpenTables()
        open_tables.take(row.query.text)
        batch.append(row)
        length += len(row.query.text)
    if batch:
        yield batch


def _read(
    files: Sequence[Path], reader: LogReader, timeline: Timeline, importing: Importing
) -> None:
    left_out = [Counter[LeftOut]() for _ in files]
    for number, path in enumerate(files):
        timeline.add(number, _entries(path, reader, importing, left_out[number]))
    for number, reason, count in timeline.settle():
        left_out[number][reason] += count
    for path, counts in zip(files, left_out, strict=True):
        for reason, count in counts.items():
            if reason not in (LeftOut.REPEATED, LeftOut.NO_STATEMENT):
                importing.note(str(path), f"Left out {counted(count, 'row')} {reason}.")
    for reason, count in sum(left_out, Counter[LeftOut]()).items():
        importing.skip("row", REASONS[reason], count)


def _rows(path: Path, reader: LogReader, importing: Importing) -> Iterator[Row]:
    with importing.reading_lines(path) as lines:
        yield from reader.rows(*lines)


def _entries(
    path: Path, reader: LogReader, importing: Importing, left_out: Counter[LeftOut]
) -> Iterator[tuple[int, Entry]]:
    questions, assumptions = Counter[str](), Counter[str]()
    first_lines: dict[str, int] = {}
    has_queries = False
    for line, found in _rows(path, reader, importing):
        has_queries |= found is not LeftOut.NO_STATEMENT
        if isinstance(found, LeftOut):
            left_out[found] += 1
        elif isinstance(found, QuestionError):
            questions[str(found)] += 1
            first_lines.setdefault(str(found), line)
        elif isinstance(found, BadInputError):
            importing.refuse(f"{path}:{line}", found)
        else:
            if found.assumption:
                assumptions[found.assumption] += 1
            yield line, found
    for question, count in questions.items():
        place = f"{path}:{first_lines[question]}"
        importing.refuse(place, f"Did not record {counted(count, 'row')}. {question}")
    for assumption, count in assumptions.items():
        importing.note(str(path), f"{counted(count, 'row')}: {assumption}")
    if not has_queries:
        importing.note(str(path), "It holds no queries.")
