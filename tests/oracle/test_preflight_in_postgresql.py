"""PostgreSQL judges preflight: it must reject no change that preflight lets through.

For a larger run: `PREFLIGHT_SEED=name PREFLIGHT_PROJECTS=100 pytest -s` on this file.
"""

import os
import re
from collections import Counter
from zlib import crc32

import psycopg
import pytest
from django.db import transaction

from tests.oracle.random_projects import MIGRATION, SCHEMAS, Changes, Project, call, columns_of
from tests.support.preflight import Repository
from tests.support.services import MEMORY, Postgres

SEED = os.environ.get("PREFLIGHT_SEED", "ci")
PROJECTS = int(os.environ.get("PREFLIGHT_PROJECTS", "2"))
CHANGES = 20
MADE = re.compile(r"CREATE (VIEW|TABLE) (\w+\.\w+)")


def run(connection, files):
    for file, sql in files.items():
        connection.execute(sql)
        call(connection, sql)
        if file.startswith("tables/") and (table := MADE.search(sql)[2]).startswith("raw."):
            # A value tells which column it came from, even after a rename.
            names = [x.replace("_v2", "") for x in (table, *columns_of(connection, table))]
            values = (1 if x == "id" else 2 + crc32(f"{names[0]}{x}".encode()) for x in names[1:])
            connection.execute(f"INSERT INTO {table} VALUES ({', '.join(map(str, values))})")


def build(connection, base, files):
    """The values of each column, or why it failed. A migration runs on the built `base`."""
    try:
        with connection.transaction(force_rollback=True):
            connection.execute(SCHEMAS)
            if MIGRATION in files:
                run(connection, base)
                connection.execute(files[MIGRATION])
                files = {x: y for x, y in files.items() if x.startswith(("models/", "jobs/"))}
                for kind, name in reversed(MADE.findall("".join(files.values()))):
                    connection.execute(f"DROP {kind} IF EXISTS {name} CASCADE")
                for name in tables_in(connection, "dw"):
                    connection.execute(f"TRUNCATE {name}")
            run(connection, files)
            return {
                (table, name): Counter(
                    x for (x,) in connection.execute(f"SELECT {name} FROM {table}")
                )
                for table in tables_in(connection, "dw")
                for name in columns_of(connection, table)
            }
    except psycopg.Error as error:
        return str(error)


def tables_in(connection, schema):
    sql = "SELECT table_name FROM information_schema.tables WHERE table_schema = %s"
    return [f"{schema}.{name}" for (name,) in connection.execute(sql, [schema])]


def outcome(answer, before, after):
    if isinstance(after, str):
        return "caught" if answer["breaking"] else "missed"
    if not answer["breaking"]:
        return "passed" if answer["complete"] else "cannot tell"
    named = {x["name"] for x in answer["breaking"]}
    shared = (x for x in before.keys() & after.keys() if x[0] in named)
    # It runs, and what preflight named holds other columns' values, or none.
    return "wrong values" if any(before[x] != after[x] for x in shared) else "false alarm"


@pytest.mark.slow
def test_postgresql_rejects_nothing_that_preflight_passes(db, tmp_path):
    counts, reports = Counter(), []
    with Postgres(inside=MEMORY) as server, psycopg.connect(server.url(), autocommit=True) as judge:
        judge.prepare_threshold = None
        for seed in (f"{SEED}/{number}" for number in range(PROJECTS)):
            project = Project(seed, judge)
            base, changes = project.files, Changes(seed, project)
            before = build(judge, base, base)
            assert not isinstance(before, str), before
            with transaction.atomic():
                repository = Repository(tmp_path, base, dialect="postgres")
                for files in (changes.next() for _ in range(CHANGES)):
                    edits = {
                        x: files.get(x) for x in {*base, *files} if files.get(x) != base.get(x)
                    }
                    answer, after = repository.check(edits), build(judge, base, files)
                    counts[found := outcome(answer, before, after)] += 1
                    if found in ("missed", "false alarm", "cannot tell"):
                        said = [(x["file"], x["reason"]) for x in answer["breaking"]] + answer[
                            "gaps"
                        ]
                        cause = after if found == "missed" else said
                        olds = {x: base.get(x) for x in edits}
                        reports.append(f"{found} in {seed}: {cause}\n  was {olds}\n  now {edits}")
                transaction.set_rollback(True)
    accepted = counts.total() - counts["caught"] - counts["missed"]
    rate = counts["false alarm"] / accepted
    summary = "\n".join([*reports, f"{dict(counts)}; false alarms: {rate:.2%} of {accepted}"])
    print(summary)
    assert not counts["missed"], summary
    assert rate < 0.02, summary
    assert min(counts["caught"], counts["passed"]) > counts.total() / 5, summary
