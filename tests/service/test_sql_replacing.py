"""What a recorded script replaces, and scripts that may replace nothing."""

import pytest

FIRST = "INSERT INTO dw.s.out SELECT x FROM dw.s.a"
SECOND = "INSERT INTO dw.s.out SELECT x FROM dw.s.b"


def ended(answer):
    return [(x["source"], x["target"], x["process"]) for x in answer["ended_edges"]]


def test_a_preview_names_the_script_and_the_edges_that_it_replaces(api, new_user):
    first = api.sql(FIRST, process="etl.sql")
    assert (first["replaces"], ended(first)) == (None, [])
    unseen = new_user("MODIFY dw").sql(SECOND, process="etl.sql", dry_run=True)["replaces"]
    assert set(unseen.values()) == {None, first["version"]}
    ana = new_user("MODIFY dw", "BROWSE workspace:sql")
    preview = ana.sql(SECOND, process="etl.sql", dry_run=True)
    earlier = preview["replaces"]
    assert (earlier["recorded_by"], earlier["version"]) == ("root", first["version"])
    assert ended(preview) == [("dw.s.a", "dw.s.out", "etl.sql")]
    assert ended(ana.sql(f"{FIRST};{SECOND}", process="etl.sql", dry_run=True)) == []

    ana.sql(SECOND, process="etl.sql", version=earlier["version"])
    for stale in ("none", first["version"]):
        api.call("POST", "sql", {"sql": FIRST, "process": "etl.sql", "version": stale}, 409)
    assert api.upstream("dw.s.out") == {"dw.s.b": 1}
    answer = api.call("POST", "sql/files", {"files": {"etl.sql": FIRST}})
    assert answer["replaced"] == {"etl.sql": ana.user.username}
    assert api.call("POST", "sql/files", {"files": {"etl.sql": SECOND}})["replaced"] == {}


@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_a_preview_names_the_edges_of_another_definition(api, kind):
    api.sql(f"CREATE {kind} dw.s.out AS SELECT x FROM dw.s.a", process="theirs")
    preview = api.sql(f"CREATE OR REPLACE {kind} dw.s.out AS SELECT x FROM dw.s.b", dry_run=True)
    assert [x[:2] for x in ended(preview)] == [("dw.s.a", "dw.s.out")]


def test_a_preview_names_nothing_hidden(api, new_user):
    api.sql("CREATE TABLE dw.s.out AS SELECT x FROM hr.pay.salaries")
    sql = "CREATE OR REPLACE TABLE dw.s.out AS SELECT x FROM dw.s.b"
    preview = new_user("MODIFY dw").sql(sql, dry_run=True)
    assert [x[:2] for x in ended(preview)] == [(None, "dw.s.out")]
    assert "salaries" not in str(preview)


@pytest.mark.parametrize(
    "text", ["hello world", "hello", "USE dw; hello world", "INSERT INTO dw.s.out SELECT (FROM"]
)
def test_a_script_of_which_nothing_is_understood_is_refused(api, text):
    api.sql(FIRST, process="etl.sql")
    refusal = api.call("POST", "sql", {"sql": text, "process": "etl.sql"}, 400)["detail"]
    assert "nothing was recorded or replaced" in refusal
    answer = api.call("POST", "sql/files", {"files": {"etl.sql": text}})
    assert answer["files"]["etl.sql"]["refused"] == refusal
    preview = api.sql(text, process="etl.sql", dry_run=True)
    assert preview["gaps"] != []
    assert (preview["replaces"], ended(preview)) == (None, [])
    assert (api.upstream("dw.s.out"), api.process("etl.sql")["sql"]) == ({"dw.s.a": 1}, FIRST)


def test_beside_other_files_it_is_a_gap_and_its_lineage_stays(api):
    api.files({"etl.sql": FIRST})
    outcomes = api.files({"etl.sql": "hello world", "new.sql": "CREATE TABLE dw.s.new (x INT)"})
    assert [x["kind"] for x in outcomes["etl.sql"]["gaps"]] == ["syntax", "earlier_lineage"]
    assert api.upstream("dw.s.out") == {"dw.s.a": 1}
    assert "dw.s.new" in api.listed()


def test_an_emptied_file_and_a_call_are_understood(api):
    api.files({"etl.sql": FIRST})
    api.files({"etl.sql": "-- Retired."})
    assert api.upstream("dw.s.out") == {}
    assert api.sql("CALL dw.s.later()")["recorded"]
