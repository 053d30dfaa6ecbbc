import pytest

from catalog.readers.column_types import restates


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        (None, "text", True),
        ("int4", "integer", True),
        ("_int4", "integer[]", True),
        ("VARCHAR", "character varying(80)", True),
        ("NUMERIC(10, 2)", "numeric(10,2)", True),
        ("timestamptz", "timestamp(3) with time zone", True),
        ("text", None, False),
        ("int8", "integer", False),
        ("_int4", "integer", False),
        ("varchar(90)", "character varying(80)", False),
        ("varchar(80)", "varchar", False),
    ],
)
def test_a_type_in_another_spelling_is_no_change(new, old, expected):
    assert restates(new, old) is expected
