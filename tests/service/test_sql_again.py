"""Importing a folder again skips files, and still gives what recording them all would."""

from functools import partial
from random import Random
from unittest.mock import patch

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from catalog.ingest import recorder
from catalog.ingest.reports import written_names
from catalog.models import Script
from catalog.readers.scripts import batches
from catalog.runtime.sql_reader import isolated
from catalog.sources.sql.again import Again
from tests.service.test_repositories import CHAIN, changed, send
from tests.support import shapes
from tests.support.events import at

RAW = "CREATE TABLE raw.t (x INT)"
STARS = {
    "a.sql": "CREATE TABLE dw.a AS SELECT * FROM raw.t",
    "b.sql": "CREATE VIEW dw.b AS SELECT * FROM dw.a",
    "other.sql": "CREATE TABLE dw.d AS SELECT y FROM raw.u",
}


def recorded(api, files, **options):
    answer = api.call("POST", "sql/files", {"files": files, **options})
    assert [x["refused"] for x in answer["files"].values() if x["refused"]] == []
    return sorted(answer["files"].keys() - answer["unchanged"])


@pytest.fixture
def analyses():
    with patch.object(isolated, "_ask", wraps=isolated._ask) as asking:
        yield asking


@pytest.mark.parametrize("way", [recorded, send])
def test_a_file_is_analysed_once_and_only_a_changed_one_again(api, analyses, way):
    files = dict(reversed(shapes.sql_files(30).items()))
    way(api, files)
    assert analyses.call_count == Script.objects.count() == 30
    assert len(api.columns("dw.s9.t_29")) == 13
    analyses.reset_mock()
    way(api, files | {"s15/t_15.sql": files["s15/t_15.sql"].replace("c0 > 0", "c1 > 0")})
    assert Script.objects.count() == 31
    # It, the two files that make its inputs, and it again with the catalog's columns.
    assert analyses.call_count <= 4


def test_the_queries_of_an_unchanged_import_do_not_grow_with_its_files(api, analyses):
    counts = []
    for size in (3, 30):
        files = {
            f"{size}/{x}.sql": f"INSERT INTO s.t{size}_{x} SELECT a FROM s.u" for x in range(size)
        }
        first = api.files(files)
        analyses.reset_mock()
        with CaptureQueriesContext(connection) as queries:
            assert api.files(files) == first
        assert analyses.call_count == 0
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_draft_is_not_used_if_the_catalog_has_other_columns(api):
    api.sql("CREATE TABLE dw.a (x INT, y INT)", process="ddl")
    maybe = "CREATE TABLE IF NOT EXISTS dw.a (x INT)"
    api.files({"a.sql": maybe, "b.sql": STARS["b.sql"]})
    assert api.columns("dw.b") == ["x", "y"]


def test_new_columns_reach_the_files_downstream(api):
    assert recorded(api, CHAIN) == sorted(CHAIN)
    assert recorded(api, CHAIN) == []
    assert recorded(api, CHAIN | {"3.sql": CHAIN["3.sql"] + " WHERE x > 0"}) == ["3.sql"]
    wider = CHAIN | {"3.sql": "CREATE TABLE dw.a AS SELECT x, z FROM raw.t"}
    assert recorded(api, wider) == ["1.sql", "2.sql", "3.sql"]
    assert api.upstream("dw.c", column="z") == {"dw.b.z": 1, "dw.a.z": 2, "raw.t.z": 3}


@pytest.mark.parametrize("way", [recorded, lambda api, files: changed(send(api, files))])
def test_columns_that_something_else_has_changed_are_read_again(api, way):
    api.sql(RAW, process="ddl")
    way(api, STARS)
    api.sql("ALTER TABLE raw.t ADD COLUMN z INT", process="migration")
    assert way(api, STARS) == ["a.sql", "b.sql"]
    assert api.columns("dw.b") == ["x", "z"]
    assert way(api, STARS) == []


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda api: api.sql("DROP TABLE dw.d", process="by hand"),
        lambda api: api.sql("CREATE OR REPLACE TABLE dw.d AS SELECT y FROM raw.v", process="x"),
        lambda api: api.sql("SELECT k FROM raw.v", process="other.sql"),
        lambda api: api.files({"other.sql": "CREATE TABLE dw.d AS SELECT y FROM raw.v"}),
        lambda api: api.files({x: STARS[x] for x in ("a.sql", "b.sql")}, prune=["."]),
    ],
)
def test_a_file_that_was_undone_is_recorded_again(api, meanwhile):
    api.sql(RAW, process="ddl")
    recorded(api, STARS)
    meanwhile(api)
    assert recorded(api, STARS) == ["other.sql"]
    assert api.upstream("dw.d") == {"raw.u": 1}
    assert "dw.d" in api.listed()


@pytest.mark.parametrize(
    "options", [{"dialect": "duckdb"}, {"default_catalog": "x"}, {"at": at()}, {"process": "all"}]
)
def test_other_options_skip_nothing(api, options):
    recorded(api, STARS)
    assert recorded(api, STARS, **options) == sorted(STARS)


