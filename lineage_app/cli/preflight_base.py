"""`headwater preflight --base`: imports a revision into a scratch home, and proposes the tree."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from catalog.commands.client import Client, Progress, connect_locally
from catalog.commands.database import scratch_home
from catalog.commands.files import repository_of
from catalog.commands.git import Revision
from catalog.facts import BadInputError
from catalog.readers.repo.model import Findings, Settings
from catalog.readers.repo.paths import is_under
from catalog.sources.repo.checkout import Checkout
from catalog.sources.repo.sending import Imported, import_checkout, propose_checkout

Json = dict[str, Any]
#: Beside dbt_project.yml. Git usually ignores them, and both sides must be read with the same.
DBT_SURROUNDINGS = ("dbt_packages", "dbt_modules", "target", "profiles.yml")
DBT_PACKAGE_LISTS = {"packages.yml", "dependencies.yml", "package-lock.yml"}
MAY_MOVE_DATA = "It may move data"
PROSE = (".md", ".rst", ".txt", ".adoc", ".html")
DDL = re.compile(
    r"\b(?:create|alter|drop)[\s_]*(?:or\s+replace\s+)?(?:table|view)|\b(?:drop|rename|remove)[\s_]?"
    r"(?:column|field)",
    re.IGNORECASE,
)
NOTHING: Json = {"changes": [], "breaking": [], "affected": [], "complete": True, "gaps": []}


def _folders(paths: Sequence[Path]) -> tuple[Path, list[Path]]:
    """A file, or a folder that is gone, stands for the whole repository, which has its readers."""
    resolved = [path.resolve() for path in paths]
    tops = set(map(repository_of, resolved))
    if len(tops) > 1 or (top := tops.pop()) is None:
        raise click.UsageError("With --base, the paths must be in one git repository.")
    return top, resolved if all(x.is_dir() for x in resolved) else [top]


def _write_base(revision: Revision, head: Checkout, top: Path) -> list[str]:
    """Gives the submodules, which are taken as they are now."""
    covered = head.covered
    submodules = revision.write(top, lambda x: is_under(x, covered) or x.endswith(".gitignore"))
    (top / ".git").mkdir(parents=True, exist_ok=True)
    (top / ".git/config").write_text(f'[remote "origin"]\nurl = {head.repository}\n', "utf-8")
    projects = (x.parent.relative_to(top) for x in list(top.rglob("dbt_project.yml")))
    borrowed = [*map(Path, submodules), *(x / y for x in projects for y in DBT_SURROUNDINGS)]
    for path in borrowed:
        source, copy = revision.top / path, top / path
        if source.exists() and not (copy.exists() or copy.is_symlink()):
            _copy(source, copy)
    if settings := head.settings.path:
        copy = top / settings.relative_to(revision.top)
        copy.unlink(missing_ok=True)
        _copy(settings.resolve(), copy)
    return submodules


def _copy(source: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    else:
        shutil.copyfile(source, copy, follow_symlinks=False)


def _text(checkout: Checkout, path: str) -> str:
    with suppress(BadInputError):
        return checkout.text(path) or ""
    return ""


def _unread(
    checkout: Checkout, findings: Findings, changed: set[str], lost: set[str]
) -> Iterator[tuple[str, str, int | None]]:
    """What no reader made SQL of, if it has changed or names a table that loses something."""

    def bears(path: str) -> bool:
        words = re.findall(r"\w+", _text(checkout, path).lower()) if lost else ()
        return checkout.name_of(path) in changed or not lost.isdisjoint(words)

    failed = {path: (gap.message, gap.line) for path, gap in findings.failed.items()}
    failed |= {path: (gap.message, gap.line) for path, gap in findings.gaps}
    for path, (message, line) in failed.items():
        if bears(path):
            yield checkout.name_of(path), message, line
    for path, skipped in findings.skipped.items():
        if skipped.reason.startswith(MAY_MOVE_DATA) and bears(path):
            yield checkout.name_of(path), skipped.reason, None
    for path in (x for x in checkout.files if checkout.name_of(x) in changed):
        name = checkout.name_of(path)
        is_other = not any(path in x for x in (findings.skipped, failed, findings.read))
        if Path(path).name in DBT_PACKAGE_LISTS:
            yield name, "Both sides were read with the packages that are installed now.", None
        elif is_other and not path.endswith(PROSE) and DDL.search(_text(checkout, path)):
            yield name, "It may change a table, and its kind of file is not read.", None
    for path, skipped in checkout.skipped.items():
        if checkout.name_of(path) in changed:
            yield checkout.name_of(path), skipped.reason, None


def _refused(imported: Imported) -> Iterator[tuple[str, str, None]]:
    for script in imported.outcome["scripts"]:
        if script["refused"]:
            yield script["file"], script["refused"], None
    for folder, outcome in imported.dbt.items():
        if isinstance(outcome, str):
            yield folder or ".", outcome, None


def _without_ids(value: Any) -> Any:
    """Those of the scratch home lead nowhere."""
    if isinstance(value, dict):
        return {key: None if key == "id" else _without_ids(x) for key, x in value.items()}
    return list(map(_without_ids, value)) if isinstance(value, list) else value


def compare(
    paths: Sequence[Path],
    base: str,
    settings: Settings,
    progress: Progress,
    *,
    encoding: str | None,
    workspace: str | None,
    environment: Mapping[str, str],
) -> Json:
    top, folders = _folders(paths)
    revision, head = Revision(top, base), Checkout(folders, settings, encoding)
    every_change = revision.changed()
    for path in (x for x in paths if not x.exists()):
        if not any(is_under(x, [path.resolve().relative_to(top).as_posix()]) for x in every_change):
            raise BadInputError(f"{path}: No such file or folder, now or in {base}.")
    covered = head.covered
    if not (changed := {x for x in every_change if is_under(x, covered)}):
        return dict(NOTHING)
    given: Json = {"workspace": workspace, "environment": environment}
    with TemporaryDirectory(prefix="headwater-") as folder, scratch_home():
        old_top = Path(folder).resolve() / top.name
        submodules = _write_base(revision, head, old_top)
        old_folders = [old_top / x.relative_to(top) for x in folders]
        for each in old_folders:
            each.mkdir(parents=True, exist_ok=True)
        old = Checkout(old_folders, settings, encoding)
        with connect_locally(None) as client:
            imported = import_checkout(old, client, progress, **given)
            findings, request = propose_checkout(head, client, progress, **given)
            progress("Checking", 1)
            answer: Json = _without_ids(client.post("preflight", request))
        lost = {
            x["name"].rpartition(".")[2].lower()
            for x in answer["reach"]["tables"]
            if any(part["kind"] in ("dropped", "renamed") for part in x["parts"])
        }
        unread = [*_unread(head, findings, changed, lost), *_refused(imported)]
        said = {name for name, _, _ in unread}
        unread += (x for x in _unread(old, imported.findings, changed, set()) if x[0] not in said)
    unread += (
        (x, "The submodule changed, and was not compared.", None)
        for x in submodules
        if x in changed
    )
    gaps = [{"kind": "unread_file", "message": f"{x}: {why}", "line": n} for x, why, n in unread]
    return answer | {"gaps": answer["gaps"] + gaps, "complete": answer["complete"] and not gaps}


def with_known_consumers(answer: Json, client: Client) -> Json:
    """Adds what a server knows to use the same tables from outside the repository."""
    if not answer.get("reach", {}).get("tables"):
        return answer
    more = client.post("preflight", {"reach": answer["reach"]})
    found = {(x["name"], x["column"], x["file"]) for x in answer["breaking"] + answer["affected"]}
    lists = {
        key: answer[key]
        + [x for x in more[key] if (x["name"], x["column"], x["file"]) not in found]
        for key in ("breaking", "affected")
    }
    lists["gaps"] = answer["gaps"] + [x for x in more["gaps"] if x not in answer["gaps"]]
    return answer | lists | {"complete": answer["complete"] and more["complete"]}
