"""Imports what a Superset server has, as if it were one export."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import asdict, replace

from catalog.commands.client import Client
from catalog.commands.files import repository_of
from catalog.commands.importing import Importing
from catalog.commands.summary_output import Output, Result
from catalog.facts import Gap
from catalog.readers.bi.model import Tool
from catalog.readers.repo.folder import Listing
from catalog.readers.repo.model import FoundScript, Settings
from catalog.readers.superset.assets import Kind
from catalog.runtime.repo_reader.isolated import read_folder
from catalog.sources.repo.reporting import report_connections
from catalog.sources.repo.sending import reader_limits
from catalog.sources.repo.settings import SettingsFile
from catalog.sources.superset.api import Api
from catalog.sources.superset.fetching import Fetched
from catalog.summary.causes import NO_ADDRESS, NOT_FETCHED
from catalog.summary.shapes import ImportChanges
from catalog.text.plurals import counted

SUFFIX = ".yaml"
#: Of the progress bar.
FETCHING_SHARE = 0.6
STAYS = Gap("earlier_lineage", "Only a part of it was read, so its earlier lineage stays.")


class _Export:
    """A folder in memory. Its templates are rendered in the reader's process, under its limits."""

    def __init__(self, documents: Mapping[str, Any], settings: SettingsFile) -> None:
        self._documents, self._settings = documents, settings

    def text(self, path: str) -> str:
        dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
        document = self._documents[path.removesuffix(SUFFIX)]
        return yaml.dump(document, Dumper=dumper, sort_keys=False)

    def members(self, path: str, pattern: str) -> dict[str, bytes]:
        return {}

    def files_under(self, folder: str) -> list[str]:
        return []

    def settings(self, path: str) -> Settings:
        return self._settings.of(path)

    def columns(self, parts: tuple[str, ...], namespace: str | None) -> None:
        return None

    def begin(self, path: str) -> None:
        return None


def _gaps(script: FoundScript, path: str, fetched: Fetched) -> Iterator[Gap]:
    """What a script misses may be there, if not all datasets and charts were read."""
    is_in_doubt = not fetched.whole >= {Kind.DATASET, Kind.CHART} or any(
        not x.startswith(Kind.DASHBOARD) for x in fetched.unread
    )
    for gap in script.gaps:
        yield Gap(
            NOT_FETCHED if is_in_doubt and gap.kind == "missing_file" else gap.kind, gap.message
        )
    if path in fetched.unaddressed and not all(x.namespace for x in script.connections):
        yield Gap(NO_ADDRESS, fetched.unaddressed[path])


def _as_sent(script: FoundScript, site: str, fetched: Fetched) -> FoundScript:
    """It has no file, and so no lines."""
    path, makes = script.file.removesuffix(SUFFIX), script.makes
    return replace(
        script,
        file=f"{site}/{path}",
        name=f"{site}/{path}{(script.name or '').removeprefix(script.file)}",
        lines=(1,) * len(script.lines),
        makes=makes and replace(makes, column_lines=(1,) * len(makes.column_lines)),
        gaps=tuple(_gaps(script, path, fetched)),
    )


def import_server(
    url: str, client: Client, output: Output, *, workspace: str | None, **given: Any
) -> Result:
    """`given` are the fields of `Settings`."""
    api, here = Api(url, os.environ), Path.cwd().resolve()
    site = api.host + api.folder
    settings = SettingsFile(here, repository_of(here) or here, Settings(**given))
    with Importing("superset", site, output) as importing:
        fetched = Fetched(api, lambda stage, done: importing.show(stage, FETCHING_SHARE * done))
        importing.show("Reading", FETCHING_SHARE)
        files = sorted(x + SUFFIX for x in fetched.documents)
        listing = Listing((api.host,), files, only_tool=Tool.SUPERSET)
        findings = read_folder(listing, _Export(fetched.documents, settings), reader_limits())
        failed = {path.removesuffix(SUFFIX): gap for path, gap in findings.failed.items()}
        kept = {*fetched.unread, *failed, *fetched.on_unread_dashboards()}
        scripts = [
            _as_sent(x, site, fetched)
            for x in findings.scripts
            if x.file.removesuffix(SUFFIX) not in kept
        ]
        request = {
            "workspace": workspace or api.host,
            "repository": api.host,
            "scripts": scripts,
            "covers": sorted(f"{site}/{kind}s" for kind in fetched.whole),
            "keeps": sorted(f"{site}/{path}" for path in kept),
        }
        outcome = client.result_of(
            client.post("repositories/import", request),
            lambda stage, done: importing.show(stage, FETCHING_SHARE + (1 - FETCHING_SHARE) * done),
        )
        for path, gap in (*fetched.gaps, *failed.items()):
            importing.add_gaps(f"{site}/{path}".rstrip("/"), [asdict(gap) | {"line": None}])
        _report(scripts, outcome, importing)
        kinds = (x.partition("s/")[0] for x in fetched.documents if x not in failed)
        importing.read.update(x for x in kinds if x != Kind.DATABASE)
        counts = [counted(importing.read[x], x) for x in Kind if x is not Kind.DATABASE]
        headline = f"Recorded {', '.join(counts[:-1])} and {counts[-1]}"
        return importing.result(client, importing.with_gaps(headline))


def _report(scripts: list[FoundScript], outcome: Mapping[str, Any], importing: Importing) -> None:
    recorded = {x["file"]: x for x in outcome["scripts"]}
    for script in scripts:
        own = recorded.get(script.file) or {"gaps": map(asdict, (*script.gaps, STAYS))}
        importing.report(script.file, {**own, "gaps": [x | {"line": None} for x in own["gaps"]]})
    changed = [x["is_changed"] for x in recorded.values() if not x["refused"]]
    importing.changes = ImportChanges(
        "script", sum(changed), changed.count(False), len(outcome["retired"])
    )
    for name in outcome["retired"]:
        importing.note(name, "It is gone, so its lineage ends.", is_detail=True)
    report_connections(outcome, importing)
