"""The source that docs/architecture.md adds works, in a copy of the project with its files."""

import json
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support.server import Installation, Server

ROOT = Path(__file__).parents[2]
TOKENS = MarkdownIt().parse((ROOT / "docs/architecture.md").read_text())
BLOCKS = {x.info: x.content for x in TOKENS if x.type == "fence"}
FILES = {info.split('"')[1]: text for info, text in BLOCKS.items() if "title=" in info}
TABLES = "CREATE TABLE dw.sales.orders (amount INT, tax INT)"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for package in ("catalog", "lineage_app"):
        shutil.copytree(ROOT / package, folder / package)
    for assets in ("templates", "frontend"):
        (folder / assets).symlink_to(ROOT / assets)
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    facts, head = folder / "catalog/facts.py", "class Origin(StrEnum):\n"
    facts.write_text(facts.read_text().replace(head, head + BLOCKS["python origin"]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        yield folder


def downstream(installation, column="amount"):
    answer = installation.run(
        "impact", "dw.sales.orders", "--column", column, "--format", "json"
    ).stdout
    return [x["name"] for x in json.loads(answer)["results"] if x["kind"] == "table"]


def test_it_is_one_reader_one_folder_and_one_line():
    code = [name for name in FILES if name.endswith(".py")]
    elsewhere = [name for name in code if not name.startswith("catalog/sources/arrows/")]
    assert elsewhere == ["catalog/readers/arrows.py"]
    assert BLOCKS["python origin"].count("\n") == 1


def test_every_source_has_the_same_shape():
    for folder in (x.parent for x in (ROOT / "catalog/sources").glob("*/__init__.py")):
        wanted = {"routes.py", "record.py"} | (set() if folder.name == "manual" else {"command.py"})
        if folder.name in ("tableau", "powerbi", "lookml", "superset"):
            # They are recorded through the route of repositories.
            wanted = {"command.py"}
        assert wanted <= {file.name for file in folder.iterdir()}, folder.name
    assert len(list((ROOT / "catalog").glob("*.py"))) <= 5


def test_its_command_works_locally_with_privileges_and_errors(project, tmp_path):
    local, file = Installation(tmp_path), project / "nightly.arrows"
    local.run("import", "sql", "-", input=TABLES)
    local.run("user", "add", "ana")
    local.run("grant", "MODIFY", "dw.sales", "ana")
    refusal = local.run("import", "arrows", file, "--as", "ana", status=1).stderr
    assert "MODIFY on the output dw.reports.revenue" in refusal
    bad = local.run("import", "arrows", "-", input="a.x -> b.x\nc", status=1)
    assert "standard input:2: Expected" in bad.stderr

    shown = BLOCKS["console needs=arrows"].partition("\n")[2]
    done = local.run("import", "arrows", file)
    assert done.stdout + done.stderr == shown
    assert downstream(local) == ["dw.sales.daily", "dw.reports.revenue"]

    other = tmp_path / file.name
    for column in ("amount", "tax"):
        other.write_text(f"sales.orders.{column} -> dw.sales.weekly.total", "utf-16")
        local.run("import", "arrows", other)
    assert downstream(local, "tax") == ["dw.sales.weekly"]
    assert downstream(local) == ["dw.sales.daily", "dw.reports.revenue"]


def test_it_works_on_a_server_and_is_in_the_api_reference(project, tmp_path):
    server = Server(tmp_path / "server")
    try:
        remote = Installation(tmp_path / "client", URL=server.url, TOKEN=server.token)
        remote.run("import", "sql", "-", input=TABLES)
        remote.run("import", "arrows", project / "nightly.arrows")
        assert downstream(remote) == ["dw.sales.daily", "dw.reports.revenue"]
        graph = server.get("graph", anchor="dw.reports.revenue")
        assert {edge["origin"] for edge in graph["edges"]} == {"arrows"}
        assert "/api/v1/arrows" in server.get("openapi.json")["paths"]
    finally:
        server.stop()