def test_a_stored_routine_that_has_changed_is_followed_again(api):
    def define(source):
        body = f"BEGIN INSERT INTO s.t (a) SELECT a FROM {source}; END"
        sql = f"CREATE OR REPLACE PROCEDURE s.fill() LANGUAGE plpgsql AS $$ {body} $$"
        api.sql(sql, process="routines", dialect="postgres")

    files = {"call.sql": "CALL s.fill()", "other.sql": STARS["other.sql"]}
    define("s.old")
    recorded(api, files, dialect="postgres")
    define("s.new")
    assert recorded(api, files, dialect="postgres") == ["call.sql"]
    assert api.upstream("s.t") == {"s.new": 1}


def test_a_new_grant_skips_nothing(api, new_user):
    api.sql(f"{RAW}; CREATE TABLE dw.z (x INT)", process="ddl")
    ana = new_user("MODIFY schema:dw")
    recorded(ana, STARS)
    ana.grant("BROWSE", "schema:raw")
    assert recorded(ana, STARS) == sorted(STARS)
    assert api.columns("dw.b") == ["x"]


@pytest.mark.parametrize("way", [recorded, send])
def test_a_grant_on_the_catalog_covers_a_schema_that_an_earlier_file_makes(api, new_user, way):
    api.sql("CREATE TABLE dw.old.t (x INT); CREATE TABLE dw.old.w (x INT)", process="ddl")
    files = {
        "0.sql": "INSERT INTO dw.old.w SELECT x FROM dw.old.t",
        "a.sql": "CREATE TABLE dw.fresh.a AS SELECT * FROM dw.old.t",
        "b.sql": "CREATE TABLE dw.old.b AS SELECT * FROM dw.fresh.a",
        "c.sql": "INSERT INTO dw.fresh.a SELECT * FROM dw.old.w",
    }
    way(new_user("MODIFY catalog:dw"), files)
    assert api.columns("dw.old.b") == ["x"]
    assert api.upstream("dw.fresh.a", depth=1) == {"dw.old.t": 1, "dw.old.w": 1}


@pytest.mark.parametrize("way", [partial(recorded, prune=["."]), send])
def test_no_transaction_records_more_than_a_batch(api, way):
    files = {f"{x}.sql": f"CREATE VIEW s.v{x} AS SELECT a FROM s.u{x}" for x in range(7)}
    files |= {f"t{x}.sql": f"CREATE TABLE s.t{x} AS SELECT a FROM s.u{x}" for x in range(7)}
    with (
        patch.object(batches, "MAX_BATCH_SCRIPTS", 2),
        patch.object(recorder, "record", wraps=recorder.record) as recording,
    ):
        way(api, files)
        way(api, {"0.sql": files["0.sql"]})
    assert api.upstream("s.t3") == {}
    for call in recording.call_args_list:
        assert len({name for x in call.args[0] for name in written_names(x.report)}) <= 2


def test_a_typo_is_taken_back_after_an_import_that_was_stopped(api):
    recorded(api, STARS | {"other.sql": "CREATE TABLE dw.d AS SELECT y FROM raw.typo"})
    with patch("catalog.sources.sql.record.take_back_earlier", lambda *_: ([], [])):
        recorded(api, STARS)
    assert "raw.typo" in api.listed()
    assert recorded(api, STARS) == []
    assert "raw.typo" not in api.listed()


def random_file(rng):
    target, source = (f"s.t{x}" for x in sorted(rng.sample(range(7), 2), reverse=True))
    column = rng.choice("abc")
    forms = {
        f"CREATE TABLE {source} (a INT, {column}2 INT)": 2,
        f"CREATE OR REPLACE TABLE {target} AS SELECT * FROM {source}": 3,
        f"CREATE OR REPLACE VIEW {target} AS SELECT *, a AS v{column} FROM {source}": 1,
        f"DROP TABLE IF EXISTS {target}; CREATE TABLE {target} AS SELECT {column} FROM {source}": 2,
        f"INSERT INTO {target} SELECT * FROM {source}": 3,
        f"INSERT OVERWRITE TABLE {target} SELECT {column} FROM {source}": 1,
        f"ALTER TABLE {source} ADD COLUMN {column}3 INT": 1,
        f"DROP TABLE {source}": 0.5,
        f"ALTER TABLE {source} RENAME TO {target}": 0.3,
    }
    return rng.choices(list(forms), list(forms.values()))[0]


def state_after(api, files):
    with transaction.atomic():
        answer = api.call("POST", "sql/files", {"files": files, "prune": ["."]})
        gaps = {name: x["gaps"] for name, x in answer["files"].items()}
        found = {x: (api.columns(x), api.flows(x), api.upstream(x, depth=1)) for x in api.listed()}
        transaction.set_rollback(True)
    return found, gaps


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_skipping_gives_what_recording_every_file_would(api, seed):
    rng = Random(seed)
    files = {f"{x}.sql": random_file(rng) for x in range(6)}
    for _ in range(3):
        api.files(files, prune=["."])
        name, change = f"{rng.randrange(7)}.sql", rng.random()
        if change < 0.2:
            api.sql(random_file(rng), process="by hand")
        elif change < 0.35:
            files.pop(name, None)
        else:
            files[name] = random_file(rng)
        with patch.object(Again, "_same", lambda _: set()):
            whole = state_after(api, files)
        assert state_after(api, files) == whole, files
