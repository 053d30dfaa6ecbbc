"""`headwater impact --format tree`, from the route to the lines that are printed."""

import random

import click
import pytest

from lineage_app.cli.impact_tree import drawn_trees
from tests.service.random_lineage import TABLES, random_output
from tests.support.events import at, event

SHOP = {
    "clean.sql": "CREATE TABLE s.orders AS SELECT id, qty * price AS total FROM raw.orders",
    "daily.sql": "CREATE TABLE s.daily AS\nSELECT sum(total) AS total FROM s.orders WHERE id > 0",
    "both.sql": """CREATE VIEW s.report AS
        SELECT d.total + o.total AS total FROM s.daily d, s.orders o""",
}


def drawn(caller, anchor, **query):
    trees = drawn_trees(caller.get("impact/tree", anchor=anchor, **query))
    return click.unstyle("\n\n".join(trees)).splitlines()


def test_a_column_s_paths_have_their_expressions_and_a_shared_branch_comes_once(api):
    api.files(SHOP)
    assert drawn(api, "s.report", column="TOTAL") == [
        "Upstream of s.report.total",
        "│  d.total + o.total  [transformation, line 2]",
        "├─ s.daily.total",
        "│  │  SUM(total)  [aggregation, line 2]",
        "│  └─ s.orders.total  (see below)",
        "└─ s.orders.total",
        "   │  qty * price  [transformation, clean.sql, line 1]",
        "   ├─ raw.orders.price",
        "   └─ raw.orders.qty",
    ]


def test_it_takes_the_options_of_the_list(api):
    api.files(SHOP)
    assert drawn(api, "raw.orders", column="id", influences=True, depth=2) == [
        "Downstream of raw.orders.id",
        "└─ s.orders.id  (copied by clean.sql)",
        "   │  id > 0  [filter, line 2]",
        "   └─ s.daily.total",
    ]
    assert drawn(api, "raw.orders", to="s.daily") == [
        "Downstream of raw.orders",
        "└─ s.orders  (via clean.sql)",
        "   └─ s.daily",
    ]


def test_a_cycle_ends_and_names_stay_on_their_lines(api):
    api.send(event("there", ["a"], ["b\nc"]), event("back", ["b\nc"], ["a"]))
    assert drawn(api, "a", direction="downstream") == [
        "Downstream of a",
        "└─ b\\nc  (via there)",
        "   └─ a  (via back, cycle)",
    ]


def test_what_is_hidden_is_counted_where_it_is_and_not_named(api, new_user):
    api.files(SHOP)
    user = new_user("BROWSE schema:s")
    assert drawn(user, "s.daily", column="total", direction="upstream")[-2:] == [
        "└─ s.orders.total",
        "   └─ 1 dataset that you may not see",
    ]
    answer = user.get("impact/tree", anchor="s.daily", column="total")
    assert [gap["kind"] for gap in answer["gaps"]] == ["hidden"]
    assert "price" not in str(answer)


@pytest.mark.parametrize("seed", range(4))
def test_the_tree_has_just_the_datasets_and_columns_of_the_list_at_their_distances(api, seed):
    rng = random.Random(seed)
    inputs = [rng.sample(TABLES, 2) for _ in range(12)]
    api.send_batch(
        event(f"job{n}", x, [random_output(rng, x)], time=at(n)) for n, x in enumerate(inputs)
    )
    for dataset in api.rows("datasets"):
        for column in ["", *api.columns(dataset["id"])]:
            query = {"anchor": dataset["id"], "column": column}
            trees, levels = api.get("impact/tree", **query), {}
            for side in ("upstream", "downstream"):
                for x in sorted(trees[side], key=lambda x: x["level"]):
                    levels.setdefault((side, x["id"], x["column"]), (x["level"], x["kind"]))
            assert {k: far for k, (far, kind) in levels.items() if far and kind != "process"} == {
                (x["direction"], x["id"], x["column"]): x["distance"]
                for x in api.rows("impact", **query)
                if x["kind"] != "process"
            }
