"""A preflight's answer for a pull request: a comment in Markdown, and GitHub's annotations."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from pathlib import Path

from catalog.commands.terminal import printable
from catalog.text.mermaid import Edge, Node, flowchart
from catalog.text.plurals import counted
from lineage_app.cli.preflight_report import SECTIONS, Json, place, sections, verdict

# GitHub refuses a comment of more than 65,536 characters.
MAX_COMMENTED = 48_000
MAX_UNFOLDED = 5
MAX_QUOTED = 600
MAX_DRAWN = 12
MAX_LABEL = 60
MAX_COLUMNS_DRAWN = 3
PLAIN_WORD = re.compile(r"(?:[A-Za-z]+(?:'s)?|[0-9]{1,6})[.,:;]?")
STYLES = {
    "changed": "stroke:#8250df,stroke-width:3px",
    "breaking": "fill:#ffebe9,stroke:#cf222e,color:#82071e",
    "affected": "fill:#fff8c5,stroke:#9a6700,color:#633c01",
}


def _code(text: str) -> str:
    """Only in a code span is nothing a link, a mention or markup."""
    text = printable(text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "…")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{text}{padding}{fence}"


def _sentence(text: str) -> str:
    """Plain words stay plain. Names, and all else that could be markup, go into code spans."""
    text = printable(text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "…")
    parts = []
    for is_plain, words in groupby(text.split(), lambda x: bool(PLAIN_WORD.fullmatch(x))):
        run = " ".join(words)
        name = run[:-1] if run[1:] and run.endswith((".", ",", ":")) else run
        parts.append(run if is_plain else _code(name) + run[len(name) :])
    # At the start of an item, a number and a full stop would begin a list.
    return re.sub(r"^(\d+)\.", r"\1\\.", " ".join(parts))


def _short(text: str) -> str:
    return text if len(text) <= MAX_LABEL else "…" + text[-MAX_LABEL:]


def _graph(answer: Json) -> Iterator[str]:
    """The datasets on the way to the first findings, with those that break before the others."""
    styles = {x["name"]: key for key in reversed(SECTIONS) for x in answer[key]}
    styles |= {x["name"]: "changed" for x in answer["changes"]}
    columns: dict[str, dict[str, None]] = {}
    edges, names = [], set[str]()
    for key, finding in ((each, x) for each in SECTIONS for x in answer[each]):
        path, is_whole = finding["path"], "omitted_steps" not in finding
        names.update(x["name"] for x in path)
        if is_whole and len(columns.keys() | {x["name"] for x in path}) <= MAX_DRAWN:
            for stop in path:
                columns.setdefault(stop["name"], {})[stop["column"]] = None
            hops = pairwise(x["name"] for x in path)
            edges += [(a, b, key) for a, b in hops if a != b]
    if not edges:
        return
    breaking = {(a, b) for a, b, key in edges if key == "breaking"}
    nodes = []
    for name, own in columns.items():
        listed = list(filter(None, own))
        shown = [*listed[:MAX_COLUMNS_DRAWN], *["…"][: len(listed) > MAX_COLUMNS_DRAWN]]
        lines = filter(None, (name, ", ".join(shown)))
        nodes.append(Node(name, tuple(map(_short, lines)), styles.get(name)))
    arrows = (Edge(a, b, is_dotted=(a, b) not in breaking) for a, b, _ in edges)
    yield from ("", "```mermaid", flowchart(nodes, arrows, STYLES), "```")
    if left_out := len(names - columns.keys()):
        yield from ("", f"Not drawn: {counted(left_out, 'more consumer')}.")


def _where(finding: Json) -> str:
    file = finding.get("file") or finding["name"]
    return f"{file}:{finding['line']}" if finding.get("file") and finding["line"] else file


def _lead(answer: Json, gaps: list[list[str]]) -> list[str]:
    """What a reviewer must act on: the places that break or, with none, why it cannot tell."""
    places: dict[str, Json] = {}
    for finding in answer["breaking"]:
        places.setdefault(finding.get("file") or finding["name"], finding)
    items = [f"{_code(_where(x))}: {_sentence(x['reason'])}" for x in places.values()]
    items = items or [item[0] for item in gaps]
    more = [f"And {len(items) - MAX_UNFOLDED:,} more."] * (len(items) > MAX_UNFOLDED)
    return ["", *(f"- {x}" for x in (*items[:MAX_UNFOLDED], *more))] if items else []


def as_markdown(answer: Json) -> str:
    listed = sections(answer, _code, _sentence)
    lines = [f"### Headwater preflight: {verdict(answer)}"]
    lines += (*_lead(answer, listed.get("Gaps", [])), *_graph(answer))
    for title, items in listed.items():
        lines += ["", f"<details><summary>{title} ({len(items):,})</summary>", ""]
        room = MAX_COMMENTED // len(listed)
        for index, item in enumerate(items):
            entry = "- " + "\n  - ".join(item)
            if (room := room - len(entry) - 1) < 0:
                lines.append(f"- And {len(items) - index:,} more, which `--format text` lists.")
                break
            lines.append(entry)
        lines += ["", "</details>"]
    return "\n".join(lines)


def _annotation(level: str, message: str, **properties: object) -> str:
    def escaped(text: object, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda x: f"%{ord(x[0]):02X}", str(text))

    given = ",".join(f"{key}={escaped(x, ':,')}" for key, x in properties.items() if x)
    return f"::{level} {given}::{escaped(printable(message), '')}"


def as_annotations(answer: Json, top: Path, is_strict: bool) -> str:
    """A file that is not in this checkout, whose root is `top`, is named in the message."""

    def own(file: str | None) -> str | None:
        with suppress(OSError, ValueError):
            return file if file and (top / file).is_file() else None
        return None

    lines = []
    for x in answer["breaking"]:
        file = own(x.get("file"))
        message = x["reason"] if file else f"{_where(x)}: {x['reason']}"
        title = f"Breaks {place(x['path'][-1]) if x['kind'] == 'process' else x['name']}"
        lines.append(_annotation("error", message, file=file, line=file and x["line"], title=title))
    for x in answer["gaps"]:
        file = own(x["message"].partition(": ")[0])
        where = {"file": file, "line": file and x["line"], "title": "Not checked"}
        lines.append(_annotation("error" if is_strict else "warning", x["message"], **where))
    return "\n".join([*dict.fromkeys(lines), verdict(answer)])
