"""Columns are compared in any letter case. This doubts that, where a database does not."""

from collections.abc import Callable

from catalog.facts import Gap
from catalog.questions.preflight.proposal import Proposal

#: What each does to a name without quotes.
FOLDS: dict[str | None, Callable[[str], str]] = {
    "postgres": str.lower,
    "databend": str.lower,
    "snowflake": str.upper,
    "oracle": str.upper,
    "clickhouse": str,
}


def note_respelling(proposal: Proposal, dataset: int, old: str, new: str) -> None:
    """For a column whose old and new names are equal in lower case."""
    file = proposal.stated[dataset]
    for sql, proposed in proposal.scripts.items():
        if (sql.file or "") == file and (fold := FOLDS.get(sql.options.dialect)):
            # With no last version, a name of mixed case is taken to have been quoted all along.
            unedited = "" if old in (old.lower(), old.upper()) else sql.text
            earlier = proposed.earlier.sql.text if proposed.earlier else unedited
            was = old if f'"{old}"' in earlier else fold(old)
            now = new if f'"{new}"' in sql.text else fold(new)
            if was != now:
                message = f"The column {was} becomes {now}, which is another name to its database."
                proposal.note(file, [Gap("letter_case", message)])
