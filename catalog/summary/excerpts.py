"""The lines of a file around its gaps, with no secret and no row of data."""

import re
from collections.abc import Collection, Iterator

from catalog.readers.data_rows.shown import LEFT_OUT, code_without_rows
from catalog.readers.redact import redact_code
from catalog.summary.shapes import Excerpt

#: Before and after a gap's line.
CONTEXT_LINES = 15
MAX_LINE_LENGTH = 400
MAX_FILE_LENGTH = 5_000_000
#: Of all the excerpts of one import, in characters.
MAX_EXCERPTS_LENGTH = 4_000_000

#: These hold rows or credentials.
NO_CODE = re.compile(
    r"(?:\.(?:csv|tsv|jsonl|ndjson|log|xlsx|env|zip|t(?:wb|ds)x?|pbi[tx]|bim|tmdl)|profiles\.ya?ml)"
    r"(?:\.gz)?$",
    re.IGNORECASE,
)


def excerpts_of(file: str, text: str, lines: Collection[int | None]) -> list[Excerpt]:
    """A gap with no line shows the start of the file."""
    if NO_CODE.search(file) or len(text) > MAX_FILE_LENGTH:
        return []
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ").removesuffix("\n")
    if file.lower().endswith(".ipynb"):
        text = "\n".join(_cell_sources(text))
    written = shown_code(text).split("\n")
    spans: list[list[int]] = []
    for line in sorted({min(x or 1, len(written)) for x in lines}):
        first, last = max(1, line - CONTEXT_LINES), line + CONTEXT_LINES
        if spans and first <= spans[-1][1] + 1:
            spans[-1][1] = last
        else:
            spans.append([first, last])
    return [Excerpt(first, list(map(cut, written[first - 1 : last]))) for first, last in spans]


def shown_code(text: str) -> str:
    return redact_code(code_without_rows(text))


def cut(line: str, length: int = MAX_LINE_LENGTH) -> str:
    return line if len(line) <= length else line[: length - 1] + LEFT_OUT


def length_of(excerpts: Collection[Excerpt]) -> int:
    return sum(len(line) + 1 for excerpt in excerpts for line in excerpt.lines)


def _cell_sources(notebook: str) -> Iterator[str]:
    """The code of a notebook, on its lines in the file. Outputs hold data, so the rest is blank."""
    is_inside = False
    for line in map(str.strip, notebook.split("\n")):
        if is_inside and line.startswith('"'):
            code = line.removesuffix(",")[1:-1].removesuffix("\\n")
            yield re.sub(r'\\(["\\/t])', lambda x: "\t" if x[1] == "t" else x[1], code)
        else:
            is_inside = line.replace(" ", "") == '"source":['
            yield ""
