"""The files of SQL that no project or program has taken."""

import posixpath
import re
from functools import partial

from msgspec.structs import replace

from catalog.facts import Gap
from catalog.readers.data_rows.repeated import without_repeated_rows
from catalog.readers.repo.dialects import dialect_of
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import FoundScript
from catalog.readers.repo.paths import SQL_SUFFIXES
from catalog.readers.repo.shared_variables import ProjectValues, SessionValues, Values
from catalog.readers.repo.stray_examples import stray_examples
from catalog.readers.sql.dialects import grammar_of_script
from catalog.readers.templates import includes_in, render
from catalog.readers.templates.definitions import DATABASE, examples
from catalog.readers.templates.places import Places
from catalog.readers.templates.rendering import INCLUDED
from catalog.readers.unknowns import has_unknown

ROLLBACK = re.compile(r"(?:^|\.)down\.sql$|^U\d[\d._]*__")
_ROLLBACK_PATH = re.compile(r"(?:^|/)(?:revert|rollbacks?|undo)/[^/]+$|[._-]rollback\.sql$", re.I)
#: As goose, sql-migrate, dbmate, Play and MyBatis mark the half of a migration that undoes it.
_ROLLBACK_SECTION = re.compile(
    r"^(?:--|#)[- ]*(?:\+goose down|\+migrate down|migrate:down|!downs|//@undo)\b", re.I | re.M
)
ROLLS_BACK = "It rolls a migration back."
KIND = "SQL file"
TEMPLATE_SUFFIXES = tuple(f".sql.{x}" for x in ("j2", "jinja", "jinja2", "tmpl", "tpl", "template"))


def read_sql_files(folder: Folder) -> None:
    projects, scripts = ProjectValues(folder), list[FoundScript]()
    for path in (paths := folder.untaken(SQL_SUFFIXES + TEMPLATE_SUFFIXES)):
        if ROLLBACK.search(posixpath.basename(path)) or _ROLLBACK_PATH.search(path):
            folder.skip(path, KIND, ROLLS_BACK)
        elif folder.findings.read.get(path) != INCLUDED:
            found = folder.attempt(path, partial(_script, folder, path, projects.of(path)))
            scripts += [found] if found else []
    # A file may have been read before another turned out to include it.
    included = {x for x in paths if folder.findings.read.get(x) == INCLUDED}
    for path in included:
        folder.findings.failed.pop(path, None)
    sessions, stray = SessionValues(folder, scripts), stray_examples(scripts)
    for script in (x for x in scripts if x.file not in included):
        path, found = script.file, script
        shared = sessions.of(path) if has_unknown(script.sql) else {}
        if shared or path in stray:
            values = {**stray.get(path, {}), **projects.of(path), **shared}
            found = folder.attempt(path, partial(_script, folder, path, values))
        folder.findings.scripts += [found] if found else []


def render_sql_files(folder: Folder) -> None:
    """For `import sql`, which detects nothing and takes each file by itself."""
    for path in folder.only_templates:
        if found := folder.attempt(path, partial(_by_itself, folder, path)):
            folder.findings.scripts.append(found)


def _by_itself(folder: Folder, path: str) -> FoundScript:
    """`FROM @a.b` stays a stage, as it is to the SQL reader, unless more shows a variable."""
    dialect = folder.settings(path).dialect
    if grammar_of_script(folder.text(path) or "", dialect).name == "snowflake":
        dialect = "snowflake"
    return _rendered(folder, path, {}, dialect)


def _rendered(folder: Folder, path: str, defaults: Values, dialect: str | None) -> FoundScript:
    text = folder.text(path) or ""
    found = render(
        text if folder.only_templates else without_repeated_rows(_ROLLBACK_SECTION.split(text)[0]),
        folder.settings(path).variables,
        defaults={**defaults, **folder.environment},
        includes=includes_in(folder, path),
        dialect=dialect,
    )
    return FoundScript(path, found.sql, found.lines, gaps=found.gaps)


def _script(folder: Folder, path: str, defaults: Values) -> FoundScript:
    script = _rendered(folder, path, defaults, dialect_of(folder, path))
    folder.take(path, KIND)
    return script if folder.settings(path).default_schema else _in_example_database(script)


def _in_example_database(script: FoundScript) -> FoundScript:
    """Hive's and Spark's clients take the default schema as `--database`."""
    text = script.sql
    if DATABASE not in text or not re.search(r"\b(?:hive|beeline|spark\d?-sql)\b", text):
        return script
    if (example := examples(Places(text)).get(DATABASE)) is None:
        return script
    message = f"The default schema is taken to be {example.value}, as in the file's own example."
    gaps = (*script.gaps, Gap("assumption", message, example.line))
    return replace(script, default_schema=example.value, gaps=gaps)
