"""A folder of SQL files, imported and then imported again with one changed, and a dump."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlglot

from benchmarks.scale.measuring import seconds
from tests.support import shapes
from tests.support.server import Installation

FILES, ROWS = 500, 10_000


def _costs(command: str, size: int) -> Iterator[str]:
    files = shapes.sql_files(size)
    parsing = seconds(lambda: all(map(sqlglot.parse, files.values())))
    with TemporaryDirectory() as place:
        installation, folder = Installation(Path(place, "home")), Path(place, "sql")
        installation.run("token", "admin")
        for name, sql in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(sql)
        importing = partial(installation.run, "import", command, folder)
        took = seconds(importing)
        yield f"{took:.1f} s, {took / parsing:.0f} times parsing"
        name = list(files)[size // 2]
        (folder / name).write_text(files[name].replace("c0 > 0", "c1 > 0"))
        yield f"{seconds(importing):.1f} s"


def _dump_cost(command: str, rows: int) -> str:
    with TemporaryDirectory() as place:
        installation, file = Installation(Path(place, "home")), Path(place, "dump.sql")
        installation.run("token", "admin")
        file.write_text(shapes.dump(rows))
        took = seconds(partial(installation.run, "import", command, file))
        return f"{took:.1f} s"


def figures() -> Iterator[tuple[str, str, str]]:
    for command in ("repo", "sql"):
        titles = f"`import {command}` of {FILES} / {10 * FILES:,} files", "Again, with one changed"
        costs = (list(_costs(command, size)) for size in (FILES, 10 * FILES))
        yield from zip(titles, *costs, strict=True)
        title = f"`import {command}` of a dump with {ROWS:,} / {10 * ROWS:,} COPY rows"
        yield title, _dump_cost(command, ROWS), _dump_cost(command, 10 * ROWS)
