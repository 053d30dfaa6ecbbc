"""Draws the trees of `headwater impact --format tree`."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import click

from catalog.commands.terminal import printable
from catalog.text.plurals import counted
from catalog.text.process_names import repeats_name

Branch = Mapping[str, Any]
#: A branch, the last branch, and the line that passes them.
LINES, PLAIN_LINES = ("├─ ", "└─ ", "│  "), ("|- ", "`- ", "|  ")
REPEATS = {"earlier": "see above", "later": "see below", "cycle": "cycle"}
MAX_EXPRESSION_LENGTH = 200


def drawn_trees(answer: Mapping[str, Any]) -> Iterator[str]:
    """One for each direction in which anything lies."""
    is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    for direction in ("upstream", "downstream"):
        if len(branches := answer[direction]) > 1:
            yield "\n".join(_lines(direction, branches, LINES if is_unicode else PLAIN_LINES))


def _last_children(branches: list[Branch]) -> list[bool]:
    found: list[bool] = []
    levels_below: list[int] = []
    for branch in reversed(branches):
        while levels_below and levels_below[-1] > branch["level"]:
            levels_below.pop()
        found.append(levels_below[-1:] != [branch["level"]])
        levels_below.append(branch["level"])
    return found[::-1]


def _lines(direction: str, branches: list[Branch], lines: tuple[str, str, str]) -> Iterator[str]:
    fork, end, passing = lines
    yield f"{direction.capitalize()} of {click.style(_name(branches[0]), bold=True)}"
    # By level: the latest branch, what its children's lines begin with, and their last expressions.
    parents: list[tuple[Branch, str, list[str]]] = [(branches[0], "", [])]
    for branch, is_last in list(zip(branches, _last_children(branches), strict=True))[1:]:
        del parents[branch["level"] :]
        parent, indent, said = parents[-1]
        written = parent if direction == "upstream" else branch
        if (expressions := list(_expressions(branch, written))) != said:
            yield from (indent + passing + click.style(x, fg="cyan") for x in expressions)
            said[:] = expressions
        notes = ", ".join(_notes(branch, written))
        after = click.style(f"  ({notes})", dim=True) if notes else ""
        yield f"{indent}{end if is_last else fork}{_name(branch)}{after}"
        parents.append((branch, indent + ("   " if is_last else passing), []))


def _name(branch: Branch) -> str:
    if branch["hidden"]:
        return f"{counted(branch['hidden'], 'dataset')} that you may not see"
    return printable(".".join(filter(None, (branch["name"], branch["column"]))))


def _process(step: Branch, written: Branch) -> str | None:
    name: str | None = step["process"]
    return None if name and repeats_name(name, written["label"]) else name


def _is_copy(step: Branch) -> bool:
    return bool(step["type"] == "IDENTITY")


def _expressions(branch: Branch, written: Branch) -> Iterator[str]:
    for step in branch["steps"]:
        if step["type"] and not _is_copy(step):
            text = " ".join((step["expression"] or "").split())
            if len(text) > MAX_EXPRESSION_LENGTH:
                text = f"{text[:MAX_EXPRESSION_LENGTH]}..."
            line = step["line"] and f"line {step['line']}"
            where = step["type"].lower().replace("_", " "), _process(step, written), line
            yield printable(f"{text}  [{', '.join(filter(None, where))}]".lstrip())


def _notes(branch: Branch, written: Branch) -> Iterator[str]:
    if not branch["column"] and branch["kind"] not in ("table", None):
        yield branch["kind"]
    if branch["dropped"]:
        yield "dropped"
    plain = [x for x in branch["steps"] if x["type"] is None or _is_copy(x)]
    via = " and ".join(sorted({printable(x) for step in plain if (x := _process(step, written))}))
    if any(map(_is_copy, plain)):
        yield f"copied by {via}" if via else "copied"
    elif via:
        yield f"via {via}"
    if branch["repeats"]:
        yield REPEATS[branch["repeats"]]
