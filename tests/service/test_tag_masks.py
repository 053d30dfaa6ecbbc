"""A step counts as hashed only if every way through it is, and a stop lapses when one is not."""

import pytest
from msgspec.structs import replace

from catalog.facts import Flow, FlowType, Mask
from catalog.readers.masks import mask_of
from catalog.readers.scripts import effects
from tests.service.test_tags import PEOPLE, copy, people, reach, report, sql, stop, tag
from tests.support.pipelines import calculated, definition

__all__ = ["people"]


def build(api, query, table="dw.s.a"):
    sql(api, f"CREATE TABLE {table} AS {query.replace('FROM p', f'FROM {PEOPLE}')}", table)


def marks(api, table="dw.s.a"):
    (row,) = api.rows("tags/columns", dataset=table)
    return [step["mark"] for step in row["path"][1:]]


def holds(api):
    return [x["holds"] for x in report(api)["stops"]]


def test_the_weakest_way_gives_the_mark(api):
    both = "WITH c AS (SELECT md5(email) AS email, email AS plain, id FROM p) "
    cases = {
        "SELECT md5(email) AS h FROM p UNION ALL SELECT email FROM p": None,
        "SELECT email AS h FROM p UNION ALL SELECT md5(email) FROM p": None,
        "SELECT md5(email) AS h FROM p UNION SELECT lower(email) FROM p": None,
        "SELECT CASE WHEN id > 1 THEN md5(email) ELSE email END AS h FROM p": None,
        both + "SELECT coalesce(md5(email), plain) AS h FROM c": None,
        "SELECT max(email) AS h FROM p UNION ALL SELECT email FROM p": None,
        "SELECT max(email) || email AS h FROM p GROUP BY email": None,
        "WITH RECURSIVE r (h, e) AS (SELECT md5(email), email FROM p "
        "UNION ALL SELECT e, e FROM r) SELECT h FROM r": None,
        "SELECT max(md5(email)) AS h FROM p UNION ALL SELECT max(email) FROM p": "aggregated",
        "SELECT md5(email) AS h FROM p UNION ALL SELECT digest(email, 'sha1') FROM p": "hashed",
        "SELECT CASE WHEN email > '' THEN md5(email) END AS h FROM p": "hashed",
        both + "SELECT upper(email) || id AS h FROM c": "hashed",
    }
    tag(api)
    found = {}
    for query in cases:
        build(api, query)
        (found[query],) = marks(api)
    assert found == cases


@pytest.mark.parametrize(("kind", "work"), [("TEMP", "w"), ("", "dw.s.w")])
def test_a_plain_way_through_a_working_table_counts(api, kind, work):
    script = f"""CREATE {kind} TABLE {work} AS SELECT md5(email) AS a, email AS b FROM {PEOPLE};
    CREATE TABLE dw.s.a AS SELECT {{}} AS h FROM {work};
    CREATE OR REPLACE {kind} TABLE {work} AS SELECT 1 AS a"""
    tag(api)
    sql(api, script.format("upper(a)"))
    assert marks(api) == ["hashed"]
    sql(api, script.format("md5(a) || b"))
    assert marks(api) == [None]


@pytest.mark.parametrize(("other", "mark"), [("sha1", "hashed"), ("lower", None)])
def test_a_pipeline_is_marked_by_its_weakest_branch(api, other, mark):
    tasks = definition(
        f"id: r, type: reader, dataset: {PEOPLE}",
        "id: a, type: expression, input: r, columns: {h: md5(email)}",
        f"id: b, type: expression, input: r, columns: {{h: {other}(email)}}",
        "id: u, type: union, inputs: [a, b]",
        "id: w, type: writer, input: u, dataset: dw.s.a",
    )
    calculated(api, tasks)
    tag(api)
    rows = api.rows("tags/columns", dataset="dw.s.a")
    assert [x["path"][-1]["mark"] for x in rows if x["column"] == "h"] == [mark]


@pytest.mark.parametrize(
    "later",
    [
        "SELECT md5(email) AS h FROM p UNION ALL SELECT email FROM p",
        "SELECT string_agg(email, ',') AS h FROM p",
    ],
)
@pytest.mark.parametrize("stopped", ["dw.s.a", "dw.s.b"])
def test_a_stop_lapses_when_a_path_hides_less(api, later, stopped):
    build(api, "SELECT md5(email) AS h FROM p")
    build(api, "SELECT h FROM dw.s.a", "dw.s.b")
    tag(api)
    stop(api, stopped, "h")
    assert ("s.b.h" in reach(api), holds(api)) == (False, [True])
    build(api, later)
    assert ("s.b.h" in reach(api), holds(api)) == (True, [False])


@pytest.mark.parametrize(
    ("first", "later", "lasts"),
    [
        ("length(email)", "email", False),
        ("email IS NULL", "lower(trim(email))", False),
        ("count(email)", "max(email)", False),
        ("count(email)", "array_agg(email)", False),
        ("md5(email)", "md5_or_plain(email)", False),
        ("count(email)", "count(DISTINCT email)", True),
        ("length(email)", "char_length(trim(email))", True),
        ("email", "lower(email)", True),
    ],
)
def test_a_stop_lapses_when_values_become_readable(api, first, later, lasts):
    build(api, f"SELECT {first} AS h FROM p")
    build(api, "SELECT h FROM dw.s.a", "dw.s.b")
    tag(api)
    stop(api, "dw.s.b", "h")
    assert holds(api) == [True]
    build(api, f"SELECT {later} AS h FROM p")
    assert ("s.b.h" not in reach(api), holds(api)) == (lasts, [lasts])


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (FlowType.IDENTITY, "Was md5(email)"),
        (FlowType.TRANSFORMATION, "md5(email) || to_json(p.*)"),
    ],
)
def test_a_producers_text_does_not_make_a_plain_copy_hashed(kind, text):
    assert mask_of(Flow("email", "h", kind, text)) is Mask.NONE


def test_a_longer_plain_path_is_shown_in_place_of_a_hashed_one(api):
    build(api, "SELECT md5(email) AS h FROM p")
    build(api, "SELECT h FROM dw.s.a", "dw.s.b")
    tag(api)
    api.send(copy("dw.s.via", {"e": f"{PEOPLE}.email"}), copy("dw.s.a", {"h": "dw.s.via.e"}))
    assert marks(api, "dw.s.b") == [None, None, None]
    stop(api, "dw.s.a", "h")
    assert ("s.b.h" in reach(api), holds(api)) == (True, [False])


def test_a_mark_that_an_older_version_read_is_a_blind_spot(api, monkeypatch):
    with_fields = effects._with_fields
    monkeypatch.setattr(effects, "_with_fields", lambda *x: replace(with_fields(*x), mask=None))
    build(api, "SELECT md5(email) AS h FROM p")
    tag(api)
    assert [x["kind"] for x in report(api)["gaps"]] == ["old_reading"]
