"""Checks that the sender of an observation has the privileges to record it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, DatasetName, Gap, Observation, Output, Trait, TraitKey
from catalog.ingest.alias_audience import shows_to_others
from catalog.ingest.alias_rules.leaders import Rules
from catalog.ingest.generated_jobs import folded
from catalog.ingest.job_owners import JobOwners
from catalog.ingest.reports import mentioned_names, written_names
from catalog.names.rows import Row, stored_rows
from catalog.readers.names import default_kind, full_name, is_placeholder, is_reference, place

UNLINKED = Gap(
    "alias_refused",
    "The event gave a dataset another name, which its sender may not modify, or which would show "
    "it to others. They stay apart.",
)
LEFT_OUT = "no_grant"
UNKNOWN_INPUT = Gap(
    LEFT_OUT,
    "An input was left out. It was new to Headwater, and its sender has no grant where it lies.",
)


class Permissions:
    """Caches its answers, so make one for each batch."""

    def __init__(self, access: Access) -> None:
        self._access, self._rules = access, Rules()
        self._datasets: dict[DatasetName, bool] = {}
        self._joins: dict[tuple[DatasetName, DatasetName], bool] = {}
        self._schemas: dict[tuple[object, str, str, str], bool] = {}
        self._rows: dict[DatasetName, Row | None] = {}
        self._jobs = JobOwners(access)

    def look_up(self, observations: Sequence[Observation]) -> None:
        """Saves queries, if it is called before a batch is vetted."""
        if self._access.may_modify_everything:
            return
        self._jobs.look_up(observations)
        # Vetting blames the one with a bad name.
        with suppress(BadInputError):
            self.modifiable({name for x in observations for name in mentioned_names(x)})

    def vet_event(self, event: Observation) -> Observation:
        """`vet`, under its job's lasting name unless the process of that name is another's."""
        if (renamed := folded(event)) is not event:
            with suppress(ForbiddenError):
                return self.vet(renamed)
        return self.vet(event)

    def vet(self, observation: Observation, exempt: Collection[DatasetName] = ()) -> Observation:
        """Refuses it if the sender may not modify an output that is not `exempt`.

        It is also refused if the job is another's. Aliases, traits, parents and new inputs that
        the sender may not state are left out.
        """
        if observation.sql and self._access.user:
            observation = replace(observation, sender=self._access.sender)
        if self._access.may_modify_everything:
            return observation
        self._access.require_some_modify()
        report = observation.report
        written = [name for name in written_names(report) if name not in exempt]
        self.modifiable([*written, *(trait.dataset for trait in observation.traits)])
        for name in written:
            if not self._may_modify(name):
                raise ForbiddenError(
                    f"Recording lineage needs MODIFY on the output {full_name(name)} "
                    f"in {name.namespace}."
                )
        process = observation.process
        if not self._jobs.may_speak_for(process, exempt):
            raise ForbiddenError(
                f"Recording the job {process.name.name} needs MODIFY on its workspace, "
                "or on every dataset that it writes, itself or through its tasks."
            )
        aliases = tuple(pair for pair in observation.aliases if self._may_join(*pair))
        if len(aliases) < len(observation.aliases):
            outputs = tuple(replace(x, gaps=(*x.gaps, UNLINKED)) for x in report.outputs)
            report = replace(report, outputs=outputs)
        traits = tuple(filter(self._may_state, observation.traits))
        notes = observation.notes + tuple(
            f"The assertions on {full_name(x.dataset)} were left out, as they need MODIFY on it"
            for x in observation.traits
            if x.key is TraitKey.ASSERTIONS and not self._may_state(x)
        )
        signed = self._jobs.signed(process)
        vetted = replace(
            observation, process=signed, report=report, traits=traits, aliases=aliases, notes=notes
        )
        return self._without_unknown_inputs(self._jobs.without_foreign_parents(vetted))

    def modifiable(self, wanted: Collection[DatasetName]) -> set[DatasetName]:
        """The datasets that the sender may modify or, if they are new, create."""
        if self._access.may_modify_everything:
            return set(wanted)
        if unknown := {name for name in wanted if name not in self._datasets}:
            self._look_up(unknown)
            rows = {name: row for name in unknown if (row := self._rows[name])}
            granted = self._access.modifiable({row.dataset for row in rows.values()})
            for name in unknown:
                if row := rows.get(name):
                    # Whoever could write to a name still can after a rule joins it to another.
                    is_own = row.has_leader and self._may_create(name)
                    self._datasets[name] = row.dataset in granted or is_own
                else:
                    self._datasets[name] = self._may_create(name) or self._may_modify_leader(name)
        return {name for name in wanted if self._datasets[name]}

    def _may_modify(self, name: DatasetName) -> bool:
        return bool(self.modifiable([name]))

    def _may_join(self, first: DatasetName, second: DatasetName) -> bool:
        if (first, second) not in self._joins:
            is_own = self._may_modify(first) and self._may_modify(second)
            self._joins[first, second] = is_own and not shows_to_others(self._access, first, second)
        return self._joins[first, second]

    def _may_create(self, name: DatasetName) -> bool:
        return self._in_place(self._access.may_create, name)

    def _in_place(self, may: Callable[[DatasetName], bool], name: DatasetName) -> bool:
        catalog, schema, _ = place(name, default_kind(name))
        key = may, name.namespace, catalog, schema
        if key not in self._schemas:
            self._schemas[key] = may(name)
        return self._schemas[key]

    def _may_modify_leader(self, name: DatasetName) -> bool:
        leader = self._rules.leader(name)
        if isinstance(leader, DatasetName):
            return self._may_modify(leader)
        return leader is not None and bool(self._access.modifiable([leader]))

    def _may_state(self, trait: Trait) -> bool:
        """A volume absorbs every path under its location, so that needs MODIFY on the source."""
        if trait.key is TraitKey.LOCATION and trait.value:
            folder = msgspec.json.decode(trait.value, type=DatasetName)
            if not self._access.may_modify_source(folder.namespace):
                return False
        # A withdrawal only takes back the sender's own mention.
        return trait.key is TraitKey.WITHDRAWN or self._may_modify(trait.dataset)

    def _without_unknown_inputs(self, observation: Observation) -> Observation:
        """Naming an input makes it, so a new one needs a grant on its place. Any grant will do."""
        report = observation.report
        read = {*report.inputs, *(feed.source for x in report.outputs for feed in x.feeds)}
        self._look_up(read)
        left_out = {name for name in read if not self._may_name(name)}
        if not left_out:
            return observation

        def rest(output: Output[DatasetName]) -> Output[DatasetName]:
            feeds = tuple(feed for feed in output.feeds if feed.source not in left_out)
            is_shared = not (report.exact or output.exact or left_out.isdisjoint(report.inputs))
            if feeds == output.feeds and not is_shared:
                return output
            return replace(output, feeds=feeds, gaps=(*output.gaps, UNKNOWN_INPUT))

        inputs = tuple(name for name in report.inputs if name not in left_out)
        report = replace(report, inputs=inputs, outputs=tuple(map(rest, report.outputs)))
        notes = (
            f"The input {full_name(x)} in {x.namespace} was left out. Adding it needs BROWSE there"
            for x in sorted(left_out)
        )
        return replace(observation, report=report, notes=(*observation.notes, *notes))

    def _look_up(self, wanted: Collection[DatasetName]) -> None:
        if unknown := {name for name in wanted if name not in self._rows}:
            self._rows |= dict.fromkeys(unknown) | stored_rows(unknown)

    def _may_name(self, name: DatasetName) -> bool:
        self._look_up([name])
        # These only stand in for a dataset, in a source that is kept for the purpose.
        if self._rows[name] or is_reference(name.namespace) or is_placeholder(name.namespace):
            return True
        if self._in_place(self._access.may_add_input, name):
            return True
        leader = self._rules.leader(name)
        return self._may_name(leader) if isinstance(leader, DatasetName) else leader is not None
