"""Tags on columns, and where they reach."""

import csv
import io
import json

import pytest

from catalog.facts import Flow, FlowType
from catalog.questions.tags.shapes import MARKS
from catalog.questions.tags.sheet import dotted
from catalog.readers.masks import mask_of
from tests.support.events import WAREHOUSE, at, dataset, dataset_event, event, renamed

PEOPLE = "dw.raw.people"


@pytest.fixture(autouse=True)
def people(api):
    api.send(event("load", outputs=[dataset(PEOPLE, "id Email phone")]))


def change(caller, route, name, column, status, tag="pii", **more):
    asked = {"tag": tag, "dataset": name, "column": column, **more}
    return caller.call("POST", route, asked, status)


def tag(caller, name=PEOPLE, column="email", status=201, **more):
    return change(caller, "tags", name, column, status, **more)


def stop(caller, name, column, status=201, reason="Salted"):
    return change(caller, "tags/stops", name, column, status, reason=reason)


def delete(caller, route, name, column, status=204):
    asked = {"tag": "pii", "dataset": name, "column": column}
    return caller.call("DELETE", route, status=status, query_params=asked)


def report(caller, tag="pii"):
    return caller.get("tags/report", tag=tag)


def reach(caller, tag="pii", part="results"):
    return {dotted(x).removeprefix("dw."): x["distance"] for x in report(caller, tag)[part]}


def sql(api, text, process="script"):
    return api.sql(text, namespace=WAREHOUSE, process=process, dialect="postgres")


def copy(target, flows, time=None, job=None):
    sources = {x.rpartition(".")[0] for fed in flows.values() for x in fed.split()}
    return event(job or target, sorted(sources), [dataset(target, flows=flows)], time=time)


def test_a_tag_follows_values_across_origins_and_cycles_but_not_row_influences(api):
    sql(api, f"CREATE TABLE dw.s.a AS SELECT lower(email) AS e, id FROM {PEOPLE} WHERE email > ''")
    api.send(copy("dw.s.b", {"f": "dw.s.a.e dw.s.c.g"}), copy("dw.s.c", {"g": "dw.s.b.f"}))
    tag(api, tag=" PII ")
    tag(api)
    assert reach(api) == {"raw.people.Email": 0, "s.a.e": 1, "s.b.f": 2, "s.c.g": 3}
    (row,) = api.rows("tags/columns", dataset="dw.s.b")
    assert [x["column"] for x in row["path"]] == ["Email", "e", "f"]
    assert api.rows("tags") == [{"tag": "pii", "column_count": 1, "table_count": 0}]
    delete(api, "tags", "dw.s.a", "e", 404)
    delete(api, "tags", PEOPLE, "EMAIL")
    assert (reach(api), report(api)["gaps"][0]["kind"]) == ({}, "unknown_tag")
    assert [x["action"] for x in api.rows("audit", q="pii")] == ["remove tag", "add tag"]


def test_what_reported_tags_mean(api):
    said = [("PII", "True", "a"), ("pii", "false", "b"), ("class", "PII", "c"), ("pii", "x", "d.e")]
    facet = {"tags": [{"key": k, "value": v, "field": f} for k, v, f in said]}
    whole = dataset("dw.s.whole", "x", tags={"tags": [{"key": "pii", "value": ""}]})
    api.send(dataset_event(dataset("dw.s.t", "a b c d", tags=facet)), dataset_event(whole))
    api.send(copy("dw.s.u", {"nested": "dw.s.t.d", "x": "dw.s.whole.x"}))
    assert set(reach(api)) == {"s.t.a", "s.t.c", "s.t.d.e", "s.u.nested", "s.whole"}
    assert set(reach(api, "Class = pii")) == {"s.t.c"}
    assert [x["kind"] for x in report(api)["gaps"]] == ["whole_table"]
    assert "Remove it there" in delete(api, "tags", "dw.s.t", "a", 400)["detail"]


@pytest.mark.parametrize(
    ("expression", "mark"),
    [
        ("SHA2(lower(p.email), 256)", "hashed"),
        ("HASHBYTES('MD5', email + ')')", "hashed"),
        ("CAST(to_hex(md5(renamed)) AS text)", "hashed"),
        ("md5(id) || email", None),
        ("md5(id) || renamed", None),
        ("'md5(' || name", None),
        ("shape(email)", None),
    ],
)
def test_which_expressions_hash(expression, mark):
    assert MARKS.get(mask_of(Flow("Email", "x", FlowType.TRANSFORMATION, expression))) == mark


