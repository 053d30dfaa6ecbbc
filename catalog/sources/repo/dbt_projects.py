"""Sends the dbt projects of a checkout, and retires those that have left it."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from catalog.commands.client import Client
from catalog.commands.errors import RefusedError
from catalog.readers.repo.model import DbtProject, Findings
from catalog.sources.repo.checkout import Checkout

#: A `DbtOutcome`, or why the project was refused.
Outcome = Mapping[str, Any] | str


class DbtProjects:
    def __init__(
        self, findings: Findings, checkout: Checkout, client: Client, repository: str
    ) -> None:
        self._findings, self._checkout = findings, checkout
        self._client, self._repository = client, repository
        #: By the project's folder.
        self.outcomes: dict[str, Outcome] = {}
        scripts = findings.scripts if findings.dbt_projects else ()
        self._words = {word for x in scripts for word in re.findall(r"\w+", x.sql.lower())}

    def before_scripts(self) -> None:
        """A script's `raw.orders` can mean a project's `dw.raw.orders` only if that is known."""
        for project in self._findings.dbt_projects:
            if not self._words.isdisjoint(project.tables):
                self._send(project)

    def after_scripts(self, *, have_changed: bool) -> None:
        """The scripts may have created the projects' sources."""
        for project in self._findings.dbt_projects:
            if have_changed or project.folder not in self.outcomes:
                self._send(project)

    def retire_others(self) -> list[str]:
        request = {
            "repository": self._repository,
            "projects": [project.name for project in self._findings.dbt_projects],
            "covers": self._checkout.covered,
            "keeps": list(map(self._checkout.name_of, self._findings.failed)),
        }
        return list(self._client.post("dbt/retire", request)["retired"])

    def request(self, project: DbtProject) -> dict[str, Any]:
        file = self._checkout.name_of(posixpath.normpath(f"{project.folder}/dbt_project.yml"))
        request = msgspec.json.decode(project.request, type=dict[str, msgspec.Raw])
        around = {"home": [self._repository, file], "named": sorted(self._words & project.tables)}
        return {**request, **around}

    def _send(self, project: DbtProject) -> None:
        try:
            outcome = self._client.post("dbt", self.request(project))
        except RefusedError as error:
            self.outcomes[project.folder] = error.message
            return
        if isinstance(first := self.outcomes.get(project.folder), Mapping):
            # A table that only the first sending named was never a part of an earlier import.
            outcome["retired"] = first["retired"]
            for key, node in outcome["nodes"].items():
                node["is_changed"] |= first["nodes"][key]["is_changed"]
        self.outcomes[project.folder] = outcome
