"""Holds the manual to the product: its examples, its lists of commands and settings, and its links.

Every ```console block is run in bash, and `...` in its output matches any text. The blocks of a
page share a shell, a folder and a HEADWATER_HOME, which is empty unless the page links to
"Start the demo". A block marked title="FILE" is saved there first. A block marked needs=ENGINE,
such as needs=spark, is not run.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from markdown_it import MarkdownIt

from lineage_app.cli import main
from tests.support.server import HEADWATER, Installation, Server
from tests.upgrade import interface

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]
SHOWN_URL = "http://127.0.0.1:8000"
SETTING = re.compile(r"HEADWATER_[A-Z_]*[A-Z]")
END_OF_OUTPUT = "\x1e"


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def source_files(*folders):
    kinds = {".py", ".html", ".ts", ".tsx", ".toml", ".yaml", ".conf", ""}
    files = (file for folder in folders for file in (ROOT / folder).rglob("*"))
    return [file for file in files if file.is_file() and file.suffix in kinds]


# Examples


class Example(NamedTuple):
    command: str
    output: str


def examples(page):
    blocks = [x.content for x in tokens(page) if x.type == "fence" and x.info == "console"]
    # A command goes on while its lines end in a backslash.
    pattern = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
    assert all(block.startswith("$ ") for block in blocks), page
    return [Example(*found) for block in blocks for found in pattern.findall(block)]


def save_input_files(page, folder):
    for token in tokens(page):
        if token.type == "fence" and (title := re.search(r'title="(.+)"', token.info)):
            path = folder / title[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(token.content)


def run_in_one_shell(commands, folder, env):
    """The output and the exit status of each command."""
    report = f'status=$?; printf "{END_OF_OUTPUT}$status{END_OF_OUTPUT}"; (exit $status)'
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", "".join(f"{x}\n{report}\n" for x in commands)],
        cwd=folder,
        env=env | {"PATH": f"{Path(HEADWATER).parent}{os.pathsep}{env['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    parts = done.stdout.split(END_OF_OUTPUT)
    return list(zip(parts[0::2], map(int, parts[1::2]), strict=False))


def as_shown(output):
    """Without what a page cannot show: the port that was free, and spaces at the ends of lines."""
    output = re.sub(r"http://127\.0\.0\.1:\d+", SHOWN_URL, output)
    return "".join(f"{line.rstrip()}\n" for line in output.splitlines())


@pytest.fixture(scope="module")
def demo_home(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("demo"), "--demo")
    server.stop()
    return server.home


@pytest.fixture(scope="module")
def empty_home(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("empty"))
    installation.run("volume", "list")
    return installation.home


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=page_name)
def test_examples_print_what_the_page_shows(page, tmp_path, request):
    shown, home, folder = examples(page), tmp_path / "home", tmp_path / "work"
    folder.mkdir()
    save_input_files(page, folder)
    uses_demo = "#start-the-demo)" in page.read_text()
    shutil.copytree(request.getfixturevalue("demo_home" if uses_demo else "empty_home"), home)
    commands = [example.command for example in shown]
    with ExitStack() as cleanup:
        if any(SHOWN_URL in command for command in commands):
            server = Server(home)
            cleanup.callback(server.stop)
            commands = [command.replace(SHOWN_URL, server.url) for command in commands]
        results = run_in_one_shell(commands, folder, Installation(home).env)

    checker, faults = doctest.OutputChecker(), []
    following = [*commands[1:], None]
    for example, (output, status), after in zip(shown, results, following, strict=True):
        if not checker.check_output(example.output, as_shown(output), doctest.ELLIPSIS):
            faults.append(f"$ {example.command}\n{as_shown(output)}")
        elif status and after != "echo $?":
            faults.append(f"$ {example.command}\nexits with {status}, and no `echo $?` follows.\n")
    if faults:
        pytest.fail(f"{page_name(page)} does not show:\n\n" + "\n".join(faults), pytrace=False)


# Commands and settings


def flags_by_command():
    """A group has no synopsis unless it has flags of its own."""
    found = {name: set(x["flags"]) - {"--help"} for name, x in interface.commands(main).items()}
    groups = {name.rpartition(" ")[0] for name in found}
    return {name: flags for name, flags in found.items() if flags or name not in groups}


def test_the_reference_has_every_command_with_exactly_its_flags():
    # A synopsis starts a line, and goes on in indented lines.
    synopsis = re.compile(r"^(headwater(?: [a-z][a-z-]*)*)(.*(?:\n +.*)*)", re.MULTILINE)
    documented = {
        name: set(re.findall(r"--[a-z][a-z-]*", rest))
        for name, rest in synopsis.findall((ROOT / "docs/reference/commands.md").read_text())
    }
    assert documented == flags_by_command()


@pytest.fixture(scope="module")
def settings_in_source(tmp_path_factory):
    """Those that settings.py reads, and those that any other module names."""
    # Trying out HEADWATER_HOME makes a folder in the user's home.
    with patch.dict(os.environ, HOME=str(tmp_path_factory.mktemp("user"))), patch.dict(sys.modules):
        # runpy warns if the module that it runs again is still imported.
        del sys.modules["lineage_app.settings"]
        names = set(interface.settings())
    texts = (file.read_text() for file in source_files("catalog", "lineage_app"))
    return names.union(*map(SETTING.findall, texts))


def documented_defaults():
    text = (ROOT / "docs/reference/settings.md").read_text()
    return dict(re.findall(rf"^\| `({SETTING.pattern})` \| (.+?) \|", text, re.MULTILINE))


def test_the_reference_has_exactly_the_settings_that_the_source_reads(settings_in_source):
    assert set(documented_defaults()) == settings_in_source


def test_the_documented_numbers_are_the_defaults():
    units = {"": 1, "MB": 2**20, "GB": 2**30}
    documented, actual = {}, {}
    for name, default in documented_defaults().items():
        if type(value := getattr(settings, name.removeprefix("HEADWATER_"), None)) is int:
            number, _, unit = default.replace(",", "").partition(" ")
            documented[name], actual[name] = int(number) * units[unit], value
    assert "HEADWATER_MAX_EVENT_BYTES" in actual
    assert documented == actual


def test_pages_name_no_setting_that_does_not_exist(settings_in_source):
    named = {name for page in PAGES for name in SETTING.findall(page.read_text())}
    assert named <= settings_in_source


# Links


def links(page):
    """The file and the anchor of each link and image that stays in the repository."""
    for token in tokens(page):
        for child in token.children or ():
            url = urlsplit(child.attrs.get("href") or child.attrs.get("src") or "none:")
            if not url.scheme:
                yield (page.parent / url.path).resolve() if url.path else page, url.fragment


def anchors(page):
    """As GitHub makes them from headings."""
    titles = (text.content for tag, text in pairwise(tokens(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def is_broken(file, anchor):
    return not file.exists() or (anchor and anchor not in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if is_broken(*link)] == []


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {file for file, _ in links(ROOT / "README.md")} == set()


def test_pages_that_the_source_names_exist():
    folders = ("catalog", "lineage_app", "templates", "frontend/src", "benchmarks", "docker")
    named = [
        (page_name(file), path, anchor)
        for file in [*source_files(*folders, "scripts", ".ci"), ROOT / "Makefile", *PAGES]
        for path, anchor in re.findall(r"(?<![\w/])(docs/[\w/-]+\.md)#?([\w-]*)", file.read_text())
    ]
    assert [(file, path) for file, path, anchor in named if is_broken(ROOT / path, anchor)] == []
