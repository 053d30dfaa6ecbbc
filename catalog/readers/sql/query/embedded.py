"""SQL that a BI tool sends over one of its connections, in that connection's dialect.

Generated SQL holds it as `headwater_query(connection, dialect, catalog, schema, sql, input...)`.
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from catalog.readers.sql.model import GapKind
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.values import Relation, Rows, Wildcard, by_name
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.syntax.cursor import Part
from catalog.readers.sql.syntax.split import script_pieces

EMBEDDED_QUERY = "headwater_query"
INPUT = re.compile(r"\bheadwater_input_(\d+)\b")
TEXT_ARGUMENTS = 5


def embedded_query(arguments: Sequence[exp.Expr], scope: Scope) -> Source | None:
    given, inputs = arguments[:TEXT_ARGUMENTS], arguments[TEXT_ARGUMENTS:]
    if sum(x.is_string for x in given) < TEXT_ARGUMENTS:
        return None
    reading = scope.reading
    connection, dialect, catalog, schema, sql = (x.name for x in given)
    lines_before = reading.source.position(given[-1].meta["start"])[0] - 1
    grammar, pieces = script_pieces("\n" * lines_before + sql, dialect)
    session = reading.session.behind(connection, grammar, catalog, schema)
    for index, name in enumerate(inputs):
        relation = scope.read((Part(name.name),), name).relation
        session.locals.row_tables[f"headwater_input_{index}"] = relation
    done = reading.readers.pieces(session, pieces, None)
    for inner in done:
        _take_over(reading, inner)
    if selects := [x.selects for x in done if x.selects]:
        # Each may be the one that runs, and the tool takes its columns by name.
        either = Relation(by_name(selects), Rows(*(x.rows for x in selects)))
        return Source(None, either if selects[1:] else selects[0])
    if not any(x.gaps for x in done):
        reading.gap(GapKind.UNSUPPORTED, "The SQL has no query whose rows are known.", given[-1])
    read = (session.relation(table).rows for x in done for table in x.reads)
    return Source(None, Relation([Wildcard("SQL that is not understood")], Rows(*read)))


def _take_over(reading: Reading, inner: Reading) -> None:
    """What a `*` in its result stands for matters only if the outer query passes that on."""
    gaps = inner.gaps
    if inner.selects or inner.passed_on:
        labels = [x.label for x in inner.selects.wildcards] if inner.selects else []
        gaps = {
            message: gap
            for message, gap in gaps.items()
            if message not in inner.passed_on
            and not (gap.kind is GapKind.UNRESOLVED_STAR and any(x in message for x in labels))
        }
    reading.gaps |= gaps
    reading.reads |= inner.reads
    if reading.checks and inner.checks:
        reading.checks.named |= inner.checks.named
        reading.checks.faults |= inner.checks.faults
    for write in (write for write, temporary in inner.writes if not temporary):
        message = f"The SQL also writes {write.target.name}, which is not followed."
        reading.gap(GapKind.UNSUPPORTED, message)
