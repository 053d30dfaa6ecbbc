"""The imports that are killed midway, and the files that they read."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from benchmarks.links import bundle, plain_names
from tests.support import long_logs, shapes


class Import(NamedTuple):
    #: The subcommand of `headwater import`.
    kind: str
    arguments: list[str]


def imports(folder: Path, files: int) -> Iterator[Import]:
    """Writes each one's files when it is asked for, as some replace those of an earlier one."""
    scripts = shapes.sql_files(files)
    _write(folder / "repo", scripts)
    yield Import("repo", ["repo"])
    _write(folder / "sql", {name: sql.replace("dw.", "ops.") for name, sql in scripts.items()})
    yield Import("sql", ["sql"])
    (folder / "links.zip").write_bytes(bundle(40 * files))
    yield Import("links", ["links.zip", "--name", "erp"])

    # A third of the files go, and the rest change their flows.
    changed = {name: sql.replace("a.c1,", "a.c2,") for name, sql in scripts.items()}
    _write(folder / "repo", dict(list(changed.items())[: 2 * files // 3]))
    yield Import("repo", ["repo"])
    (folder / "links.csv").write_bytes(plain_names(5 * files))
    yield Import("links", ["links.csv", "--name", "erp", "--create-missing"])

    rows = chain(long_logs.templated(15 * files, templates=files), long_logs.staged(files))
    (folder / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    yield Import("query-log", ["log.jsonl", "--namespace", long_logs.NAMESPACE])


def _write(folder: Path, scripts: dict[str, str]) -> None:
    for file in list(folder.rglob("*.sql")):
        file.unlink()
    for name, sql in scripts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(sql)
