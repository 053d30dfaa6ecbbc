"""What the text of SQL may use, beyond what the reader has resolved in it."""

import re
from collections.abc import Collection, Iterator
from itertools import product

from catalog.facts import Gap
from catalog.questions.preflight.reading import Reading, Step, line_of_word
from catalog.readers.sql import model
from catalog.text.words import words_in

#: After these, a statement may use anything that its text holds.
UNREAD = {"syntax", "unsupported", "dynamic_sql", "limit", "internal"}
STAR = re.compile(r"(?:\bselect|\bdistinct|[.,])\s*\*", re.IGNORECASE)
#: The ways to take all of a table's columns, and to name none.
TAKES_ALL = re.compile(
    r"\*|\|>|\b(?:natural|clone|copy|like|synonym|stream|inherits|columns)\b"
    r"|(?:\A|[;(]|\bas|\ball|\bunion|\binto\s+\S+)\s*(?:from|table)\s",
    re.IGNORECASE,
)
#: The clauses between a new table's name and its query.
LAYOUT = re.compile(
    r"\s*create\b(?:(?!\b(?:select|with)\b).)*?\b(?:by|sortkey|distkey)\b(.*?)"
    r"\bas[\s(]+(?:select|with)\b",
    re.IGNORECASE | re.DOTALL,
)
NOT_RESOLVED = "It names the column where the reader does not look."


def may_use(text: str, column: str | None) -> bool:
    return column is None or bool(line_of_word(column, text) or TAKES_ALL.search(text))


def doubts(
    reading: Reading, dataset: int, labels: Collection[str], column: str | None
) -> Iterator[tuple[Step, Gap]]:
    """The statements that may use a table or its column, though the reader did not see it."""
    whole = reading.sql.text
    users = {x.statement.routine for x in reading.by_dataset.get(dataset, ())}
    if (found := reading.sql.options.found) and found.is_bi:
        # A step or a formula that was not understood is not in the SQL, and may use any column.
        unread = [x for x in found.gaps if x.kind in {*UNREAD, "template"}]
        yield from product(reading.by_dataset.get(dataset, ()), unread)
        names = {word for _, word in found.unread_names}
        if any(words_in(x) <= names for x in labels if names):
            yield from product(reading.steps, [x for x in found.gaps if x.kind != "assumption"])
    for step in reading.own_steps(reading.steps):
        for gap in step.gaps:
            # A string may have been built anywhere in the script.
            is_built = gap.kind == "dynamic_sql"
            text = whole if is_built or not step.statement.text else step.statement.text
            if gap.kind in UNREAD and _holds(text, labels, column):
                yield step, gap
        is_user = bool(step.statement.routine) and step.statement.routine in users
        layout = column and dataset in step.shaped and LAYOUT.match(step.statement.text)
        is_laid_out = layout and line_of_word(column or "", layout[1])
        if is_laid_out or _is_passed_over(step, labels, column, is_user=is_user):
            yield step, Gap("unsupported", NOT_RESOLVED, reading.line_of(column or "", step))


def _holds(text: str, labels: Collection[str], column: str | None) -> bool:
    has_column = column is None or line_of_word(column, text) or STAR.search(text)
    return bool(has_column) and any(line_of_word(x, text) for x in labels)


def _is_passed_over(
    step: Step, labels: Collection[str], column: str | None, *, is_user: bool
) -> bool:
    """What moves no data, such as a policy, an assertion or `%TYPE`, is not resolved.

    `is_user` says that it is in a routine that uses the table, where a record may hold a row.
    """
    statement = step.statement
    text, key = statement.text, (column or "").lower()
    if column is None:
        quoted = "|".join(map(re.escape, labels))
        as_table = (
            rf"\b(?:from|join)\s+(?:\S+\.)?\W?(?:{quoted})\b|\b(?:{quoted})(?:\.\w+)?%\w*type"
        )
        is_idle = statement.kind is model.StatementKind.OTHER and not step.touches
        return is_idle and not step.gaps and bool(re.search(as_table, text, re.IGNORECASE))
    if not line_of_word(column, text) or any(name == key for _, name in step.named):
        return False
    if is_user and re.search(rf"\w\.\W?{re.escape(column)}\b(?!\s*[.(])", text, re.IGNORECASE):
        return not statement.reads
    alters = [x for x in statement.changes if isinstance(x, model.Alter)]
    is_defining = len(alters) < len(statement.changes) or any(
        x.added or x.dropped or x.renamed or x.modified for x in alters
    )
    if statement.reads or statement.writes or is_defining:
        return False
    return any(line_of_word(x, text) for x in labels)
