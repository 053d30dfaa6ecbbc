"""The files that bear on a change in a repository, and that no reader made SQL of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from catalog.commands.git import Revision
from catalog.facts import BadInputError
from catalog.readers.python.reading import NO_DATA
from catalog.readers.repo.model import Findings, Settings
from catalog.readers.repo.paths import is_under
from catalog.sources.repo.checkout import INSTALLED, Checkout
from catalog.sources.repo.settings import FILE_NAME, SettingsFile
from catalog.text.encoding import decode_text
from lineage_app.cli.preflight_report import Json

DBT_PACKAGE_LISTS = {"packages.yml", "dependencies.yml", "package-lock.yml"}
MAY_MOVE_DATA = "It may move data"
NO_CODE = (".md", ".rst", ".txt", ".adoc", ".html", ".csv", ".tsv", ".log", ".svg")
#: What such a file names cannot be seen in its text.
ARCHIVES = (".twbx", ".tdsx", ".pbit", ".pbix", ".zip")
#: A larger file is data.
MAX_SEARCHED_BYTES = 10 * 1024 * 1024
DDL = re.compile(
    r"\b(?:create|alter|drop|rename)[\s_]*(?:or\s+replace\s+)?(?:table|view)"
    r"|\b(?:drop|rename|remove)[\s_]?(?:column|field)",
    re.IGNORECASE,
)
#: Alembic's and Django's, which the reader of Python passes over.
MIGRATES = re.compile(
    r"op\.(?:add|alter|drop|rename)_(?:column|table)\("
    r"|\bmigrations\.(?:Add|Alter|Delete|Remove|Rename)(?:Field|Model|ModelTable)\("
)
BEFORE_A_TABLE = (
    r"(?:\b(?:from|join|into|update|ref)|table(?:_?name)?)[\s\\\"'`(\[:=]{1,40}"
    r"(?:[^\s.]{1,200}\.){0,3}[\\\"'`\[]{0,2}"
)


class Unread(NamedTuple):
    file: str
    why: str
    line: int | None = None


class Loss(NamedTuple):
    table: str
    #: None for the whole table.
    column: str | None

    @property
    def name(self) -> str:
        return ".".join(filter(None, self))

    @property
    def label(self) -> str:
        return self.table.rpartition(".")[2].lower()


def losses(answer: Json) -> list[Loss]:
    parts = ((x["name"], part) for x in answer["reach"]["tables"] for part in x["parts"])
    return [Loss(name, x["column"]) for name, x in parts if x["kind"] in ("dropped", "renamed")]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _text(checkout: Checkout, path: str) -> str:
    with suppress(BadInputError):
        return checkout.text(path) or ""
    return ""


def not_understood(
    checkout: Checkout, findings: Findings, changed: Collection[str], lost: Iterable[Loss]
) -> Iterator[Unread]:
    """What a reader gave up on, if it has changed or names a table that loses something."""
    labels = {x.label for x in lost}

    def bears(path: str) -> bool:
        if checkout.name_of(path) in changed:
            return True
        if path.lower().endswith(ARCHIVES):
            return bool(labels)
        return bool(labels) and not labels.isdisjoint(_words(_text(checkout, path)))

    failed = {path: (gap.message, gap.line) for path, gap in findings.failed.items()}
    failed |= {path: (gap.message, gap.line) for path, gap in findings.gaps}
    for path, (message, line) in failed.items():
        if bears(path):
            yield Unread(checkout.name_of(path), message, line)
    for path, skipped in findings.skipped.items():
        if skipped.reason.startswith(MAY_MOVE_DATA) and bears(path):
            yield Unread(checkout.name_of(path), skipped.reason)
    for path in (x for x in checkout.files if checkout.name_of(x) in changed):
        name, text = checkout.name_of(path), _text(checkout, path)
        if Path(path).name in DBT_PACKAGE_LISTS:
            yield Unread(name, "Both sides were read with the packages that are installed now.")
        elif path.endswith(".py") and (found := MIGRATES.search(text)):
            why = "It changes a table by a call that is not read."
            yield Unread(name, why, _line(text, found))
    for path, skipped in checkout.skipped.items():
        if checkout.name_of(path) in changed:
            yield Unread(checkout.name_of(path), skipped.reason)


def _line(text: str, found: re.Match[str]) -> int:
    return text.count("\n", 0, found.start()) + 1


def new_settings(checkout: Checkout, changed: Iterable[str]) -> Iterator[Unread]:
    for file in map(PurePosixPath, changed):
        if file.name == FILE_NAME and is_under(checkout.prefix, [str(file.parent)]):
            yield Unread(str(file), "It changed, and both sides were read with it as it is now.")


def _code_in(path: Path) -> str:
    with suppress(OSError, BadInputError):
        if not path.is_symlink() and path.stat().st_size <= MAX_SEARCHED_BYTES:
            return decode_text(path.read_bytes())[0]
    return ""


def _use(text: str, lost: Iterable[Loss]) -> tuple[Loss, int] | None:
    """The first thing lost whose table the text names as code does, and whose column it holds."""
    words = _words(text)
    for loss in lost:
        if _words(f"{loss.label} {loss.column or ''}") <= words:
            ending = ".".join(loss.table.split(".")[-2:])
            qualified = rf"|\b{re.escape(ending)}" * ("." in ending)
            pattern = rf"(?:{BEFORE_A_TABLE}{re.escape(loss.label)}{qualified})(?!\w| import )"
            if found := re.search(pattern, text, re.IGNORECASE):
                return loss, text.count("\n", 0, found.end()) + 1
    return None


def passed_over(
    checkout: Checkout,
    findings: Findings,
    revision: Revision,
    changed: Collection[str],
    lost: Collection[Loss],
) -> Iterator[Unread]:
    """The files of the whole repository that no reader looked at, or found SQL in.

    Only `exclude` says that a file does not matter.
    """
    skipped = (x for x, why in findings.skipped.items() if why.reason != NO_DATA)
    sources = (x.file for x in findings.scripts)
    seen = set(map(checkout.name_of, (*findings.read, *findings.failed, *skipped, *sources)))
    covered, settings = checkout.covered, SettingsFile(revision.top, revision.top, Settings())
    for file in sorted(set(revision.present() if lost else changed) - seen):
        if file.lower().endswith(NO_CODE) or not INSTALLED.isdisjoint(PurePosixPath(file).parts):
            continue
        path = revision.top / file
        if is_under(file, [checkout.prefix]):
            is_excluded = checkout.settings.excludes(path.relative_to(checkout.root).as_posix())
        else:
            is_excluded = settings.excludes(file)
        text = "" if is_excluded else _code_in(path)
        if file in changed and (found := DDL.search(text)):
            yield Unread(file, "It may change a table, and was not read.", _line(text, found))
        elif use := _use(text, lost):
            why = (
                "was not read" if is_under(file, covered) else "is outside the folder that was read"
            )
            yield Unread(file, f"It may use {use[0].name}, and {why}.", use[1])


def in_programs(
    checkout: Checkout, findings: Findings, changed: Collection[str], lost: Collection[Loss]
) -> Iterator[Unread]:
    """Code that only shows or returns a DataFrame gives no SQL for what it does with it."""
    traced = defaultdict(list)
    for script in findings.scripts:
        traced[script.file].append(script.sql)
    for path in (x for x in findings.read if lost and x.endswith((".py", ".ipynb"))):
        if (name := checkout.name_of(path)) not in changed:
            words = _words(" ".join(traced[path]))
            untraced = [x for x in lost if not _words(x.column or x.label) <= words]
            if use := _use(_text(checkout, path), untraced):
                yield Unread(
                    name, f"It may use {use[0].name}, in code that writes no table.", use[1]
                )
