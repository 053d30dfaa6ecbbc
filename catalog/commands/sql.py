"""The options and files of the commands that take SQL."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from catalog.commands.database import as_user
from catalog.commands.encoding import encoding_option
from catalog.commands.files import FileReader, files_in, files_under, paths_argument
from catalog.facts import BadInputError
from catalog.readers.repo.paths import SQL_SUFFIXES
from catalog.readers.repo.sql_files import ROLLBACK
from catalog.readers.sql import dialect_name

PROGRAMS = {".ipynb": "notebook", ".py": "Python file"}
NEEDS_IMPORT_REPO = "Only `headwater import repo` reads it."


def _dialect(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and dialect_name(name)
    except BadInputError as error:
        raise click.BadParameter(str(error)) from None


def _variables(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = [text.partition("=") for text in given]
    for name, sign, _ in pairs:
        if not (name.strip() and sign):
            raise click.BadParameter(f"Expected NAME=VALUE, got {name + sign!r}.")
    return {name.strip(): value for name, _, value in pairs}


variables_option = click.option(
    "--var",
    "variables",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_variables,
    help="The value of a variable in templates.",
)


def reading_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        encoding_option,
        click.option("--workspace", help="Where the processes are listed."),
        click.option("--default-schema", help="For names that have no schema."),
        click.option("--default-catalog", help="For names that have no catalog."),
        click.option("--namespace", help="The source of the tables, such as postgres://db:5432."),
        click.option("--dialect", callback=_dialect, help="By default, the namespace's."),
    ):
        function = option(function)
    return function


def context_options(function: Callable[..., None]) -> Callable[..., None]:
    return paths_argument(reading_options(as_user(function)))


def _listed(paths: Sequence[Path]) -> dict[Path, bool]:
    """Whether each file counts. A migration's rollback does only if it is named."""
    for path in paths:
        if path.is_dir() and files_under(path, PROGRAMS) and not files_under(path, SQL_SUFFIXES):
            raise click.ClickException(
                f"{path} holds no file that ends in {', '.join(SQL_SUFFIXES)}. "
                "`headwater import repo` reads its notebooks and Python files."
            )
    listed = (file for path in paths for file in files_in(path, SQL_SUFFIXES))
    return {file: not ROLLBACK.search(file.name) or file in paths for file in listed}


def sql_files(paths: Sequence[Path]) -> list[Path]:
    return [file for file, counts in _listed(paths).items() if counts]


def rollbacks(paths: Sequence[Path]) -> list[Path]:
    """The files that `sql_files` leaves out."""
    return [file for file, counts in _listed(paths).items() if not counts]


def programs(paths: Sequence[Path]) -> dict[str, list[str]]:
    """The notebooks and Python files in these folders, by kind. `import repo` reads them."""
    found = [file for path in paths if path.is_dir() for file in files_under(path, PROGRAMS)]
    return {
        kind: [str(x) for x in found if x.suffix.lower() == end] for end, kind in PROGRAMS.items()
    }


def read_sql(path: Path, reader: FileReader) -> str:
    """A request may hold no NUL character."""
    return reader.read_text(path).replace("\0", " ")
