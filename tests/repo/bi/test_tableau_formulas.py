import random

import pytest

from catalog.readers.tableau.formulas import bracketed, has_raw_columns, mentions_in, parts_of


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("[a] // not [b]", "a:IDENTITY"),
        ("[a] + '[b]''[c]' + \"\\\" + [d] /* [e] */", "a:TRANSFORMATION d:TRANSFORMATION"),
        (
            "SUM(IF [a] THEN [b] ELSEIF ([c]) THEN 1 END)",
            "a:CONDITIONAL b:AGGREGATION c:CONDITIONAL",
        ),
        (
            "case [a] when 1 then ([b]) else(0) end + [c]",
            "a:CONDITIONAL b:TRANSFORMATION c:TRANSFORMATION",
        ),
        ("IIF(MAX([a], 1) > 1, [b], 0)", "a:CONDITIONAL b:TRANSFORMATION"),
        ("MIN([a], [b]) / MIN([c])", "a:TRANSFORMATION b:TRANSFORMATION c:AGGREGATION"),
        ("{FIXED [a], YEAR([b]) : SUM([c])}", "a:WINDOW b:WINDOW c:AGGREGATION"),
        ("{ MAX([a]) }", "a:AGGREGATION"),
        ("RANK(SUM([a])) + RUNNING_SUM([b])", "a:WINDOW b:AGGREGATION"),
        ("SUM(sales) + other", "sales:AGGREGATION"),
        ("[s].[a]]b] > #2020-01-01 00:00#", "s.a]b:TRANSFORMATION"),
    ],
)
def test_how_each_field_bears_on_the_result(formula, expected):
    found = mentions_in(formula, {"sales"}.__contains__)
    assert " ".join(f"{'.'.join(x.parts)}:{x.type}" for x in found) == expected


def test_raw_sql_that_names_its_own_columns():
    assert has_raw_columns('RAWSQL_INT("price * %1", [a])')
    assert not has_raw_columns("RAWSQL_STR(\"cast(md5(%1 || 'x') as text)\", [a])")


def test_any_name_is_found_once_and_in_order_whatever_surrounds_it():
    pick = random.Random(1)
    noise = ["(", ")", "{", "}", "IF", "END", "SUM(", ",", ":", "FIXED", "'[x]'", "// [y]\n"]
    for _ in range(300):
        names = [
            tuple("".join(pick.choices("a[].'\"/*# \n", k=4)) for _ in range(pick.randint(1, 2)))
            for _ in range(4)
        ]
        formula = " ".join(f"{' '.join(pick.choices(noise, k=3))} {bracketed(*x)}" for x in names)
        found = mentions_in(formula)
        assert [x.parts for x in found] == names
        assert [parts_of(formula[x.start : x.end]) for x in found] == names
        assert len(mentions_in(formula[: pick.randrange(len(formula))])) <= len(names)
