"""Tells the summary what the import of a checkout has read, skipped, chosen and recorded."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from catalog.commands.encoding import tell_encoding
from catalog.commands.importing import Importing
from catalog.facts import BadInputError
from catalog.readers.names import is_reference
from catalog.readers.repo.model import Findings
from catalog.sources.repo.checkout import Checkout
from catalog.sources.repo.sending import Imported
from catalog.summary.shapes import ImportChanges, ImportNote
from catalog.text.plurals import counted

MAX_NAMED_SUFFIXES = 4


def report_checkout(
    checkout: Checkout, imported: Imported, importing: Importing, prefix: str
) -> None:
    """Files go by their paths in the folder, after `prefix`."""
    findings = imported.findings
    changes = importing.changes = importing.changes or ImportChanges("script", 0, 0)

    def report(path: str, outcome: Mapping[str, Any]) -> None:
        importing.report(prefix + path, outcome, partial(_text, checkout, path))
        if "is_changed" in outcome and not outcome["refused"]:
            changes.changed = (changes.changed or 0) + outcome["is_changed"]
            changes.unchanged = (changes.unchanged or 0) + (not outcome["is_changed"])

    def retire(names: list[str]) -> None:
        changes.retired += len(names)
        for name in names:
            importing.note(name, "It is gone, so its lineage ends.", is_detail=True)

    for path, found in checkout.encodings.items():
        tell_encoding(prefix + path, found)
    importing.read.update(x for path, x in findings.read.items() if path not in findings.failed)
    importing.choices += (ImportNote(prefix + path, said) for path, said in findings.choices)
    _report_skipped(checkout, findings, importing, prefix)
    for path, gap in (*findings.failed.items(), *findings.gaps):
        report(path, {"gaps": [msgspec.structs.asdict(gap)]})
    paths = {checkout.name_of(script.file): script.file for script in findings.scripts}
    for script in sorted(imported.outcome["scripts"], key=lambda x: x["file"]):
        report(paths[script["file"]], script)
    retire(imported.outcome["retired"] + imported.retired_models)
    report_connections(imported.outcome, importing)
    for project in findings.dbt_projects:
        outcome = imported.dbt[project.folder]
        if isinstance(outcome, str):
            importing.refuse(prefix + (project.folder or "."), outcome)
            continue
        importing.holds(outcome)
        for key, node in outcome["nodes"].items():
            report(project.files.get(key, key), node)
        retire(outcome["retired"])


def report_connections(outcome: Mapping[str, Any], importing: Importing) -> None:
    # An older server does not say.
    for x in reversed(outcome.get("connections", ())):
        said = f"{counted(x['tables'], 'table')} in {x['source']}."
        if x["unassigned"]:
            said = (
                f"No match for {counted(x['unassigned'], 'table')}, kept as reference assets. "
                "Assign the connection, or map it in headwater.toml."
            )
        elif is_reference(x["source"]):
            said = f"{counted(x['tables'], 'table')}, which you have assigned."
        # First, as a long list is cut off.
        importing.choices.insert(0, ImportNote(".", f"Connection {x['connection']}: {said}"))


def _text(checkout: Checkout, path: str) -> str | None:
    with suppress(BadInputError):
        return checkout.text(path)
    return None


def _report_skipped(
    checkout: Checkout, findings: Findings, importing: Importing, prefix: str
) -> None:
    groups = defaultdict(list)
    for path, skipped in findings.skipped.items():
        groups[skipped.kind, skipped.reason].append(prefix + path)
    for path in findings.failed:
        groups["file", "It could not be read. What an earlier import found stays."].append(
            prefix + path
        )
    for (kind, reason), files in sorted(groups.items(), key=lambda x: -len(x[1])):
        importing.skip(kind, reason, files)
    others = set(checkout.files).difference(findings.read, findings.skipped, findings.failed)
    ends = Counter(posixpath.splitext(path)[1].lower() for path in sorted(others))
    named = [f"{count:,} {end}" for end, count in ends.most_common() if end][:MAX_NAMED_SUFFIXES]
    kinds = f" ({', '.join(named)}{', …' * (len(ends) > len(named))})" if named else ""
    importing.skip("other file", f"Not a source of lineage{kinds}.", len(others))
