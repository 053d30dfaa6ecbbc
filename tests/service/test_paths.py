"""All paths between two datasets or columns, and the other questions that the explorer asks."""

import random

import pytest

from tests.support.events import at, dataset, event


def fed(target, time=None, **flows):
    sources = {x.rpartition(".")[0] for feeds in flows.values() for x in feeds.split()}
    return event(f"make {target}", sorted(sources), [dataset(target, flows=flows)], time=time)


@pytest.fixture
def diamond(api):
    """`a` reaches `z` directly, by `left` and by `dw.closed.right`."""
    api.send(
        fed("dw.s.left", x="dw.s.a.x", y="dw.s.a.y", o="dw.s.other.o"),
        fed("dw.closed.right", x="dw.s.a.x"),
        fed("dw.s.aside", x="dw.s.a.x"),
        fed("dw.s.z", x="dw.s.left.x dw.closed.right.x", y="dw.s.left.y dw.s.a.y"),
        fed("dw.s.after", time=at(days=2), x="dw.s.z.x"),
    )


def steps(answer):
    labels = {node["id"]: node.get("label") for node in answer["nodes"]}
    return {f"{labels[edge['source']]}>{labels[edge['target']]}" for edge in answer["edges"]}


def test_every_path_is_found_from_either_end_and_nothing_beside_them(api, diamond):
    for anchor, to in [("dw.s.a", "dw.s.z"), ("dw.s.z", "dw.s.a")]:
        answer = api.get("paths", anchor=anchor, to=to)
        assert steps(answer) == {"a>left", "left>z", "a>right", "right>z", "a>z"}
        assert answer["complete"]
    unrelated = api.get("paths", anchor="dw.s.aside", to="dw.s.z")
    assert (steps(unrelated), unrelated["complete"]) == (set(), True)
    assert steps(api.get("paths", anchor="dw.s.a", to="dw.s.after", as_of=at(days=1))) == set()


def test_paths_between_columns_leave_out_the_other_columns_paths(api, diamond):
    answer = api.get("paths", anchor="dw.s.z", column="Y", to="dw.s.a", to_column="y")
    assert steps(answer) == {"a>left", "left>z", "a>z"}
    assert [flow["source"]["column"] for flow in answer["flows"]] == ["y"] * 3
    assert api.get("paths", anchor="dw.s.a", column="x", to="dw.s.z", to_column="y")["flows"] == []


def test_impact_can_list_only_what_lies_on_the_paths(api, diamond):
    rows = api.get("impact", anchor="dw.s.a", to="dw.s.z")["results"]
    assert {x["label"] for x in rows if x["kind"] == "table"} == {"left", "right", "z"}
    assert "make dw.s.aside" not in {x["name"] for x in rows}
    answer = api.get("impact", anchor="dw.s.a", column="y", to="dw.s.z", to_column="y")
    assert [(x["label"], x["column"]) for x in answer["results"]] == [("left", "y"), ("z", "y")]
    assert answer["totals"] == {"upstream": 0, "downstream": 2}


def test_paths_may_start_at_a_process(api, diamond):
    answer = api.get("paths", anchor="process:make dw.s.left", to="dw.s.after")
    assert {x["label"] for x in answer["nodes"] if x["kind"] == "table"} == {"left", "z", "after"}


def test_a_hidden_step_makes_the_answer_incomplete_only_if_it_could_be_on_a_path(new_user, diamond):
    user = new_user("BROWSE dw.s")
    answer = user.get("paths", anchor="dw.s.a", to="dw.s.z")
    assert (steps(answer), answer["complete"]) == ({"a>left", "left>z", "a>z"}, False)
    assert "right" not in str(answer)
    assert user.get("paths", anchor="dw.s.a", to="dw.s.aside")["complete"]
    user.get("paths", 404, anchor="dw.s.a", to="dw.closed.right")


def test_a_step_with_unknown_columns_leaves_paths_between_columns_in_doubt(api, diamond):
    api.send(event("blind", "dw.s.aside", "dw.s.z"))
    answer = api.get("paths", anchor="dw.s.aside", column="x", to="dw.s.z", to_column="x")
    assert (answer["flows"], answer["complete"]) == ([], False)


@pytest.mark.parametrize(
    ("route", "query", "says"),
    [
        ("paths", {"to": "dw.s.z", "column": "x"}, "at both ends"),
        ("paths", {"to": "process:make dw.s.z"}, "is a process"),
        ("impact", {"to_column": "x"}, "needs `to`"),
    ],
)
def test_ends_that_do_not_match_are_refused(api, diamond, route, query, says):
    assert says in api.get(route, 400, anchor="dw.s.a", **query)["detail"]


def test_the_paths_of_a_random_graph_are_those_that_listing_them_all_gives(api):
    rng = random.Random(1)
    edges = {(a, b) for b in range(10) for a in range(b) if rng.random() < 0.3}
    api.send_batch([event(f"j{a}{b}", f"dw.s.t{a}", f"dw.s.t{b}") for a, b in edges])

    def routes(start, goal):
        if start == goal:
            return [[]]
        return [[f"t{a}>t{b}", *rest] for a, b in edges if a == start for rest in routes(b, goal)]

    known = sorted({end for edge in edges for end in edge})
    for start, goal in (sorted(rng.sample(known, 2)) for _ in range(15)):
        expected = {step for route in routes(start, goal) for step in route}
        assert steps(api.get("paths", anchor=f"dw.s.t{start}", to=f"dw.s.t{goal}")) == expected


def test_neighbours_are_found_in_any_letter_case(api):
    api.send(event("j", "dw.s.hub", ["dw.s.Überführung", "dw.s.plain"]))
    assert len(api.rows("neighbours", anchor="dw.s.hub", direction="downstream")) == 2
    for words in ("überführung", "ÜBERF"):
        found = api.rows("neighbours", anchor="dw.s.hub", direction="downstream", q=words)
        assert [x["node"]["label"].lower() for x in found] == ["überführung"]


def test_labels_are_the_owners_and_tags_of_what_the_caller_may_see(api, new_user):
    owned = {"ownership": {"owners": [{"name": "finance"}]}}
    tagged = {"tags": {"tags": [{"key": "gold", "value": ""}]}}
    made = [dataset("dw.s.t", "email", **owned, **tagged), dataset("dw.closed.t", **owned)]
    api.send(event("j", "dw.s.bare", made))
    api.call("POST", "tags", {"tag": "pii", "dataset": "dw.s.t", "column": "email"}, 201)
    ids = [api.id_of(name) for name in ("dw.s.t", "dw.closed.t", "dw.s.bare")]
    answer = new_user("BROWSE dw.s").call("POST", "graph/labels", {"datasets": ids})
    assert answer == {"labels": {ids[0]: {"owners": ["finance"], "tags": ["gold", "pii"]}}}
