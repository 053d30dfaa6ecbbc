"""`headwater preflight --base`: imports a revision into a scratch home, and proposes the tree."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from catalog.commands.client import Client, Progress, connect_locally
from catalog.commands.database import scratch_home
from catalog.commands.files import repository_of
from catalog.commands.git import Revision
from catalog.facts import BadInputError
from catalog.readers.repo.model import Settings
from catalog.readers.repo.paths import is_under
from catalog.sources.repo.checkout import Checkout
from catalog.sources.repo.sending import Imported, import_checkout, propose_checkout
from lineage_app.cli.preflight_unread import (
    Unread,
    in_programs,
    losses,
    new_settings,
    not_understood,
    passed_over,
)

Json = dict[str, Any]
#: Beside dbt_project.yml. Git usually ignores them, and both sides must be read with the same.
DBT_SURROUNDINGS = ("dbt_packages", "dbt_modules", "target", "profiles.yml")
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


def _refused(imported: Imported) -> Iterator[Unread]:
    for script in imported.outcome["scripts"]:
        if script["refused"]:
            yield Unread(script["file"], script["refused"])
    for folder, outcome in imported.dbt.items():
        if isinstance(outcome, str):
            yield Unread(folder or ".", outcome)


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
    steps: int | None = None,
) -> Json:
    top, folders = _folders(paths)
    revision, head = Revision(top, base), Checkout(folders, settings, encoding)
    every_change = revision.changed()
    for path in (x for x in paths if not x.exists()):
        if not any(is_under(x, [path.resolve().relative_to(top).as_posix()]) for x in every_change):
            raise BadInputError(f"{path}: No such file or folder, now or in {base}.")
    covered, unsettled = head.covered, list(new_settings(head, every_change))
    if not (changed := {x for x in every_change if is_under(x, covered)}):
        return _with_gaps(NOTHING, unsettled)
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
            answer: Json = _without_ids(client.post("preflight", {**request, "steps": steps}))
        lost = losses(answer)
        unread = [*not_understood(head, findings, changed, lost), *_refused(imported)]
        for more in (
            not_understood(old, imported.findings, changed, ()),
            passed_over(head, findings, revision, changed, lost),
            in_programs(head, findings, changed, lost),
        ):
            said = {x.file for x in unread} | {x["file"] for x in answer["breaking"]}
            unread += (x for x in more if x.file not in said)
    unread += (
        Unread(x, "The submodule changed, and was not compared.")
        for x in submodules
        if x in changed
    )
    return _with_gaps(answer, [*unsettled, *unread])


def _with_gaps(answer: Json, unread: Iterable[Unread]) -> Json:
    gaps = [{"kind": "unread_file", "message": f"{x}: {why}", "line": n} for x, why, n in unread]
    return answer | {"gaps": answer["gaps"] + gaps, "complete": answer["complete"] and not gaps}


def with_known_consumers(answer: Json, client: Client, steps: int | None = None) -> Json:
    """Adds what a server knows to use the same tables from outside the repository."""
    if not answer.get("reach", {}).get("tables"):
        return answer
    more = client.post("preflight", {"reach": answer["reach"], "steps": steps})
    found = {(x["name"], x["column"], x["file"]) for x in answer["breaking"] + answer["affected"]}
    lists = {
        key: answer[key]
        + [x for x in more[key] if (x["name"], x["column"], x["file"]) not in found]
        for key in ("breaking", "affected")
    }
    lists["gaps"] = answer["gaps"] + [x for x in more["gaps"] if x not in answer["gaps"]]
    return answer | lists | {"complete": answer["complete"] and more["complete"]}
