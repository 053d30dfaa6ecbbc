"""A schema that differs only in a formula, or in the charts that show a column, is new."""

import pytest

from catalog.access import Access
from catalog.facts import (
    Column,
    DatasetName,
    Observation,
    Origin,
    Process,
    ProcessName,
    Report,
    TraitKey,
)
from catalog.ingest.context import importing
from catalog.readers.links.contents import trait


@pytest.mark.parametrize(
    ("field", "old", "new", "shown"),
    [
        ("formula", "SUM(a)", "AVG(a)", "AVG(a)"),
        ("formula", "SUM(a)", None, None),
        ("charts", ("Pie",), ("Bar",), ["Bar"]),
    ],
)
def test_the_newest_declaration_holds(api, field, old, new, shown):
    def declare(moment, origin, **said):
        schema = trait(DatasetName("default", "s.t"), TraitKey.SCHEMA, [Column("x", **said)])
        process = Process(ProcessName("w", origin))
        with importing(Access()) as context:
            context.record([Observation(moment, process, Report(origin), traits=(schema,))])
        return api.dataset("s.t")["columns"][0].get(field)

    declare(1, Origin.SQL, **{field: old})
    assert declare(2, Origin.SQL, **{field: new}) == shown
    # These know of neither.
    assert declare(3, Origin.EVENT) == declare(4, Origin.MANUAL) == shown