def test_a_stop_holds_for_its_step_alone_and_only_while_that_hashes(api):
    make = f"CREATE TABLE dw.s.a AS SELECT {{}} AS h, count(email) AS n FROM {PEOPLE} GROUP BY 1"
    sql(api, make.format("md5(email)"))
    api.send(copy("dw.s.b", {"only": "dw.s.a.h", "both": f"dw.s.a.h {PEOPLE}.email"}))
    tag(api)
    marks = {x["column"]: x["path"][-1]["mark"] for x in api.rows("tags/columns", dataset="dw.s.a")}
    assert marks == {"h": "hashed", "n": "aggregated"}
    stop(api, "dw.s.a", "h", 400, reason=" ")
    stop(api, PEOPLE, "email", 400)
    stop(api, "dw.s.a", "h")
    assert set(reach(api)) == {"raw.people.Email", "s.a.n", "s.b.both"}
    assert reach(api, part="ended") == {}
    assert [(x["reason"], x["holds"]) for x in report(api)["stops"]] == [("Salted", True)]

    sql(api, make.format("lower(email)"))
    assert "s.b.only" in reach(api)
    assert [x["holds"] for x in report(api)["stops"]] == [False]
    delete(api, "tags/stops", "dw.s.a", "h")
    assert report(api)["stops"] == []


def test_a_column_that_is_also_written_unhashed_keeps_the_tag(api):
    sql(api, f"INSERT INTO dw.s.a (h) SELECT md5(email) FROM {PEOPLE}")
    api.send(copy("dw.s.a", {"h": f"{PEOPLE}.email"}))
    tag(api)
    (kept,) = stop(api, "dw.s.a", "h")["results"]
    assert kept["path"][-1]["mark"] is None


def test_ended_flows_are_kept_apart_and_followed_only_forward_in_time(api):
    api.send(
        copy("dw.s.early", {"x": "dw.s.a.x"}, at(1)),
        copy("dw.s.early", {"x": f"{PEOPLE}.id"}, at(2)),
        copy("dw.s.a", {"x": f"{PEOPLE}.email"}, at(3)),
        copy("dw.s.b", {"x": "dw.s.a.x"}, at(4)),
        copy("dw.s.gone", {"x": "dw.s.a.x"}, at(4)),
        copy("dw.s.a", {"x": f"{PEOPLE}.id"}, at(5)),
        event("clean", outputs=[dataset("dw.s.gone", change="DROP")], time=at(6)),
    )
    tag(api)
    assert reach(api) == {"raw.people.Email": 0}
    assert reach(api, part="ended") == {"s.a.x": 1, "s.b.x": 2}
    assert {x["ended_at"] for x in report(api)["ended"]} == {"2026-03-02T00:05:00Z"}


def test_a_flow_that_outlives_its_statement_has_not_ended(api):
    api.send(
        copy("dw.s.a", {"x": f"{PEOPLE}.email"}, at(1)),
        copy("dw.s.b", {"x": "dw.s.a.x"}, at(2)),
        copy("dw.s.b", {"x": f"{PEOPLE}.id"}, at(3)),
        copy("dw.s.a", {"x": f"{PEOPLE}.email", "y": f"{PEOPLE}.id"}, at(4)),
    )
    tag(api)
    (row,) = report(api)["ended"]
    assert [x["ended_at"] for x in row["path"]] == [None, None, "2026-03-02T00:03:00Z"]


def test_blind_spots(api):
    api.send(event("export", PEOPLE, "dw.s.dump"))
    sql(api, f"CREATE TABLE dw.s.a AS SELECT p.email, u.* FROM {PEOPLE} p, dw.s.unknown u")
    legacy = dataset("old.t", flows={"e": f"{PEOPLE}.email"}, namespace="reference:erp")
    api.send(event("legacy", PEOPLE, [legacy]))
    tag(api)
    tag(api, column="phone")
    sql(api, f"ALTER TABLE {PEOPLE} RENAME COLUMN phone TO mobile", "migration")
    kinds = {x["kind"] for x in report(api)["gaps"]}
    assert kinds == {"no_column_lineage", "reference", "unresolved_star", "missing_column"}


