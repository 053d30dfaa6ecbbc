"""Oversteps each default limit on a server whose memory is capped, and times the refusal.

python -m benchmarks.faults.limits
"""

import gzip
import io
import json
import resource
import sys
import time
import zipfile
from collections.abc import Callable, Iterable
from tempfile import TemporaryDirectory
from typing import NamedTuple

import openpyxl

from tests.support.events import event
from tests.support.server import Server

MB = 1024 * 1024
MEMORY_CAP = 1024 * MB
QUICK_SECONDS = 5
UPLOAD, PIPELINE = "links/uploads", "pipelines/validate"
SHEET = "xl/worksheets/sheet1.xml"


class Trial(NamedTuple):
    path: str
    body: Callable[[], bytes]
    #: What the answer must say.
    words: str
    is_gzipped: bool = False


def bomb(megabytes: int, filler: bytes = b" ", head: bytes = b"", tail: bytes = b"") -> bytes:
    member = gzip.compress(filler * (MB // len(filler)))
    return gzip.compress(head) + member * megabytes + gzip.compress(tail)


def zipped(members: dict[str, Iterable[bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in members.items():
            with archive.open(name, "w") as member:
                member.writelines(chunks)
    return buffer.getvalue()


def workbook(rows: Iterable[bytes], prolog: bytes = b"") -> bytes:
    buffer = io.BytesIO()
    openpyxl.Workbook().save(buffer)
    with zipfile.ZipFile(buffer) as empty:
        members: dict[str, Iterable[bytes]] = {x: [empty.read(x)] for x in empty.namelist()}
    opening = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    sheet = [prolog, opening, b"<sheetData>", *rows, b"</sheetData></worksheet>"]
    return zipped(members | {SHEET: sheet})


def _spaces(megabytes: int) -> list[bytes]:
    return [b" " * MB] * megabytes


def _far_cells() -> bytes:
    """Each row has one cell, in Excel's last column."""
    return workbook(b'<row><c r="XFD%d"><v>1</v></c></row>' % n for n in range(1, 20_000))


def _entities() -> bytes:
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    prolog = f'<!DOCTYPE worksheet [<!ENTITY e0 "ha">{levels}]>'.encode()
    return workbook([b'<row><c t="str"><v>&e10;</v></c></row>'], prolog)


def _json(**fields: object) -> bytes:
    return json.dumps(fields).encode()


def _aliases() -> bytes:
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))
    return _json(definition=f"a0: &a0 ha\n{levels}")


def _many_steps() -> bytes:
    names = [f"c{n}" for n in range(800)]
    tasks = [
        {"id": "r", "type": "reader", "dataset": "a.b.c", "columns": names},
        {"id": "m", "type": "model", "input": "r", "features": names},
    ]
    tasks[1]["outputs"] = [f"{name}_score" for name in names]
    return _json(definition=json.dumps({"name": "wide", "tasks": tasks}))


def _facet(value: bytes) -> list[bytes]:
    head, tail = json.dumps(event("j", "a", "b", custom={"x": "HERE"})).encode().split(b'"HERE"')
    return [head, value, tail]


def _crowded_event() -> bytes:
    head, _, tail = _facet(b"")
    return bomb(31, b"[[]],", head + b"[", b'"password"]' + tail)


def _nested(depth: int, opening: str = "[", core: str = "", closing: str = "]") -> str:
    return opening * depth + core + closing * depth


DEEP_SQL = f"SELECT {_nested(100_000, '(', '1', ')')}"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
TRIALS = {
    "event, gzip bomb": Trial("lineage", lambda: bomb(10_000), "MAX_EVENT_BYTES", True),
    "event, nested": Trial(
        "lineage", lambda: b"".join(_facet(_nested(100_000).encode())), "nested too deeply"
    ),
    "event, tiny values": Trial("lineage", _crowded_event, "MAX_EVENT_BYTES", True),
    "batch, gzip bomb": Trial("lineage/batch", lambda: bomb(10_000), "MAX_BATCH_BYTES", True),
    "batch, tiny events": Trial(
        "lineage/batch", lambda: bomb(127, b"0,", b"[", b"0]"), "MAX_BATCH_EVENTS", True
    ),
    "batch, nested": Trial("lineage/batch", lambda: _nested(100_000).encode(), "nested too deeply"),
    "body, plain": Trial("sql", lambda: b" " * (200 * MB + 1), "MAX_UPLOAD_BYTES"),
    "body, gzip bomb": Trial("sql", lambda: bomb(10_000), "MAX_UPLOAD_BYTES", True),
    "body, tiny values": Trial(
        "graph/columns",
        lambda: bomb(199, b'"ab",', b'{"datasets":[', b'""]}'),
        "MAX_UPLOAD_BYTES",
        True,
    ),
    "zip bomb": Trial(UPLOAD, lambda: zipped({"links.csv": _spaces(201)}), "MAX_UPLOAD_BYTES"),
    "zip, empty lines": Trial(
        UPLOAD, lambda: zipped({"links.csv": [b"\n" * MB] * 100}), "MAX_UPLOAD_BYTES"
    ),
    "xlsx bomb": Trial(UPLOAD, lambda: workbook(_spaces(201)), "MAX_UPLOAD_BYTES"),
    "xlsx, far cells": Trial(UPLOAD, _far_cells, "MAX_UPLOAD_BYTES"),
    "xlsx, XML entities": Trial(UPLOAD, _entities, "not a sound Excel workbook"),
    "SQL, long": Trial(
        "sql", lambda: _json(sql=f"SELECT {'a, ' * 4 * MB} b"), "MAX_STATEMENT_BYTES"
    ),
    "SQL, nested": Trial("sql", lambda: _json(sql=DEEP_SQL), "MAX_STATEMENT_DEPTH"),
    "pipeline, long": Trial(PIPELINE, lambda: _json(definition="#" * 3 * MB), "MAX_PIPELINE_BYTES"),
    "pipeline, aliases": Trial(PIPELINE, _aliases, "MAX_PIPELINE_EXPANDED_BYTES"),
    "pipeline, nested": Trial(
        PIPELINE, lambda: _json(definition=_nested(100_000)), "MAX_PIPELINE_DEPTH"
    ),
    "pipeline, steps": Trial(PIPELINE, _many_steps, "MAX_PIPELINE_STEPS"),
    "query, nested": Trial("query", lambda: _json(sql=DEEP_SQL), "deep"),
    "query, rows": Trial("query", lambda: _json(sql="FROM range(1000000)"), "MAX_QUERY_ROWS"),
}
#: These take as long as their limit allows, or fill as much memory.
SLOW_TRIALS = {
    "SQL, tiny parts": Trial(
        "sql", lambda: _json(sql=f"SELECT {'a, ' * 3 * MB} b FROM t"), "may be too large"
    ),
    "query, memory": Trial(
        "query",
        lambda: _json(sql="SELECT len(list(i)) FROM range(2000000000) AS t(i)"),
        "MAX_QUERY_MEMORY_BYTES",
    ),
    "query, endless": Trial("query", lambda: _json(sql=ENDLESS), "MAX_QUERY_SECONDS"),
}


def cap_memory(server: Server) -> None:
    """Only the soft limit, as a console query's process sets its own."""
    _, hard = resource.prlimit(server.process.pid, resource.RLIMIT_DATA)
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, hard))


def attempt(server: Server, trial: Trial) -> tuple[str | None, float]:
    """What is wrong with the answer, if anything, and the seconds that it took."""
    body, headers = trial.body(), {"Content-Encoding": "gzip"} if trial.is_gzipped else {}
    start = time.perf_counter()
    response = server.request("POST", trial.path, headers, body=body)
    is_right = response.status < 500 and trial.words.encode() in response.data
    fault = None if is_right else f"{response.status} {response.data[:300]!r}"
    return fault, time.perf_counter() - start


def main() -> None:
    faults = 0
    with TemporaryDirectory() as home:
        server = Server(home)
        try:
            cap_memory(server)
            for name, trial in (TRIALS | SLOW_TRIALS).items():
                fault, seconds = attempt(server, trial)
                if name in TRIALS and seconds > QUICK_SECONDS:
                    fault = fault or f"Slower than {QUICK_SECONDS} s."
                faults += fault is not None
                print(f"{name:20} {seconds:5.1f} s  {fault or trial.words}", flush=True)
        finally:
            server.stop()
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
