"""Records a project in place of its last import."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, TypedDict

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from catalog.access import Access, ForbiddenError
from catalog.facts import (
    Change,
    ChangeKind,
    DatasetName,
    Observation,
    Origin,
    Process,
    ProcessName,
    ProcessType,
    Report,
    Trait,
    TraitKey,
)
from catalog.ingest.context import ImportContext, importing
from catalog.ingest.permissions import LEFT_OUT
from catalog.ingest.reports import report_digest
from catalog.models import Alias
from catalog.names.rows import stored_rows
from catalog.readers import names
from catalog.readers.dbt import spec
from catalog.readers.dbt.lineage import Built, ProjectLineage
from catalog.readers.dbt.project import Project, is_stand_in
from catalog.sources.dbt import writing
from catalog.sources.dbt.placement import Placement
from catalog.sources.dbt.proposal import WORKSPACE, proposed_lineage
from catalog.sources.dbt.receipts import (
    RECEIPT,
    Receipt,
    running_jobs,
    written_outside_dbt,
)
from catalog.sources.dbt.results import record_tests
from catalog.sources.dbt.succession import Succession
from catalog.summary.shapes import Recorded

#: Traits that are removed when the project stops giving them. Kind and columns stay.
WITHDRAWN_TRAITS = {TraitKey.DESCRIPTION, TraitKey.OWNERS, TraitKey.TAGS, TraitKey.STORAGE}


class DbtRequest(Struct, kw_only=True):
    manifest: Annotated[spec.Manifest, Meta(description="The content of manifest.json.")]
    catalog: spec.Catalog | None = None
    run_results: spec.RunResults | None = None
    namespace: Annotated[str, Meta(description="The source of the tables.")] | None = None
    workspace: Annotated[str, Meta(description="Where the processes are listed.")] | None = None
    home: (
        Annotated[
            tuple[str, str],
            Meta(description="The repository, and the path of dbt_project.yml in it."),
        ]
        | None
    ) = None
    named: Annotated[
        list[str], Meta(description="Its tables that the repository's other SQL names.")
    ] = []


class NodeGap(TypedDict):
    kind: str
    message: str
    line: int | None


class NodeOutcome(TypedDict):
    gaps: list[NodeGap]
    refused: str | None
    #: False if its lineage is as the last import recorded it.
    is_changed: bool
    recorded: Recorded


class DbtOutcome(TypedDict):
    project: str
    namespace: str
    nodes: dict[str, NodeOutcome]
    retired: list[str]
    #: Its sources and seeds.
    recorded: Recorded
    #: The tables whose test results the caller may not state.
    tests_left_out: list[str]


def record_project(request: DbtRequest, access: Access) -> DbtOutcome:
    access.require_some_modify()
    project = Project(request.manifest, request.catalog)
    workspace = (request.workspace or "").strip() or WORKSPACE
    owner, namespace = ProcessName(workspace, project.name), (request.namespace or "").strip()
    is_checkout = request.manifest.checked_out is not None
    placement = Placement(project, access, owner, request.named) if is_checkout else None
    lineage = proposed_lineage(project, access, namespace, workspace, placement)
    with importing(access) as context, writing.alone(context, len(lineage.built)):
        succession = Succession(project, owner, lineage, placement, request.home)
        outcome = _Import(owner, lineage, context, succession).record()
        if request.run_results:
            outcome["tests_left_out"] = record_tests(project, request.run_results, lineage, context)
        return outcome


def _identity(name: DatasetName) -> tuple[str, str]:
    return name.namespace, names.identity_key(name)


class _Import:
    """One import of a project. Callers must be within `writing.alone`."""

    def __init__(
        self,
        project: ProcessName,
        lineage: ProjectLineage,
        context: ImportContext,
        succession: Succession,
    ) -> None:
        self._project, self._lineage, self._context = project, lineage, context
        self._succession, self._earlier = succession, succession.earlier
        self._is_own = succession.is_own
        outputs = {built.output.dataset for built in lineage.built}
        in_events = {x: x for x in outputs} | dict(lineage.sources.aliases)
        jobs = running_jobs(in_events.values())
        self._jobs = {name: jobs.get(other, []) for name, other in in_events.items()}
        self._kept = set(map(_identity, outputs | lineage.tables | succession.kept))

    def record(self) -> DbtOutcome:
        nodes: dict[str, NodeOutcome] = {}
        observations, refused = [], set()
        for built in self._lineage.built:
            try:
                observations.append(self._observation(built))
            except ForbiddenError as error:
                # A token that could import a project before its metrics were read still can.
                is_optional = built.key.startswith(("metric.", "semantic_model."))
                left_out = NodeGap(kind=LEFT_OUT, message=str(error), line=None)
                nodes[built.key] = {
                    "gaps": [left_out] if is_optional else [],
                    "refused": None if is_optional else str(error),
                    "is_changed": False,
                    "recorded": Recorded(),
                }
                refused.add(built.output.dataset)
            else:
                gaps = [
                    NodeGap(kind=x.kind, message=x.message, line=x.line) for x in built.output.gaps
                ]
                notes = observations[-1].notes
                gaps += (NodeGap(kind=LEFT_OUT, message=f"{x}.", line=None) for x in notes)
                nodes[built.key] = {
                    "gaps": gaps,
                    "refused": None,
                    "is_changed": bool(observations[-1].report.outputs),
                    "recorded": Recorded([observations[-1].process.name]),
                }
        if observations or (not refused and self._may_modify_all()):
            observations.append(self._sources())
        reported = {observation.process.name for observation in observations}
        ended, retired = self._retire(reported, refused) if observations else ([], set())
        own, models = self._lineage.sources.process.name, len(self._lineage.built)
        writing.write([*observations, *ended], own, self._context, models)
        return {
            "project": self._project.name,
            "namespace": self._lineage.namespace,
            "nodes": nodes,
            "retired": sorted(map(names.full_name, retired)),
            "recorded": Recorded.of((), self._lineage.tables),
            "tests_left_out": [],
        }

    def _may_modify_all(self) -> bool:
        """Otherwise a project with no models would let anyone replace what is known of another."""
        own = (x.receipt for x in self._earlier.values() if self._is_own(x.receipt))
        return self._context.may_modify([x.output for x in own if x.output])

    def _processes(self, built: Built) -> Iterator[Process]:
        """Candidates for the model's process. dbt-ol's job comes first, to avoid a duplicate."""
        own = built.observation.process
        ran = (x for x in self._jobs[built.output.dataset] if x.name in built.job_names)
        jobs = (*self._succession.process_of(built), *ran)
        for process in (*(own if x == own.name else Process(x, own.traits) for x in jobs), own):
            earlier = self._earlier.get(process.name)
            if earlier is None or self._is_own(earlier.receipt):
                yield process
        # The same project, built in another warehouse, has the plain name.
        name = f"{own.name.name} in {self._lineage.namespace}"
        yield replace(own, name=replace(own.name, name=name))

    def _observation(self, built: Built) -> Observation:
        *likelier, last = (
            self._with_receipt(replace(built.observation, process=process), built)
            for process in self._processes(built)
        )
        for observation in likelier:
            with suppress(ForbiddenError):
                return self._vetted(observation)
        return self._vetted(last)

    def _vetted(self, observation: Observation) -> Observation:
        """Leaves out lineage that has not changed, as recording it would count as a write."""
        vetted = self._context.vet(observation)
        earlier = self._earlier.get(observation.process.name)
        receipt = msgspec.convert(observation.process.traits[RECEIPT], Receipt)
        if vetted.notes:
            # Something was left out for lack of a grant, which the next import may have.
            unfinished = msgspec.to_builtins(replace(receipt, digest="", basis=None))
            traits = vetted.process.traits | {RECEIPT: unfinished}
            return replace(vetted, process=replace(vetted.process, traits=traits))
        if earlier and earlier.holds and earlier.receipt.digest == receipt.digest:
            return replace(vetted, report=Report(Origin.DBT), sql=None)
        return vetted

    def _with_receipt(self, observation: Observation, built: Built | None) -> Observation:
        """Adds the receipt, and removes the traits that only the last receipt lists."""
        process = observation.process
        described = [(trait.dataset, trait.key) for trait in observation.traits]
        digest = report_digest(replace(observation, traits=()))
        earlier = self._earlier.get(process.name)
        receipt = self._succession.receipt(built, described, digest, earlier and earlier.receipt)
        omitted = sorted(set(earlier.receipt.described if earlier else ()) - set(receipt.described))
        withdrawn = (Trait(name, key, None) for name, key in omitted if key in WITHDRAWN_TRAITS)
        return replace(
            observation,
            process=replace(
                process, traits=process.traits | {RECEIPT: msgspec.to_builtins(receipt)}
            ),
            traits=(*withdrawn, *observation.traits),
        )

    def _sources(self) -> Observation:
        """Describes the sources. Drops an alias from dbt-ol's spelling if that is another table."""
        sources = self._context.vet(self._with_receipt(self._lineage.sources, None))
        moves = self._succession.moves
        shown = (Trait(new, TraitKey.NAME, msgspec.json.encode(new)) for new, _ in moves)
        taken = written_outside_dbt([other for _, other in sources.aliases])
        for pair in (pair for pair in sources.aliases if pair[1] in taken):
            ends = [row.pk for row in stored_rows(pair).values()]
            if Alias.objects.filter(first__in=ends, second__in=ends, removed=False).exists():
                self._context.set_alias(*ends, removed=True)
        aliases = (*(x for x in sources.aliases if x[1] not in taken), *moves)
        return replace(sources, aliases=aliases, traits=(*sources.traits, *shown))

    def _retire(
        self, reported: set[ProcessName], refused: set[DatasetName]
    ) -> tuple[list[Observation], set[DatasetName]]:
        """Ends the lineage that only the last import had. Also returns the retired outputs."""
        gone = {
            name: self._left_behind(earlier.receipt)
            for name, earlier in self._earlier.items()
            if self._is_own(earlier.receipt)
            and earlier.receipt.output not in refused
            and not self._succession.spares(earlier.receipt.key)
        }
        dropped = self._unclaimed({dataset for left in gone.values() for dataset in left})
        observations, retired = [], set()
        for name, left in gone.items():
            if left or name not in reported:
                with suppress(ForbiddenError):
                    ending = self._ending(name, left, dropped, ends_lineage=name not in reported)
                    observations.append(self._context.vet(ending))
                    receipt = self._earlier[name].receipt
                    if receipt.output and receipt.namespace == self._lineage.namespace:
                        retired |= left
        return observations, retired

    def _ending(
        self,
        name: ProcessName,
        left: set[DatasetName],
        dropped: set[DatasetName],
        *,
        ends_lineage: bool,
    ) -> Observation:
        traits: dict[str, object] = {RECEIPT: None} if ends_lineage else {}
        if not left and not self._earlier[name].has_runs:
            # Another process has taken over, so this one leaves the list of workflows.
            traits |= {"type": ProcessType.DEFINITION, "parent": None}
        drops = tuple(Change(ChangeKind.DROP, x) for x in sorted(left & dropped))
        report = Report(Origin.DBT, changes=drops, whole_file=ends_lineage)
        return Observation(self._lineage.sources.moment, Process(name, traits), report)

    def _left_behind(self, receipt: Receipt) -> set[DatasetName]:
        """The datasets that left the project. Of its sources, only placeholders count."""
        described = {name for name, _ in receipt.described}
        placeholders = {
            x for x in described if x.namespace == names.DEFAULT or is_stand_in(x.namespace)
        }
        named = {receipt.output} if receipt.output else placeholders
        return {name for name in named if _identity(name) not in self._kept}

    def _unclaimed(self, datasets: set[DatasetName]) -> set[DatasetName]:
        """The datasets that no other project names, and that nothing else is known to write."""
        others = (x.receipt for x in self._earlier.values() if not self._is_own(x.receipt))
        named = {name for receipt in others for name, _ in receipt.described}
        return datasets - named - written_outside_dbt(datasets)