def test_tags_and_stops_survive_drops_renames_and_aliases(api):
    api.send(copy("dw.s.a", {"x": f"{PEOPLE}.email"}, at(1)))
    tag(api)
    stop(api, "dw.s.a", "x")
    api.send(
        event("drop", outputs=[dataset(PEOPLE, change="DROP")], time=at(2)),
        event("load", outputs=[dataset(PEOPLE, "email")], time=at(3)),
        event("move", outputs=[renamed(PEOPLE, "dw.raw.folk")], time=at(4)),
        event("move", outputs=[renamed("dw.s.a", "dw.s.b")], time=at(5)),
        copy("dw.s.c", {"x": "dw.other.name.email"}, at(6)),
    )
    ends = {"first": {"name": "dw.raw.folk"}, "second": {"name": "dw.other.name"}}
    api.call("POST", "aliases", ends, 201)
    found = report(api)
    assert [(x["id"], x["distance"]) for x in found["results"]] == [
        (api.id_of("dw.raw.folk"), 0),
        (api.id_of("dw.s.c"), 1),
    ]
    assert [(x["name"], x["holds"]) for x in found["stops"]] == [("dw.s.b", True)]
    assert found["ended"] == []


def test_a_tag_outlives_the_only_script_that_named_its_table(api):
    sql(api, text := "INSERT INTO dw.s.b (x) SELECT x FROM dw.s.a")
    tag(api, "dw.s.a", "x")
    sql(api, "INSERT INTO dw.s.b (x) SELECT x FROM dw.s.other")
    sql(api, text)
    assert reach(api) == {"s.a.x": 0, "s.b.x": 1}


def test_nothing_hidden_shows_and_changes_need_modify(api, new_user):
    api.send(
        copy("dw.zsecret.t", {"zsecret_c": f"{PEOPLE}.email"}),
        copy("dw.raw.out", {"x": "dw.zsecret.t.zsecret_c", "y": f"{PEOPLE}.email"}),
    )
    tag(api)
    tag(api, "dw.zsecret.t", "zsecret_c", tag="zsecret_tag")
    change(api, "tags/stops", "dw.raw.out", "x", 201, tag="zsecret_tag", reason="Safe")
    stop(api, "dw.raw.out", "x", reason="Hashed in dw.zsecret.t")
    reader, writer = new_user("BROWSE dw.raw"), new_user("MODIFY dw.raw")
    assert reach(reader) == {"raw.people.Email": 0, "raw.out.y": 1}
    assert report(reader)["hidden"] == 1
    answers = [reader.get("tags"), reader.get("tags/columns", dataset="dw.raw.out")]
    assert "zsecret" not in json.dumps([*answers, report(reader), report(reader, "secret_tag")])
    tag(reader, status=403)
    stop(reader, "dw.raw.out", "y", 403)
    delete(reader, "tags", PEOPLE, "email", 403)
    delete(reader, "tags/stops", "dw.raw.out", "x", 403)
    tag(writer, "dw.zsecret.t", "zsecret_c", 404)
    assert [x["column"] for x in stop(writer, "dw.raw.out", "y")["stops"]] == ["x", "y"]


def test_bad_input_is_refused_and_the_sheet_holds_no_formula(api):
    for text in ("", "pii=false", "x" * 201, "a\x1bb"):
        assert "A tag is" in tag(api, tag=text, status=400)["detail"]
    assert "Did you mean Email" in tag(api, column="emial", status=404)["detail"]
    api.send(copy("dw.s.a", {"=1+1": f"{PEOPLE}.email"}), event("export", PEOPLE, "dw.s.dump"))
    tag(api)
    sheet = api.content_of(api.request("GET", "tags/report?tag=pii&format=csv"))
    rows = csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))
    assert [(x["state"], x["column"]) for x in rows] == [
        ("tagged", "Email"),
        ("inherited", "'=1+1"),
        ("blind_spot", ""),
    ]


def test_a_tag_goes_along_with_a_merge_and_stays_with_its_own_name_afterwards(api):
    other = "postgres://replica.example:5432"
    api.send(event("copy", outputs=[dataset(PEOPLE, "email", namespace=other)]))
    api.send(copy("dw.s.a", {"x": f"{PEOPLE}.email"}))
    tag(api, namespace=other)
    merge = api.call("POST", "source-merges", {"source": other, "into": WAREHOUSE}, 201)
    assert "s.a.x" in reach(api)
    api.call("DELETE", f"source-merges/{merge['id']}", status=204)
    assert [x["namespace"] for x in report(api)["results"]] == [other]
