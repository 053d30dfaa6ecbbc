"""The lines over which an expression runs."""

import random

import pytest

from catalog.readers.extents import Extents

ITEMS = (
    "t.a",
    "coalesce ( a , b )",
    "CASE WHEN a IS DISTINCT FROM b THEN ')' ELSE ',' END",
    "sum ( a ) OVER ( PARTITION BY b , c ORDER BY d )",
    "extract ( year FROM a )",
    "{{ macro(a, 'select') }} + [ 1 , 2 ]",
    "( SELECT max ( a ) , 1 FROM u WHERE b ) + t.from",
)
BETWEEN = (" ", " ", "\n", " -- a, (b\n", " /* from ) */ ", "\n{% if a, b %}\n")


@pytest.mark.parametrize("seed", range(30))
def test_an_item_has_just_its_lines_however_it_is_laid_out(seed):
    rng, text, expected = random.Random(seed), "WITH x AS (SELECT\n", {}
    for number in range(5):
        item = rng.choice(ITEMS).replace("IS DISTINCT FROM", "IS~DISTINCT~FROM")
        words = f"{item} AS out{number}".replace("{{ macro(a, 'select') }}", "{{~m(a,~'b')~}}")
        first = text.count("\n") + 1
        *others, last = words.split()
        text += "".join(x + rng.choice(BETWEEN) for x in others).replace("~", " ") + last
        expected[f"out{number}"] = first, text.count("\n") + 1
        text += rng.choice([", ", ",\n", "\n, "])
    extents = Extents(text + "1\nFROM t)\nSELECT * FROM x")
    for name, (first, last) in expected.items():
        found = extents.around(last, {name})
        assert (found.first, found.last) == (first, last), text
