"""`headwater preflight --base` in a real git repository, and the action and hook that run it."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from lineage_app.cli.preflight_github import as_annotations, as_markdown
from tests.support.folders import write_files
from tests.support.server import HEADWATER, Installation, Server, stop
from tests.support.services import Postgres, Redis

ROOT = Path(__file__).parents[2]
A = "CREATE TABLE dw.a AS SELECT id, amount FROM raw.orders;"
B = "CREATE TABLE dw.b AS\nSELECT sum(amount) AS total FROM dw.a;"


def git(folder, *arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def shop(tmp_path):
    files = {"etl/a.sql": A, "etl/b, too.sql": B, ".gitattributes": "etl export-ignore"}
    folder = write_files(tmp_path / "shop", files)
    git(folder, "init", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder


def test_the_action_marks_what_a_deleted_file_breaks_in_a_shallow_clone(shop, tmp_path):
    git(shop, "switch", "-c", "change")
    git(shop, "rm", "etl/a.sql")
    git(shop, "commit", "-m", "Tidy")
    git(tmp_path, "clone", "--depth=1", shop.as_uri(), "clone")
    (tmp_path / "headwater/bin").mkdir(parents=True)
    (tmp_path / "headwater/bin/headwater").symlink_to(HEADWATER)
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    step = next(x for x in steps if x.get("name") == "Check the change")
    given = dict.fromkeys(step["env"], "") | {"FOLDER": "etl", "BASE": "main"}
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=tmp_path / "clone",
        env=Installation(tmp_path / "home").env | given | runner,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout.splitlines()) == (
        1,
        [
            "::error file=etl/b%2C too.sql,line=2,title=Breaks dw.b::Reads dw.a, which is dropped.",
            "1 breaking, 0 affected.",
        ],
    ), done.stderr
    comment = (tmp_path / "summary").read_text()
    assert comment.startswith(
        "### Headwater preflight: 1 breaking, 0 affected.\n\n"
        "- `etl/b, too.sql:2`: Reads `dw.a`, which is dropped.\n"
    )
    assert comment.index("```mermaid") < comment.index("<details>")
    assert not list((tmp_path / "home").iterdir())


def test_the_hook_passes_what_it_cannot_tell_unless_it_is_strict(shop, tmp_path):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    command, user = (
        shlex.split(hook["entry"])[1:],
        Installation(tmp_path / "home", command=HEADWATER),
    )
    assert user.run(*command, shop, "--strict").stdout == "Nothing breaks, 0 affected.\n"
    write_files(shop, {"db/change.xml": '<dropColumn tableName="a" columnName="amount"/>'})
    said = user.run(*command, shop, "--strict", status=1).stdout
    assert "db/change.xml: It may change a table" in said
    assert said.endswith("Cannot tell whether anything breaks. 0 affected, 1 gap.\n")
    user.run(*command, shop)
    assert (
        "nowhere is not a revision"
        in user.run("preflight", shop, "--base=nowhere", status=1).stderr
    )
    assert "one git repository" in user.run(*command, user.home, status=2).stderr


@pytest.mark.slow
def test_code_that_no_reader_saw_is_a_gap_if_it_names_what_is_lost(shop, tmp_path):
    query = "SELECT amount FROM dw.a"
    using = {
        "bi/outside.sql": query,
        "etl/.hidden/q.sql": query,
        "etl/ignored/q.sql": query,
        "etl/Report.java": f'class Report {{ String q = "{query}"; }}',
        "etl/cube.js": "cube('a', { sql_table: 'dw.a', measures: { amount: {} } })",
        "etl/constants.py": f'QUERY = "{query}"',
        "etl/show.py": "import pandas\nprint(pandas.read_sql('SELECT * FROM dw.a', c)['amount'])",
    }
    others = {
        ".gitignore": "ignored/",
        "headwater.toml": 'exclude = ["old/"]',
        "old/q.sql": query,
        "etl/old/q.sql": query,
        "README.md": query,
        "bi/ids.sql": "SELECT id FROM dw.a",
        "etl/app.py": "from a import amount",
    }
    write_files(shop, using | others)
    (shop / "bi/outside.sql").write_text(query, "utf-16")
    git(shop, "add", "--force", ".")
    git(shop, "commit", "-m", "More")
    changing = {
        "etl/.deploy/x.sql": "ALTER TABLE dw.b DROP COLUMN total",
        "etl/alembic/1.py": 'from alembic import op\ndef upgrade():\n    op.drop_column("b", "x")',
        "headwater.toml": 'exclude = ["old/", "older/"]',
    }
    mended = {"etl/a.sql": A.replace(", amount", ""), "etl/b, too.sql": B.replace("amount", "id")}
    write_files(shop, changing | mended)
    done = Installation(tmp_path / "home").run(
        "preflight", shop / "etl", "--base=main", "--strict", "--format=json", status=1
    )
    answer = json.loads(done.stdout)
    files = [x["message"].partition(": ")[0] for x in answer["gaps"]]
    assert (answer["breaking"], sorted(files)) == ([], sorted(using | changing))


@pytest.mark.slow
def test_the_hook_checks_a_first_commit(tmp_path):
    shop = write_files(tmp_path / "shop", {"a.sql": A, "b.sql": B.replace("amount", "amuont")})
    git(shop, "init")
    done = Installation(tmp_path / "home").run("preflight", shop, "--base=HEAD", status=1)
    assert "File: b.sql, line 2" in done.stdout


@pytest.fixture
def server(tmp_path):
    """On PostgreSQL, with a Celery worker."""
    with Postgres() as postgres, Redis() as redis:
        settings = {"DATABASE_URL": postgres.new_database(), "BROKER_URL": redis.url}
        started = Server(tmp_path / "server", **settings)
        worker = started.start("worker", "--concurrency", "1")
        yield started
        stop(worker)
        started.stop()


@pytest.mark.slow
def test_a_server_adds_the_consumers_of_other_repositories(shop, server, tmp_path):
    other = write_files(tmp_path / "bi", {"v.sql": "CREATE VIEW bi.v AS SELECT amount FROM dw.a"})
    admin = Installation(tmp_path / "admin", URL=server.url, TOKEN=server.token)
    admin.run("import", "repo", shop, other, "--namespace", "postgres://db:5432")
    server.run("user", "add", "ci", "--service")
    server.run("grant", "BROWSE", "schema:dw", "ci")
    token = server.run("token", "ci", "--scope", "read").stdout.strip()
    ci = Installation(tmp_path / "ci", URL=server.url, TOKEN=token)
    mended = {"etl/a.sql": A.replace(", amount", ""), "etl/b, too.sql": B.replace("amount", "id")}
    write_files(shop, mended)
    command = "preflight", shop / "etl/a.sql", "--base", "main"
    said = ci.run(*command, "--strict", status=1).stdout
    assert "Cannot tell whether anything breaks" in said
    assert "bi.v" not in said
    server.run("grant", "BROWSE", "schema:bi", "ci")
    answer = json.loads(ci.run(*command, "--format", "json", status=1).stdout)
    assert ([x["name"] for x in answer["breaking"]], answer["gaps"]) == (["bi.v"], [])


def test_a_large_comment_fits_and_users_text_stays_text(tmp_path):
    odd = "``` </details> @all [x](y)\n::error::"

    def finding(number):
        path = [{"name": odd, "column": odd}, {"name": f"{odd}{number}", "column": None}]
        rest = dict.fromkeys(("process", "expression", "owner", "column"))
        return {"name": path[1]["name"], "kind": "table", "reason": odd, "path": path, **rest} | {
            "file": f"{odd}{number}",
            "line": 1,
        }

    findings = list(map(finding, range(2000)))
    answer = {
        "changes": [],
        "breaking": findings,
        "affected": findings,
        "gaps": [],
        "complete": True,
    }
    comment = as_markdown(answer)
    before, graph, after = re.split(r"(?m)^```(?:mermaid)?$", comment)
    assert len(comment) < 65_536
    assert graph.count("-->") == 11
    prose = re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", before + after)
    assert not re.search(r"@all|\[x\]|`", graph + prose)
    assert prose.count("</details>") == 2
    lines = as_annotations(answer, tmp_path, is_strict=False).splitlines()
    assert sum(x.startswith("::error title=") for x in lines) == len(lines) - 1 == 2000
