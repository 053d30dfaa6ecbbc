"""Parses TMDL into the form that `model.bim` has."""

import re
import textwrap
from typing import Any

from catalog.readers.repo.documents import listed
from catalog.readers.templates import TemplateError

NAME = r"'(?:[^']|'')*'|[^'=:]*"
LINE = re.compile(rf"(?:ref\s+)?(\w+)\s*(?::\s*(.*)|({NAME})\s*(?:(=)\s*(.*))?)")
PROPERTY = re.compile(r"\s*(?:\w+:|is[A-Z]\w+$|annotation\s|changedProperty\s)")
COLUMN = re.compile(r"('(?:[^']|'')*'|[^.]*)\.(.*)")
FENCE = "```"
#: The format's words, as the JSON spells them. TMDL takes them in any letter case.
WORDS = (
    "calculationGroup calculationItem connectionDetails connectionString crossFilteringBehavior "
    "dataSource dataType detailRowsDefinition entityName expressionSource formatStringDefinition "
    "fromColumn isActive refreshPolicy schemaName sourceColumn sourceExpression statusExpression "
    "tablePermission targetExpression toColumn trendExpression"
)
SPELLINGS = {x.lower(): x for x in WORDS.split()}
#: Where the text after an object's `=` goes, if not to `expression`.
DEFAULTS = {"partition": "type", "dataSource": "type", "tablePermission": "filterExpression"}
CITE_NAMES = {"column", "expressionSource", "dataSource"}


def unquoted(name: str, quote: str = "'") -> str:
    name = name.strip()
    is_quoted = len(name) > 1 and name[0] == name[-1] == quote
    return name[1:-1].replace(quote * 2, quote) if is_quoted else name


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        self._lines, self._path, self._index = text.split("\n"), path, 0
        self._unit = next((_indent(x) for x in self._lines if x.strip() and _indent(x)), 4)
        self._unit = min(self._unit, 4)

    def read(self) -> dict[str, Any]:
        root: dict[str, Any] = {}
        above, description = [(-1, root)], list[str]()
        while self._index < len(self._lines):
            line = self._lines[self._index]
            self._index += 1
            if (text := line.strip()).startswith("///"):
                description.append(text[3:].strip())
            elif text and not text.startswith("//"):
                while above[-1][0] >= _indent(line):
                    above.pop()
                made = self._entry(text, _indent(line), above[-1][1])
                if description:
                    made["description"] = "\n".join(description)
                above.append((_indent(line), made))
                description = []
        return root

    def _entry(self, text: str, indent: int, parent: dict[str, Any]) -> dict[str, Any]:
        """Gives what the lines below it belong to."""
        if not (found := LINE.fullmatch(text)):
            raise TemplateError("It is not valid TMDL: no object or property is here.", self._index)
        word = SPELLINGS.get(found[1].lower(), found[1].lower())
        value, name, has_expression, inline = found.groups()[1:]
        made: dict[str, Any] = {"file": self._path, "line": self._index}
        if value is not None:
            parent[word] = (
                unquoted(unquoted(value), '"') if word in CITE_NAMES else unquoted(value, '"')
            )
            if word in ("fromColumn", "toColumn") and (parts := COLUMN.fullmatch(value)):
                parent[word.replace("Column", "Table")], parent[word] = map(
                    unquoted, parts.groups()
                )
            return made
        if has_expression:
            made["first_line"] = self._index + (inline in ("", FENCE))
            deeper_than = indent + (self._unit if name else 0)
            made[DEFAULTS.get(word, "expression")] = self._expression(inline, indent, deeper_than)
        if name:
            made["name"] = unquoted(name)
            plural = "hierarchies" if word == "hierarchy" else f"{word}s"
            if isinstance(siblings := parent.setdefault(plural, []), list):
                siblings.append(made)
        else:
            parent[word] = made
        return made

    def _expression(self, inline: str, indent: int, deeper_than: int) -> str:
        start = end = self._index
        lines = self._lines
        if inline == FENCE:
            while end < len(lines) and lines[end].strip() != FENCE:
                end += 1
            if end == len(lines):
                raise TemplateError("It is not valid TMDL: this ``` is never closed.", start)
            self._index = end + 1
            return textwrap.dedent("\n".join(lines[start:end])).rstrip()
        first = next((lines[n] for n in range(start, len(lines)) if lines[n].strip()), "")
        # People write an expression as deep as the properties after it.
        is_shallow = not inline and _indent(first) <= deeper_than
        while end < len(lines):
            line = lines[end]
            is_own = is_shallow and _indent(line) > indent and not PROPERTY.match(line)
            if line.strip() and not (_indent(line) > deeper_than or is_own):
                break
            end += 1
        self._index = end
        below = textwrap.dedent("\n".join(lines[start:end]))
        return (f"{inline}\n{below}" if inline else below).rstrip()


def read_tmdl(text: str, path: str) -> dict[str, Any]:
    """The part of a model that one file gives. Each object has its `file` and `line`.

    What follows `word =` is an object too, with its `expression` and `first_line`.
    """
    found = _Reader(text, path).read()
    for word in ("database", "model"):
        for inner in [*found.pop(f"{word}s", []), found.pop(word, {})]:
            for key, value in inner.items() if isinstance(inner, dict) else ():
                found[key] = listed(found.get(key)) + value if isinstance(value, list) else value
    return found
