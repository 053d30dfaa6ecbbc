"""The overview's route: what it counts, and what it must not."""

from collections import Counter

import pytest

from benchmarks import estate
from catalog.models.imports import ImportRecord
from catalog.questions.overview import graph
from tests.support.events import at, dataset, event, renamed


def overview(caller, **query):
    """Its groups and links by name. A neighbour's group ends in `?`."""
    answer = caller.get("graph/overview", **query)
    names = {x["id"]: x["schema"]["name"] + "?" * x["outside"] for x in answer["groups"]}
    groups = {names[x["id"]]: x["dataset_count"] for x in answer["groups"]}
    names |= {x["id"]: x["label"] for x in answer["datasets"]}
    links = {f"{names[x['source']]} > {names[x['target']]}": x["count"] for x in answer["links"]}
    return groups, links


def id_of(api, kind, name):
    return next(row["id"] for row in api.rows(kind) if row["name"] == name)


@pytest.fixture
def closed(monkeypatch):
    monkeypatch.setattr(graph, "MAX_OPEN_UNASKED", 0)


@pytest.fixture
def shop(api):
    clean = dataset("dw.core.c", "email", {"email": "dw.raw.a.email"})
    api.send(
        event("clean", [dataset("dw.raw.a", "email"), "dw.raw.b"], [clean], workspace="etl"),
        event("clean_again", "dw.raw.a", "dw.core.c", workspace="etl"),
        event("join", ["dw.core.c", "dw.core.d"], "dw.core.d", workspace="etl"),
        event("report", "dw.core.d", "bi.mart.e", workspace="reports"),
    )


def test_edges_are_counted_by_schema_once_for_each_pair(api, shop, closed):
    assert overview(api) == (
        {"raw": 2, "core": 2, "mart": 1},
        {"raw > core": 2, "core > core": 1, "core > mart": 1},
    )
    assert api.get("graph/overview")["complete"]
    _, links = overview(api, open=f"{id_of(api, 'schemas', 'core')},unknown")
    assert links == {"raw > c": 2, "c > d": 1, "d > mart": 1}


def test_each_kind_of_subject_has_its_datasets_and_their_neighbours(api, shop):
    api.call("POST", "tags", {"tag": "pii", "dataset": "dw.raw.a", "column": "email"}, 201)
    recorded = {"processes": [["reports", "report"]]}
    report = {"kind": "events", "name": "reports.jsonl", "recorded": recorded}
    imported = api.call("POST", "imports", report, 201)["summary"]["id"]
    reports = {"core": 1, "mart": 1, "core?": 1}
    for of, groups in {
        f"schema:{id_of(api, 'schemas', 'raw')}": {"raw": 2, "core?": 1},
        f"catalog:{id_of(api, 'catalogs', 'bi')}": {"mart": 1, "core?": 1},
        f"source:{api.rows('sources')[0]['id']}": {"raw": 2, "core": 2, "mart": 1},
        f"workspace:{id_of(api, 'workspaces', 'reports')}": reports,
        f"import:{imported}": reports,
        "tag:pii": {"raw": 1, "core": 1, "raw?": 1, "core?": 1},
    }.items():
        assert overview(api, of=of)[0] == groups, of

    ImportRecord.objects.update(datasets=None)
    assert "Run it again" in api.get("graph/overview", 400, of=f"import:{imported}")["detail"]
    assert "KIND:ID" in api.get("graph/overview", 400, of="raw")["detail"]
    assert not api.get("graph/overview", of="tag:unheard")["complete"]


def test_it_follows_renames_and_keeps_a_dropped_table_only_while_it_feeds(api, shop):
    drops = [dataset(name, change="DROP") for name in ("dw.raw.b", "bi.mart.e")]
    api.send(
        event("rename", outputs=[renamed("dw.core.c", "dw.core.people")], time=at(5)),
        event("drop", outputs=drops, time=at(6)),
    )
    assert overview(api) == (
        {"raw": 2, "core": 2},
        {"a > people": 1, "b > people": 1, "people > d": 1},
    )
    assert [x["label"] for x in api.get("graph/overview")["datasets"] if x["dropped"]] == ["b"]


def test_counts_hold_nothing_hidden_and_the_answer_says_so(api, shop, new_user, closed):
    user = new_user("BROWSE dw.core", "BROWSE dw.raw.a")
    assert overview(user) == ({"raw": 1, "core": 2}, {"raw > core": 1, "core > core": 1})
    before = user.get("graph/overview", open=id_of(api, "schemas", "mart"))
    assert before["datasets"] == []
    assert (before["complete"], [x["kind"] for x in before["gaps"]]) == (False, ["hidden"] * 2)

    api.send(event("more", ["dw.core.c", "dw.raw.secret"], "dw.hr.pay", workspace="hr"))
    assert user.get("graph/overview") == before
    for kind, name in [("schema", "mart"), ("catalog", "bi"), ("workspace", "etl")]:
        hidden, missing = (
            user.get("graph/overview", 404, of=f"{kind}:{uid}")
            for uid in (id_of(api, f"{kind}s", name), "0" * 20)
        )
        assert hidden == missing


def test_a_folder_is_told_only_to_those_who_may_see_the_script(api, new_user):
    api.sql("CREATE TABLE dw.s.t AS SELECT x FROM dw.s.u", process="models/payroll/t.sql")
    folders = [
        {x["label"]: x["folder"] for x in caller.get("graph/overview")["datasets"]}
        for caller in (api, new_user("BROWSE dw.s"))
    ]
    assert folders == [{"t": "models/payroll", "u": None}, {"t": None, "u": None}]


def test_lineage_with_gaps_makes_it_incomplete(api):
    api.sql("CREATE TABLE dw.s.t AS SELECT * FROM dw.s.u JOIN dw.s.v USING (id)")
    api.sql("CREATE TABLE dw.fine.t AS SELECT x FROM dw.fine.u")
    [gap] = api.get("graph/overview")["gaps"]
    assert gap["message"].startswith("The lineage of 1 dataset has gaps.")
    assert api.get("graph/overview", of=f"schema:{id_of(api, 'schemas', 'fine')}")["complete"]


def test_counts_match_a_known_estate(api, closed):
    known = estate.build(430)
    api.send_batch(x for x in estate.events(known) if x["eventType"] == "COMPLETE")
    domains = Counter(
        f"domain_{source // estate.DOMAIN_SIZE} > domain_{target // estate.DOMAIN_SIZE}"
        for target, sources in known.inputs.items()
        for source in sources
    )
    assert overview(api)[1] == domains
