"""A preflight's answer in words, and as text for a terminal."""

from collections.abc import Callable, Iterator
from typing import Any

from catalog.commands.terminal import none_found, printable
from catalog.text.plurals import counted

Json = dict[str, Any]
SECTIONS = ("breaking", "affected")


def place(stop: Json) -> str:
    return ".".join(filter(None, (stop["name"], stop["column"])))


def verdict(answer: Json) -> str:
    breaking, affected, gaps = (len(answer[key]) for key in (*SECTIONS, "gaps"))
    rest = ", ".join([f"{affected:,} affected", *([counted(gaps, "gap")] if gaps else [])])
    if breaking:
        return f"{breaking:,} breaking, {rest}."
    return f"{none_found(answer, 'Nothing breaks,', 'anything breaks')} {rest}."


def _path(finding: Json) -> str:
    first, *rest = map(place, finding["path"])
    omitted = finding.get("omitted_steps")
    gap = [f"[{counted(omitted, 'step')} left out]"] if omitted else []
    return " > ".join((first, *gap, *rest))


def _details(finding: Json) -> Iterator[tuple[str, str]]:
    process = finding["process"] and finding["process"]["name"]
    line = finding["line"] and f"line {finding['line']}"
    # An older server does not say.
    file = finding.get("file")
    facts = {
        "Process": process if file and file != process else None,
        "File" if file else "Process" if process else "At": ", ".join(
            filter(None, (file or process, line))
        ),
        "Use" if finding["kind"] == "dashboard" else "SQL": finding["expression"],
        "Owner": finding["owner"],
        "Path": _path(finding) if finding["path"][1:] else None,
    }
    return ((label, value) for label, value in facts.items() if value)


def sections(
    answer: Json, quoted: Callable[[str], str], said: Callable[[str], str]
) -> dict[str, list[list[str]]]:
    """Each with its items. An item's first line is its heading.

    `quoted` is for names and SQL, and `said` for sentences that may hold them.
    """
    changes = [[f"{quoted(place(x))} {said(x['description'])}"] for x in answer["changes"]]
    findings = {
        key.title(): [
            [
                quoted(place(x["path"][-1])),
                said(x["reason"]),
                *(f"{label}: {quoted(value)}" for label, value in _details(x)),
            ]
            for x in answer[key]
        ]
        for key in SECTIONS
    }
    gaps = [
        [said(x["message"]) + (f" (line {x['line']})" if x["line"] else "")] for x in answer["gaps"]
    ]
    found = {"Changes": changes, **findings, "Gaps": gaps}
    return {title: items for title, items in found.items() if items}


def as_text(answer: Json) -> str:
    lines = []
    for title, items in sections(answer, printable, printable).items():
        lines += [title, *("  " + "\n    ".join(item) for item in items), ""]
    return "\n".join([*lines, verdict(answer)])
