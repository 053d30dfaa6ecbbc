"""Reads a checkout, and sends what it holds to be recorded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from catalog.commands.client import Client, Progress
from catalog.commands.files import byte_limit
from catalog.facts import Gap
from catalog.readers.repo.folder import Listing
from catalog.readers.repo.model import Findings, FoundScript, Settings
from catalog.readers.sql.model import ColumnTypes
from catalog.runtime.repo_reader.isolated import read_folder
from catalog.runtime.repo_reader.protocol import Limits
from catalog.sources.repo.checkout import Checkout
from catalog.sources.repo.dbt_projects import DbtProjects, Outcome
from catalog.summary.written import with_written

DEFAULT_SECONDS = 30
DEFAULT_MEMORY_BYTES = 2048 * 1024 * 1024
#: Of the progress bar.
READING_SHARE = 0.25
MAX_REREADINGS = 5


@dataclass
class Imported:
    findings: Findings
    #: A `RepoOutcome`. Its files have their names in the workspace.
    outcome: Mapping[str, Any]
    #: By the project's folder: a `DbtOutcome`, or why it was refused.
    dbt: dict[str, Outcome]
    #: The tables of the dbt projects that are gone.
    retired_models: list[str]


class _Outside:
    def __init__(self, checkout: Checkout, client: Client, progress: Progress) -> None:
        self._checkout, self._client, self._progress = checkout, client, progress
        self._begun = set[str]()
        self._told: dict[tuple[tuple[str, ...], str | None], ColumnTypes | None] = {}

    def text(self, path: str) -> str | None:
        return self._checkout.text(path)

    def members(self, path: str, pattern: str) -> dict[str, bytes]:
        return self._checkout.members(path, pattern)

    def files_under(self, folder: str) -> list[str]:
        return self._checkout.files_under(folder)

    def settings(self, path: str) -> Settings:
        return self._checkout.settings.of(path)

    def columns(self, parts: tuple[str, ...], namespace: str | None) -> ColumnTypes | None:
        answer = self._client.post("repositories/columns", {"parts": parts, "namespace": namespace})
        found = {column["name"]: column["type"] for column in answer["columns"]} or None
        self._told[parts, namespace] = found
        return found

    def has_newer_columns(self) -> bool:
        """Whether a table that a reader asked about has changed since."""
        return any(self.columns(*asked) != told for asked, told in list(self._told.items()))

    def begin(self, path: str) -> None:
        self._begun.add(path)
        done = min(1, len(self._begun) / (1 + len(self._checkout.files)))
        self._progress("Reading files", READING_SHARE * done)


def _as_sent(script: FoundScript, checkout: Checkout) -> FoundScript:
    given, name = checkout.settings.of(script.file), script.name or script.file
    name = checkout.name_of(name) if name.startswith(script.file) else name
    if script.is_bi:
        # Its file may hold credentials and rows, so none of that is sent.
        return replace(script, file=checkout.name_of(script.file), name=name)
    return replace(
        with_written(script, checkout.text(script.file)),
        file=checkout.name_of(script.file),
        name=name,
        dialect=given.dialect or script.dialect,
        namespace=given.namespace or script.namespace,
        default_catalog=given.default_catalog or script.default_catalog,
        default_schema=given.default_schema or script.default_schema,
    )


def reader_limits() -> Limits:
    return Limits(
        byte_limit("MAX_STATEMENT_SECONDS", DEFAULT_SECONDS),
        byte_limit("MAX_TEMPLATE_MEMORY_BYTES", DEFAULT_MEMORY_BYTES),
    )


def _read(
    checkout: Checkout, listing: Listing, outside: _Outside, workspace: str | None
) -> tuple[Findings, dict[str, Any]]:
    """With the `RepoRequest` for them."""
    findings = read_folder(listing, outside, reader_limits())
    findings.skipped |= checkout.skipped
    findings.failed |= {path: Gap("unreadable", why) for path, why in checkout.unreadable.items()}
    others = set(checkout.files) - findings.read.keys() if listing.only_tool else ()
    return findings, {
        "workspace": workspace or checkout.workspace,
        "repository": workspace or checkout.repository,
        "scripts": [_as_sent(script, checkout) for script in findings.scripts],
        "covers": checkout.covered,
        "keeps": list(map(checkout.name_of, sorted({*findings.failed, *others}))),
    }


def propose_checkout(
    checkout: Checkout,
    client: Client,
    progress: Progress,
    *,
    workspace: str | None = None,
    environment: Mapping[str, str] = {},
) -> tuple[Findings, dict[str, Any]]:
    """What an import would send, as a request for a preflight. Nothing is recorded."""
    listing = Listing(checkout.place, checkout.files, dict(environment))
    findings, request = _read(checkout, listing, _Outside(checkout, client, progress), workspace)
    projects = DbtProjects(findings, checkout, client, request["repository"])
    requests = list(map(projects.request, findings.dbt_projects))
    return findings, {"repository": request, "projects": requests}


def import_checkout(
    checkout: Checkout,
    client: Client,
    progress: Progress,
    *,
    workspace: str | None = None,
    environment: Mapping[str, str] = {},
    only_tool: str | None = None,
) -> Imported:
    listing = Listing(checkout.place, checkout.files, dict(environment), only_tool=only_tool)
    outside = _Outside(checkout, client, progress)
    findings, request = _read(checkout, listing, outside, workspace)

    def recording(stage: str, fraction: float) -> None:
        progress(stage, READING_SHARE + (1 - READING_SHARE) * fraction)

    projects = DbtProjects(findings, checkout, client, request["repository"])
    retired = [] if only_tool else projects.retire_others()
    projects.before_scripts()
    outcome = client.result_of(client.post("repositories/import", request), recording)
    recording("Recording dbt models" if findings.dbt_projects else "Recording", 1)
    have_changed = outcome["retired"] or any(x["is_changed"] for x in outcome["scripts"])
    projects.after_scripts(have_changed=bool(have_changed))
    for _ in range(MAX_REREADINGS):
        if not (findings.dbt_projects and outside.has_newer_columns()):
            break
        # A macro has asked about a table whose columns this very import has changed.
        findings.dbt_projects = read_folder(listing, outside, reader_limits()).dbt_projects
        projects.after_scripts(have_changed=True)
    return Imported(findings, outcome, projects.outcomes, retired)
