"""The figures of an import's summary, who may see it, and how long it is kept."""

import pytest

from catalog.admin import retention
from catalog.models.imports import ImportRecord
from catalog.questions.imports import store
from tests.service.caller import Caller
from tests.support.events import dataset, event

RAW = "CREATE TABLE dw.raw.a (x INT, y INT); CREATE TABLE dw.raw.b (x INT, z INT);"


def summarised(api, outcomes, **report):
    """As a command reports what a route has said of each file."""
    recorded = {"processes": [], "datasets": []}
    gaps = []
    for file, outcome in outcomes.items():
        for key, names in outcome["recorded"].items():
            recorded[key] += names
        found = [gap | {"file": file} for gap in outcome.get("gaps", ())]
        gaps.append({"gaps": found, "processes": outcome["recorded"]["processes"]})
    body = {"kind": "sql", "name": "etl", "recorded": recorded, "gaps": gaps} | report
    return api.call("POST", "imports", body, 201)["summary"]


def of_sql(api, *texts, **report):
    files = {f"{number}.sql": sql for number, sql in enumerate(texts)}
    return summarised(api, api.files(files), **report)


def of_events(api, *events):
    answer = api.call("POST", "lineage/batch?wait=true&list_recorded=true", list(events))
    return summarised(api, {"events": answer}, kind="events")


def counts(summary, *keys):
    return tuple(summary["figures"][key] for key in keys)


def traced(summary):
    return counts(summary, "traced_columns", "output_columns", "unknown_outputs", "traced_share")


def test_tables_edges_and_flows_are_distinct_and_include_views_and_declared_tables(api):
    insert = "INSERT INTO dw.s.t (x) SELECT x FROM dw.raw.a WHERE y > 0"
    view = "CREATE VIEW dw.s.v AS SELECT x, x + 1 AS n FROM dw.s.t"
    api.sql("CREATE TABLE other.s.t AS SELECT x FROM dw.raw.a")
    summary = of_sql(api, RAW, insert, insert, view)
    assert counts(summary, "tables", "edges", "column_flows") == (4, 2, 3)
    assert summary["warnings"] == []
    assert summary["anchor"] == api.id_of("dw.s.t")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("CREATE TABLE s.t AS SELECT x, 1 AS one, count(*) AS n FROM dw.raw.a", (3, 3, 0, 1)),
        ("CREATE TABLE s.t AS SELECT y, x FROM dw.raw.a, dw.raw.b", (1, 2, 0, 0.5)),
        ("UPDATE dw.raw.a SET y = z FROM dw.raw.b", (1, 1, 0, 1)),
        ("INSERT INTO dw.raw.a VALUES (1, 2)", (0, 0, 0, None)),
        ("CREATE TABLE s.t AS SELECT * FROM s.unknown", (0, 0, 1, 0)),
        ("CREATE TABLE s.t AS SELECT k, * FROM s.unknown", (1, 1, 1, 0.5)),
        ("COPY dw.raw.a FROM 's3://lake/a.csv'", (0, 2, 0, 0)),
    ],
)
def test_what_counts_as_traced(api, sql, expected):
    assert traced(of_sql(api, RAW, sql)) == expected


@pytest.mark.parametrize("lost", ["CREATE TABLE s.u AS SELECT * FROM s.unknown", "SELEKT FROM"])
def test_an_output_with_unknown_columns_counts_as_wide_as_the_others(api, lost):
    summary = of_sql(api, "CREATE TABLE s.t AS SELECT a, b, c, d FROM s.r", lost)
    assert counts(summary, "traced_columns", "output_columns", "traced_share") == (4, 4, 0.5)
    assert sum(counts(summary, "unknown_outputs", "unread_scripts")) == 1


def test_a_column_that_an_event_leaves_out_is_not_taken_for_a_constant(api):
    partly = event("one", "dw.s.a", [dataset("dw.s.b", "y z", {"y": "dw.s.a.x"})])
    summary = of_events(api, partly, event("two", "dw.s.b", "dw.s.c"))
    assert counts(summary, "tables", "edges", "column_flows") == (3, 2, 1)
    assert traced(summary) == (1, 2, 1, 0.25)


