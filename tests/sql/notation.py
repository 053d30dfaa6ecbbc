"""A short way to write down what the reader should answer."""

from catalog.readers.sql import analyze
from catalog.readers.sql.answer import flat_answer

SCHEMAS = {
    "trips": {"id": "int", "fare": "int", "km": "int"},
    "cars": {"id": "int", "plate": "text"},
    "report": {"ref": "int", "amount": "int"},
}
MARKS = {
    "IDENTITY": "=",
    "TRANSFORMATION": "~",
    "AGGREGATION": "+",
    "CONDITIONAL": "?",
    "WINDOW": "^",
}


def answer(sql, dialect=None, **options):
    return flat_answer(analyze(sql, dialect=dialect, **{"schemas": SCHEMAS, **options}))


def flows(sql, dialect=None, **options):
    """Such as `trips.fare+report.amount`, where the mark gives the type. A result has no table."""
    return {
        ".".join(each["source"].values())
        + MARKS[each["type"]]
        + ".".join(filter(None, each["target"].values()))
        for each in answer(sql, dialect, **options)["columns"]
        if each["target"]["column"]
    }


def influences(sql, dialect=None, **options):
    """Such as `trips.km:FILTER`."""
    return {
        f"{'.'.join(each['source'].values())}:{each['type']}"
        for each in answer(sql, dialect, **options)["columns"]
        if not each["target"]["column"]
    }


def tables(sql, dialect=None, **options):
    """Such as `cars trips > report`."""
    found = answer(sql, dialect, **options)
    return " ".join([*found["reads"], ">", *found["writes"]])


def gap_kinds(sql, dialect=None, **options):
    return [gap["kind"] for gap in answer(sql, dialect, **options)["gaps"]]


def changes(sql, dialect=None, **options):
    lineage = analyze(sql, dialect=dialect, **{"schemas": SCHEMAS, **options})
    assert not lineage.gaps
    return [change for statement in lineage.statements for change in statement.changes]


def cases(text):
    """Paragraphs of a dialect in brackets, SQL, and a last line with the answer after `=>`."""
    found = []
    for paragraph in text.strip().split("\n\n"):
        dialect, _, rest = paragraph.strip().removeprefix("[").partition("]")
        sql, _, expected = rest.rpartition("\n=>")
        found.append((dialect or None, sql.strip(), " ".join(expected.split())))
    return found
