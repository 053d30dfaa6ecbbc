"""`headwater analyze`."""

import json
import os
from dataclasses import replace
from functools import lru_cache
from io import BufferedIOBase

import click
import msgspec

from catalog.commands.encoding import encoding_option, stream_of, text_of
from catalog.commands.terminal import printable
from catalog.facts import BadInputError
from catalog.readers.sql import Limits, dialect_name
from catalog.readers.sql.answer import Json, flat_answer
from catalog.runtime.sql_reader import isolated, protocol
from catalog.text.encoding import DAMAGE, Encoding, damage_error, plain_text

SETTINGS = {
    "statement_bytes": "HEADWATER_MAX_STATEMENT_BYTES",
    "nesting_depth": "HEADWATER_MAX_STATEMENT_DEPTH",
    "statement_seconds": "HEADWATER_MAX_STATEMENT_SECONDS",
}
MAX_EXPRESSION_LENGTH = 60


class Request(msgspec.Struct):
    sql: str
    dialect: str | None = None
    default_catalog: str | None = None
    default_schema: str | None = None
    schemas: msgspec.Raw = msgspec.Raw(b"null")


class _WithSchemas(msgspec.Struct):
    schemas: dict[str, dict[str, str | None] | list[str]] | None


def _check_dialect(_context: click.Context, _option: click.Parameter, name: str | None) -> str:
    try:
        return dialect_name(name)
    except BadInputError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--dialect", metavar="D", callback=_check_dialect, help="Such as snowflake or tsql.")
@click.option("--jsonl", is_flag=True, help="Read a JSON request a line; write an answer a line.")
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@encoding_option
def analyze(
    file: BufferedIOBase, dialect: str, jsonl: bool, style: str, encoding: str | None
) -> None:
    """Show the lineage of SQL in FILE or on standard input. Nothing is run or recorded."""
    limits, place = _limits(), getattr(file, "name", "-")
    if jsonl:
        # Line by line, so that a caller can wait for each answer.
        lines, found = stream_of(place, file, encoding, is_interactive=True)
        for number, line in enumerate(map(plain_text, lines), 1):
            if line.strip():
                click.echo(_answer_line(line, number, found, dialect, limits))
        return
    # As in `import sql`: fixed-width exports pad with NUL characters.
    sql = text_of(place, file.read(), encoding).replace("\0", " ")
    lineage = isolated.analyze(sql, dialect=dialect, limits=limits, is_alone=True)
    if not lineage.statements:
        click.echo("The input holds no SQL statement.", err=True)
    answer = flat_answer(lineage)
    if style == "json":
        click.echo(json.dumps(answer))
    else:
        _print(answer)


def _limits() -> Limits:
    """Read here, because Django's settings would set up a database folder."""
    limits = Limits()
    for field, variable in SETTINGS.items():
        if text := os.environ.get(variable, "").strip():
            if not text.isdecimal() or not int(text):
                raise click.UsageError(f"{variable} must be a whole number above 0, not {text!r}.")
            limits = replace(limits, **{field: int(text)})
    return limits


@lru_cache(maxsize=1)
def _listed(schemas: bytes) -> bytes:
    """A caller often gives the same schemas on each line."""
    given = msgspec.json.decode(b'{"schemas":%b}' % schemas, type=_WithSchemas).schemas or {}
    return isolated.listed(
        {name: dict.fromkeys(x) if isinstance(x, list) else x for name, x in given.items()}
    )


def _answer_line(
    line: str, number: int, encoding: Encoding | None, dialect: str, limits: Limits
) -> str:
    try:
        if DAMAGE in line:
            raise damage_error("It", encoding)
        given = msgspec.json.decode(line, type=Request)
        request = protocol.Request(
            given.sql,
            dialect_name(given.dialect or dialect),
            given.default_catalog,
            given.default_schema,
            _listed(bytes(given.schemas)),
            has_lookup=False,
            limits=limits,
            is_alone=True,
        )
        return isolated.flat_json(request)
    except (msgspec.DecodeError, RecursionError, BadInputError) as error:
        message = f"The request on line {number} is refused: {error}"
        gap = {"kind": "bad_request", "message": message, "line": None, "column": None}
        return json.dumps({"reads": [], "writes": [], "gaps": [gap], "columns": []})


def _print(answer: Json) -> None:
    for title in ("reads", "writes"):
        click.echo(f"{title.capitalize() + ':':<8}{printable(', '.join(answer[title])) or '-'}")
    rows = [("LINE", "SOURCE", "TARGET", "TYPE", "EXPRESSION"), *map(_row, answer["columns"])]
    if answer["columns"]:
        click.echo()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    for gap in answer["gaps"]:
        place = f"line {gap['line']}, column {gap['column']}"
        click.echo(f"Gap at {place}: {printable(gap['message'])}", err=True)


def _row(flow: Json) -> tuple[str, ...]:
    table, column = flow["target"]["table"] or "(result)", flow["target"]["column"]
    target = f"{table}.{column}" if column else f"{table} (rows)"
    text = flow["expression"]
    expression = (
        text if len(text) <= MAX_EXPRESSION_LENGTH else text[: MAX_EXPRESSION_LENGTH - 3] + "..."
    )
    cells = (str(flow["line"]), ".".join(flow["source"].values()), target, flow["type"], expression)
    return tuple(map(printable, cells))
