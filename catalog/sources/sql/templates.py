"""Renders the files of `import sql` that are templates, in the child that reads folders."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from catalog.commands.files import STANDARD_INPUT
from catalog.facts import Gap
from catalog.readers.data_rows.copied import without_copied_rows
from catalog.readers.repo.folder import Listing
from catalog.readers.repo.model import FoundScript, Settings
from catalog.readers.templates.rendering import may_be_template
from catalog.readers.unknowns import unknown
from catalog.runtime.repo_reader.isolated import read_folder
from catalog.sources.repo.checkout import Checkout
from catalog.sources.repo.sending import reader_limits

_INCLUDES = re.compile(r"\{%[-+]?\s*(?:include|import|from|extends)\b")


class _Files:
    """The files that were given and, if one includes others, the folder that they are in."""

    def __init__(self, texts: dict[str, str], checkout: Checkout | None, given: Settings) -> None:
        self._texts, self._checkout, self._given = texts, checkout, given

    def text(self, path: str) -> str | None:
        if path in self._texts or self._checkout is None:
            return self._texts.get(path)
        return self._checkout.text(path)

    def members(self, path: str, pattern: str) -> dict[str, bytes]:
        return {}

    def files_under(self, folder: str) -> list[str]:
        return []

    def settings(self, path: str) -> Settings:
        return self._given

    def columns(self, parts: tuple[str, ...], namespace: str | None) -> None:
        return None

    def begin(self, path: str) -> None:
        return None


def rendered(
    paths: Sequence[Path], texts: Mapping[Path, str], given: Settings, encoding: str | None
) -> dict[Path, FoundScript]:
    """Plain SQL is left out. `paths` are the command's arguments."""
    templates = {
        x: re.sub(r"\r\n?", "\n", text)
        for x, text in texts.items()
        # A dump's rows are full of marks such as `@`, and are never kept.
        if may_be_template(without_copied_rows(text))
    }
    if not templates:
        return {}
    folders = [(x if x.is_dir() else x.parent).resolve() for x in paths if x != STANDARD_INPUT]
    has_includes = folders and any(map(_INCLUDES.search, templates.values()))
    checkout = Checkout(folders, Settings(), encoding) if has_includes else None
    names = {_name(path, index, checkout): path for index, path in enumerate(templates)}
    files = sorted({*names, *(checkout.files if checkout else ())})
    outside = _Files({name: templates[path] for name, path in names.items()}, checkout, given)
    findings = read_folder(Listing((), files, only_templates=list(names)), outside, reader_limits())
    scripts = [
        *findings.scripts,
        *(_unrendered(x, templates[names[x]], gap) for x, gap in findings.failed.items()),
    ]
    return {names[x.file]: x for x in scripts if x.gaps or x.sql != templates[names[x.file]]}


def _name(path: Path, index: int, checkout: Checkout | None) -> str:
    place = path.parent.resolve() / path.name
    if checkout and place.is_relative_to(checkout.root):
        return place.relative_to(checkout.root).as_posix()
    return f"{index}.sql"


def _unrendered(name: str, text: str, why: Gap) -> FoundScript:
    """Its plain statements still count, and no tag is taken for a table's name."""
    sql = re.sub(r"\$?\{\{?([^{}\n]+)\}\}?", _as_unknown, text)
    return FoundScript(name, sql, gaps=(why,))


def _as_unknown(tag: re.Match[str]) -> str:
    return unknown(tag[1]) if tag[0].startswith(("{{", "${")) else tag[0]
