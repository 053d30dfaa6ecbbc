"""What would still use a dataset after the change: files, and definitions of any origin."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from catalog.facts import Origin
from catalog.graph.shapes import Direction
from catalog.questions.preflight import definitions
from catalog.questions.preflight.definitions import Definition, Sql
from catalog.questions.preflight.proposal import Proposal, words
from catalog.questions.preflight.reading import Step
from catalog.readers.sql.definitions import naturally

ROUTINE = r"\b(?:function|procedure|proc|trigger)\s+(?:if\s+exists\s+)?(?:\S+\.)?\W?{}\b"
TRIGGERED = re.compile(
    r"\bexecute\s+(?:function|procedure)\s+(?:[^\s(]+\.)?\W?(\w+)", re.IGNORECASE
)
ASSERTS = re.compile(r"\s*assert\b", re.IGNORECASE)


class Consumers:
    """Make it once the proposal is whole, as it remembers its answers."""

    def __init__(self, proposal: Proposal) -> None:
        self.proposal, self._tables = proposal, proposal.tables
        self.readers, self.files = cache(self._readers), cache(self._files)
        self._is_redefined = cache(self._routine_is_redefined)
        self._proposed_readers: dict[int, list[Definition]] = defaultdict(list)
        self.proposed_writers: dict[int | None, list[Definition]] = defaultdict(list)
        for definition in proposal.definitions:
            self.proposed_writers[definition.target].append(definition)
            for source in definition.feeds:
                self._proposed_readers[source].append(definition)
        self._proposed_files: dict[int, list[Sql]] = defaultdict(list)
        for sql, proposed in proposal.scripts.items():
            for dataset in () if sql.definition else proposed.reading.by_dataset:
                self._proposed_files[dataset].append(sql)

    def prepare(self, datasets: Collection[int], *, with_files: bool = True) -> None:
        """Loads what a whole level of a walk needs, at once."""
        lineage = self._tables.lineage
        links = lineage.links([x for x in datasets if x > 0], Direction.DOWNSTREAM)
        statements = {link.statement for link in links}
        lineage.claims(statements)
        lineage.marks(statements)
        if with_files:
            self._tables.load_names({*datasets, *(x.target for x in links if x.target)})
            self.proposal.rule_out_sql(x for pk in datasets for x in self.readers(pk))
            self.proposal.files.search(y for x in datasets for y in self._tables.labels(x))

    def _holds(self, recorded: Definition) -> bool:
        proposal = self.proposal
        return not (
            recorded.statement in proposal.ended
            or recorded.process in proposal.checked_processes
            or recorded.target in proposal.checked_datasets
        )

    def _readers(self, dataset: int) -> list[Definition]:
        lineage = self._tables.lineage
        links = lineage.links([dataset], Direction.DOWNSTREAM) if dataset > 0 else []
        held = filter(self._holds, definitions.recorded(lineage, links))
        return [
            consumer
            for consumer in (*self._proposed_readers[dataset], *held)
            if dataset in consumer.feeds and consumer.target not in self.proposal.gone
        ]

    def writers(self, dataset: int) -> list[Definition]:
        """The recorded ones that stay."""
        return list(filter(self._holds, self.proposal.all_writers(dataset)))

    def has_proposed_reader(self, dataset: int) -> bool:
        return any(x.target for x in self._proposed_readers[dataset])

    def _files(self, dataset: int) -> list[Sql]:
        """The proposed files that touch it, and the others that hold its name."""
        files, replaced = self.proposal.files, self.proposal.replaced
        versions = files.naming(self._tables.labels(dataset))
        # A trigger's function need not name the table.
        if functions := {y for x in versions for y in TRIGGERED.findall(files.sql(x).text)}:
            versions += (x for x in files.naming(functions) if x not in versions)
        recorded = (files.sql(x) for x in versions if x.script not in replaced)
        return [*self._proposed_files[dataset], *recorded]

    def definition_of(self, sql: Sql, target: int | None) -> Definition:
        """The consumer that a statement belongs to."""
        if sql.definition:
            return sql.definition
        proposed = (x for x in self.proposed_writers[target] if x.script is sql)
        writers = self.proposal.all_writers(target) if target else []
        own = (x for x in writers if x.process in sql.processes and self._holds(x))
        file = sql.file if sql.is_proposed else None
        other = Definition(target, {}, Origin.SQL, process=sql.process, file=file)
        return next(proposed, None) or next(own, other)

    def counts(self, sql: Sql, step: Step, dataset: int) -> bool:
        """Whether the statement would run, or still stand, once the dataset has changed."""
        proposal = self.proposal
        others = [x for x in step.targets if x != dataset]
        if others and proposal.checked_datasets.issuperset(others):
            return False
        # What made or once filled a table goes with it, but a job would run again.
        if others and proposal.gone.keys() >= set(others) and (step.made or sql.runs_once):
            return False
        if sql.definition:
            return True
        if step.statement.routine:
            return not (sql.runs_once and self._is_redefined(sql, step.statement.routine))
        if sql.is_proposed:
            return self._proposed_counts(sql, step, dataset)
        if not step.lasts and self._has_run(sql, step, dataset):
            return False
        return not step.targets or any(self._still_writes(sql, step, x) for x in step.targets)

    def _proposed_counts(self, sql: Sql, step: Step, dataset: int) -> bool:
        proposal = self.proposal
        if step.is_view:
            makers = [proposal.last_made[x] for x in step.made if x in proposal.last_made]
            return any(
                maker == (sql, step.index) or (maker[0] is not sql and not sql.runs_once)
                for maker in makers
            )
        if dataset not in proposal.last_changed:
            return True
        changer, index = proposal.last_changed[dataset]
        if changer is sql:
            return step.index > index
        is_earlier = proposal.scripts[sql].turn < proposal.scripts[changer].turn
        return not (is_earlier and (sql.runs_once or not (step.flows or step.targets)))

    def _has_run(self, sql: Sql, step: Step, dataset: int) -> bool:
        """A migration is past, and a database changes its own indexes along with a table."""
        proposal = self.proposal
        if sql.runs_once:
            return proposal.reruns_from is None or naturally(sql.file or "") < proposal.reruns_from
        statement = step.statement
        is_idle = statement.kind in ("other", "alter") and not (statement.reads or step.targets)
        is_ddl = statement.kind == "other" or not statement.changes
        is_index = is_idle and is_ddl and not ASSERTS.match(statement.text)
        return is_index and dataset in proposal.last_changed

    def _still_writes(self, sql: Sql, step: Step, target: int) -> bool:
        own = [x for x in self.proposal.all_writers(target) if x.process in sql.processes]
        if not own:
            return not step.is_view
        held = list(filter(self._holds, own))
        if step.is_view and sql.runs_once:
            # Each migration that makes the view anew has the same process.
            text = " ".join(words(step.statement.text))
            return any(not x.sql or text in " ".join(words(x.sql)) for x in held)
        return bool(held)

    @cached_property
    def _proposed_texts(self) -> list[Sql]:
        return [x for x in self.proposal.scripts if not x.definition]

    def _routine_is_redefined(self, sql: Sql, routine: str) -> bool:
        """By a later migration, or by the change."""
        files, label = self.proposal.files, routine.rpartition(".")[2]
        versions = (x for x in files.naming([label]) if x.script not in self.proposal.replaced)
        others = (*self._proposed_texts, *filter(lambda x: x.runs_once, map(files.sql, versions)))
        own, defines = naturally(sql.file or ""), re.compile(ROUTINE.format(re.escape(label)), re.I)
        later = (x for x in others if not x.runs_once or naturally(x.file or "") > own)
        return any(defines.search(x.text) for x in later)
