import contextlib
import random

import pytest

from catalog.facts import BadInputError
from catalog.readers.powerbi.dax import syntax as dax
from catalog.readers.powerbi.dax.functions import FUNCTIONS
from catalog.readers.powerbi.m import syntax as m
from catalog.readers.powerbi.m.connectors import CONNECTORS
from catalog.readers.powerbi.m.library import HELPERS, STEPS, TEXTS
from catalog.readers.powerbi.m.sources import SOURCES
from catalog.readers.powerbi.tmdl import read_tmdl
from tests.support.powerbi import read, source, table

PIECES = (
    *("let", "in", "if", "then", "else", "each", "type", "table", "try", "as", "meta", "VAR"),
    *("RETURN", "a", "a.b", "1", '"x"', "=>", "..", "//", "/*", "```", "column", "\n", "\n\t"),
    *"()[]{}\"'#=,&?@.:-",
)


@pytest.mark.parametrize("parse", [m.parse, dax.parse, lambda x: read_tmdl(x, "a.tmdl")])
def test_any_text_gives_a_tree_or_a_clear_error(parse):
    draw, parsed = random.Random(1), 0
    for _ in range(2000):
        with contextlib.suppress(BadInputError):
            parse(" ".join(draw.choices(PIECES, k=draw.randint(1, 7))))
            parsed += 1
    assert 0 < parsed < 2000


def test_any_name_survives_its_quotes():
    draw = random.Random(2)
    for _ in range(300):
        name = f"a{''.join(draw.choices([*PIECES[:-20], *'[]{}=:, é', chr(34), chr(39)], k=4))}z"
        single, double = name.replace("'", "''"), name.replace('"', '""')
        assert m.parse(f'[#"{double}"]').names == (name,)
        column = dax.parse(f"'{single}'[{name.replace(']', ']]')}]")
        assert (column.names, column.text) == ((name,), name)
        assert read_tmdl(f"table '{single}'", "a")["tables"][0]["name"] == name


def calls(draw, functions, leaves, depth=2):
    def argument():
        is_call = depth and draw.random() < 0.3
        return calls(draw, functions, leaves, depth - 1) if is_call else draw.choice(leaves)

    return f"{draw.choice(functions)}({', '.join(argument() for _ in range(draw.randint(0, 5)))})"


def test_any_call_of_m_gives_sound_sql_and_no_other_table():
    draw, functions = random.Random(3), [*STEPS, *STEPS, *SOURCES, *HELPERS, *TEXTS]
    leaves = ["A", "A", "A", '"x"', '{"x", "y"}', '{{"x", each _}}', "{}", "each [x]", "null", "1"]
    leaves += ["[a=1]", "A[x]", "A{0}", "{A, A}", "type table [x = text]"]
    for _ in range(200):
        found = read(
            table("T", ["x"], f"let A = {source('a')} in {calls(draw, functions, leaves)}")
        )
        assert {x for x in found.edges if x.startswith("dw.")} <= {"dw.dbo.a > T"}
        assert not [x for x in found.gaps if "pars" in x.lower() or "Headwater" in x]
    for name in CONNECTORS:
        assert read(table("T", ["x"], f"{name}(null)")).gaps


def test_any_call_of_dax_uses_only_what_it_names():
    draw, leaves = random.Random(4), ["A", "A[x]", "[x]", '"n"', "1", "", "{}", "{(1, 2), 3}"]
    for _ in range(100):
        formula = calls(draw, [*sorted(FUNCTIONS), "RELATED"], leaves)
        files = table("T", ["x:A[x]"], formula, f"measure m = {formula}", "calculated")
        assert {x.split(" > ")[0] for x in read(files | table("A", ["x"])).flows} <= {
            "A.x",
            "dw.dbo.a.x",
        }