def test_the_gaps_of_events_come_from_what_is_stored(api):
    outputs = [dataset(f"dw.s.{x}", "y", {"y": "dw.s.a.x"}) for x in "bc"]
    summary = of_events(api, event("job", "dw.s.a dw.s.unplaced", outputs))
    assert [(x["kind"], x["is_assumption"]) for x in summary["causes"]] == [("assumed_input", True)]
    gaps = api.rows(f"imports/{summary['id']}/gaps")
    assert sorted(x["dataset"]["name"] for x in gaps) == ["dw.s.b", "dw.s.c"]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ([RAW], "no statement both reads one table and writes another"),
        ([RAW, "SELEKT FROM"], "Not parsed"),
    ],
)
def test_no_edge_is_a_warning_that_says_why(api, files, why):
    (warning,) = of_sql(api, *files)["warnings"]
    assert warning.startswith("No edge was found: ")
    assert why in warning


def test_a_gap_leads_to_its_lines_its_process_and_its_output(api):
    sql = "CREATE TABLE s.t AS SELECT * FROM s.a;\nCREATE VIEW s.v AS SELECT * FROM s.b"
    excerpts = {"0.sql": [{"first_line": 1, "lines": [*sql.split("\n"), "password = 'hunter2'"]}]}
    path = f"imports/{of_sql(api, sql, excerpts=excerpts)['id']}"
    first, second = api.rows(f"{path}/gaps", kind="unresolved_star")
    assert (first["process"]["name"], first["dataset"]["name"]) == ("0.sql", "s.t")
    assert api.rows(f"{path}/gaps", q="S.B") == [second]
    found = api.get(f"{path}/gap", number=second["number"])
    assert (found["gap"]["line"], found["other_lines"]) == (2, [1])
    assert (found["previous"], found["next"]) == (first["number"], None)
    assert found["excerpt"]["lines"][2] == "password = '***'"
    api.get(f"{path}/gap", 404, number=2)


def test_a_summary_is_for_its_importer_and_administrators(api, new_user):
    api.sql(RAW + "CREATE TABLE dw.s.old (x INT)")
    ana, ben = new_user("MODIFY dw.s"), new_user("MODIFY dw")
    summary = of_sql(ana, "CREATE TABLE dw.s.t AS SELECT * FROM dw.s.absent")
    path = f"imports/{summary['id']}"
    for caller in (ana, api):
        assert [x["imported_by"] for x in caller.rows("imports")] == ["user0"]
    assert ana.get(f"{path}/gap")["gap"]["process"] is None
    assert ben.rows("imports") == []
    for route in (path, f"{path}/gaps", f"{path}/gap"):
        ben.get(route, 404)
    ben.call("DELETE", path, status=404)
    new_user("BROWSE dw").call("POST", "imports", {"kind": "sql", "name": "etl"}, 403)
    Caller(ana.user, "ingest").get(path, 403)

    own = f"imports/{of_sql(ben, 'SELECT 1')['id']}"
    assert [len(caller.get(own)["history"]) for caller in (ben, api)] == [1, 2]
    ben.call("DELETE", own, status=204)
    assert [x["id"] for x in api.rows("imports")] == [summary["id"]]


def test_the_figures_count_only_what_the_importer_may_see(api, new_user):
    others = api.files({"hr.sql": RAW + "CREATE TABLE dw.hr.t AS SELECT x FROM dw.raw.a"})
    api.sql("CREATE TABLE dw.s.own (k INT)")
    ana = new_user("MODIFY dw.s")
    assert counts(summarised(ana, others), "tables", "edges", "hidden") == (0, 0, 0)
    summary = of_sql(ana, "CREATE TABLE dw.s.t AS SELECT o.k, a.x FROM dw.s.own o, dw.raw.a a")
    assert counts(summary, "tables", "edges", "column_flows", "hidden") == (2, 1, 1, 1)
    assert traced(summary) == (1, 2, 0, 0.5)
    assert summary["warnings"] == ["The figures leave out 1 dataset that you may not see."]


def test_history_is_bounded_and_pruned_but_for_the_newest(api, monkeypatch):
    monkeypatch.setattr(store, "MAX_HISTORY", 3)
    ids = [summarised(api, {})["id"] for _ in range(4)]
    assert [x["id"] for x in api.get(f"imports/{ids[-1]}")["history"]] == ids[:0:-1]
    summarised(api, {}, kind="events")
    assert list(retention.prune()) == []
    ImportRecord.objects.update(created=0)
    assert list(retention.prune()) == [("imports", 3)]
    assert [x["id"] for x in api.rows("imports")] == ids[-1:]
