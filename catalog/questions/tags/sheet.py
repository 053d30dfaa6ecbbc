"""A tag's report as the rows of one sheet, which `state` tells apart."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from catalog.text.plurals import counted

COLUMNS = ("name", "column", "distance", "path", "state", "tag", "note", "namespace", "id")
Row = Mapping[str, Any]


def dotted(place: Row) -> str:
    return ".".join(filter(None, (place["name"], place["column"])))


def _noted(text: str, marks: Iterable[str | None], ended_at: object) -> str:
    notes = ", ".join(filter(None, (*marks, "ended" if ended_at else None)))
    return text + (f" ({notes})" if notes else "")


def path_text(row: Row) -> str:
    steps = [_noted(dotted(x), [x["mark"]], x["ended_at"]) for x in row["path"]]
    if omitted := row.get("omitted"):
        text = f"[{counted(omitted['steps'], 'step')} left out]"
        steps.insert(1, _noted(text, omitted["marks"], omitted["ended_at"]))
    return " > ".join(steps)


def _day(time: datetime | str) -> str:
    return str(time)[:10]


def _carrier(row: Row, state: str, note: str) -> Row:
    return {**row, "path": path_text(row), "state": state, "note": note}


def rows(report: Row) -> Iterator[Row]:
    blank = dict.fromkeys(COLUMNS)
    for row in report["results"]:
        notes = row["author"] and f"Added by {row['author']}", row["dropped"] and "Dropped"
        state = "inherited" if row["distance"] else "tagged"
        yield _carrier(row, state, ". ".join(filter(None, notes)))
    for row in report.get("ended", ()):
        yield _carrier(row, "ended", f"Ended on {_day(row['ended_at'])}")
    for stop in report["stops"]:
        yield {
            **blank,
            **stop,
            "path": " > ".join(dotted(end) for end in (stop["source"], stop) if end),
            "state": "stopped" if stop["holds"] else "lapsed_stop",
            "note": f"{stop['author']} on {_day(stop['created_at'])}: {stop['reason'] or ''}",
        }
    for gap in report["gaps"]:
        line = f" (line {gap['line']})" if gap["line"] else ""
        yield {**blank, "state": "blind_spot", "note": gap["message"] + line}
