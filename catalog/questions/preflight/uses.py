"""How consumers use a dataset or a column: by name, which breaks, or only through `*`."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from catalog.facts import Column, Flow, FlowType, Gap, Origin
from catalog.questions.preflight import mentions, pipeline_uses
from catalog.questions.preflight.consumers import Consumers
from catalog.questions.preflight.definitions import Definition, Sql
from catalog.questions.preflight.reading import Reading, Schemas, Step, line_of_word
from catalog.questions.preflight.rebuild import Rebuild
from catalog.questions.preflight.tables import Columns, lowered


class Use(NamedTuple):
    #: The consumer's column, if the use feeds one.
    target: str | None
    #: None where the column is named and reaches nothing, as in an unused CTE.
    flow: Flow | None
    line: int | None
    is_named: bool = True
    #: A `*` gives the consumer a column of this name, which is lost together with the source's.
    is_inherited: bool = False
    is_writer: bool = False
    #: It is taken through `*`, by a view that the database will not let it be dropped from.
    is_bound: bool = False
    #: The SQL in which it was found, and whether that reads only what the caller may see.
    sql: Sql | None = None
    is_open: bool = True


#: None if it is not known which columns the consumer uses.
Found = Iterator[tuple[Definition, list[Use] | None]]


class Uses:
    """Caches what it reads, so make one for each question."""

    def __init__(self, consumers: Consumers, rebuild: Rebuild) -> None:
        self.consumers, self._proposal = consumers, consumers.proposal
        self._tables, self._after = consumers.proposal.tables, rebuild.columns
        self._readings: dict[tuple[Sql, object], Reading] = {}
        self._restored = self._with_lost_columns()
        #: SQL that holds the name of something lost, in a statement that was not understood.
        self.doubts: dict[tuple[Sql, int, str | None], Gap] = {}

    def _with_lost_columns(self) -> dict[int, Columns | None]:
        """Against these, the reader resolves a name that is about to mean nothing."""
        restored = {}
        for dataset, columns in self._tables.proposed.items():
            had, kept = self._tables.recorded_columns(dataset), set(lowered(columns))
            lost = [x for x in had or () if x.name.lower() not in kept]
            is_narrowed = had and kept <= set(lowered(had))
            restored[dataset] = had if is_narrowed or not columns else (*columns, *lost)
        return restored

    def _read(self, sql: Sql, dataset: int, column: str | None) -> Reading:
        known, key = self._restored.get(dataset, self._tables.recorded_columns(dataset)), None
        schemas: Schemas = self._restored
        if column and column.lower() not in lowered(known):
            # With no schema, a `*` still has the columns that lineage names.
            seen = known or self._tables.seen_columns(dataset)
            more = () if column.lower() in lowered(seen) else (Column(column),)
            schemas, key = ChainMap({dataset: (*seen, *more)}, self._restored), (dataset, more)
        if (sql, key) not in self._readings:
            self._readings[sql, key] = self._proposal.reader.read(sql, schemas)
        return self._readings[sql, key]

    def of_changed(self, dataset: int, column: str | None) -> Found:
        """The consumers of something that stays, and gets other values."""
        for consumer in self.consumers.readers(dataset):
            flows = consumer.feeds[dataset]
            if column is None:
                yield consumer, [_whole(flows)]
            elif flows:
                yield consumer, _named(_from(column, flows))
            elif (steps := self._steps_of(consumer, dataset, column)) is None:
                yield consumer, None
            else:
                found = (
                    y for x in steps for y in x.flows.get(dataset, {}).get(consumer.target, ())
                )
                yield consumer, _named(_from(column, found))

    def of_lost(self, dataset: int, column: str | None) -> Found:
        consumers, read = self.consumers, set[tuple[int | None, object]]()
        for sql in consumers.files(dataset):
            if mentions.may_use(sql.text, column):
                reading = self._read(sql, dataset, column)
                steps = reading.by_dataset.get(dataset, [])
                yield from self._in_steps(reading, steps, dataset, column)
                targets = {y for x in steps for y in x.targets or [0]}
                read |= {(x or None, process) for x in targets for process in sql.processes}
        readers = {x.statement or x: x for x in consumers.readers(dataset)}
        writers = {x.statement: x for x in consumers.writers(dataset)}
        for consumer in (writers | readers).values():
            is_file = consumer.script and not consumer.script.definition
            if not (is_file or (consumer.origin is Origin.SQL and consumer.key in read)):
                yield from self._of_definition(consumer, dataset, column)

    def _steps_of(
        self, consumer: Definition, dataset: int, column: str | None
    ) -> list[Step] | None:
        """None if it has no SQL that is seen to touch the dataset."""
        if not (sql := self._proposal.sql_of(consumer)):
            return None
        labels = self._tables.labels(dataset)
        is_used = mentions.may_use(sql.text, column) or _from(
            column or "", consumer.feeds.get(dataset, ())
        )
        if not is_used and any(line_of_word(x, sql.text) for x in labels):
            return []
        reading = self._read(sql, dataset, column)
        return list(reading.own_steps(reading.by_dataset.get(dataset, ()))) or None

    def _of_definition(self, consumer: Definition, dataset: int, column: str | None) -> Found:
        flows = consumer.feeds.get(dataset, ())
        stated = _from(column, flows) if column else []
        steps, sql = self._steps_of(consumer, dataset, column), self._proposal.sql_of(consumer)
        if steps and sql:
            reading = self._read(sql, dataset, column)
            uses = [y for _, x in self._in_steps(reading, steps, dataset, column) for y in x or ()]
            # A producer may report more flows than its SQL shows.
            fed = {None, *(use.target and use.target.lower() for use in uses)} if uses else set()
            more = (x for x in stated if (x.target_column and x.target_column.lower()) not in fed)
            is_reported = consumer.origin is Origin.EVENT
            yield consumer, [*_with_lines(uses, stated, sql), *_named(more if is_reported else ())]
            return
        if consumer.target == dataset and steps is None and not self._makes(consumer, dataset):
            yield consumer, _written(consumer, column)
        if dataset not in consumer.feeds:
            return
        if column is None:
            yield consumer, [_whole(flows)]
        elif flows and consumer.origin is Origin.PIPELINE:
            yield consumer, self._in_pipeline(consumer, dataset, column, stated)
        else:
            yield consumer, _named(stated) if flows or steps is not None else None

    def _makes(self, writer: Definition, dataset: int) -> bool:
        """Whether it gives the table its columns, and so needs none of them."""
        if writer.origin is Origin.PIPELINE:
            return pipeline_uses.shapes(self._tables, dataset)
        return writer.is_whole

    def _in_pipeline(
        self, consumer: Definition, source: int, column: str, stated: list[Flow]
    ) -> list[Use]:
        missed = pipeline_uses.without(self._tables.lineage, consumer.process, source, column)
        if missed is None:
            return _named(stated)
        if missed.is_named:
            return _named(stated) or [Use(None, None, missed.line)]
        is_shaped = consumer.target is not None and pipeline_uses.shapes(
            self._tables, consumer.target
        )
        return [
            Use(x.target_column, x, x.line, not _is_copy(x), is_shaped and _is_copy(x))
            for x in stated
        ]

    def _in_steps(
        self, reading: Reading, steps: Iterable[Step], dataset: int, column: str | None
    ) -> Found:
        sql, breaks = reading.sql, False
        steps = [x for x in steps if self.consumers.counts(sql, x, dataset)]
        found = self._of_column(steps, sql, dataset, column) if column else None
        for step, target, uses in found or self._of_table(steps, reading, dataset):
            is_open = sql.is_proposed or all(x > 0 for x in step.reads)
            breaks |= any(x.is_named for x in uses)
            uses = [x._replace(sql=sql, is_open=is_open) for x in uses]
            yield self.consumers.definition_of(sql, target), uses
        if not breaks and (gap := self._unread_use(reading, dataset, column)):
            self.doubts[sql, dataset, column] = gap

    def _of_table(
        self, steps: list[Step], reading: Reading, dataset: int
    ) -> Iterator[tuple[Step, int | None, list[Use]]]:
        for step in steps:
            line = reading.line_of(self._tables.label(dataset), step)
            if dataset in step.targets:
                # A script that makes the table would only make it again.
                if dataset not in reading.made:
                    yield step, dataset, [Use(None, None, line, is_writer=True)]
            elif dataset in step.reads:
                targets: list[int | None] = [*step.targets] or [None]
                yield from ((step, x, [Use(None, None, line)]) for x in targets)

    def _of_column(
        self, steps: list[Step], sql: Sql, dataset: int, column: str
    ) -> Iterator[tuple[Step, int | None, list[Use]]]:
        # Where it is named on its way into a temporary table or a variable.
        held: tuple[Step, int] | None = None
        is_passed_on = False
        for step in steps:
            line, is_written = step.named.get((dataset, column.lower()), (None, False))
            flows = {x: _from(column, y) for x, y in step.flows.get(dataset, {}).items()}
            flows = {target: found for target, found in flows.items() if found}
            if is_written and dataset not in step.made:
                yield step, dataset, [Use(column, None, line, is_writer=True)]
                flows.pop(dataset, None)
            elif line and not (flows or step.targets):
                held = held or (step, line)
            elif line and not flows and dataset not in step.made:
                yield from ((step, x, [Use(None, None, line)]) for x in step.targets)
            for target, found in flows.items():
                is_passed_on |= bool(held)
                is_named = line or held
                uses = (
                    _named(found) if is_named else self._starred(step, sql, dataset, target, found)
                )
                yield step, target, uses
        if held and not is_passed_on:
            yield held[0], None, [Use(None, None, held[1])]

    def _starred(
        self, step: Step, sql: Sql, dataset: int, target: int | None, flows: list[Flow]
    ) -> list[Use]:
        column = flows[0].source_column.lower()
        is_shaped = target is not None and target in step.shaped
        if is_shaped and target and self._tables.recorded_columns(dataset):
            left = self._after.get(target, self._tables.recorded_columns(target))
            is_shaped = column not in lowered(left)
        is_bound = step.is_view and self._is_bound(sql, step, dataset, column)
        return [
            Use(x.target_column, x, x.line, False, is_shaped and _is_copy(x), is_bound=is_bound)
            for x in flows
        ]

    def _is_bound(self, sql: Sql, view: Step, dataset: int, column: str) -> bool:
        """PostgreSQL fixes a view's `*` when it makes the view, and will not drop those columns."""
        proposal = self._proposal
        if proposal.altered.get(dataset, {}).get(column, column) is not None:
            return False
        changer, index = proposal.last_changed[dataset]
        dialect = sql.options.dialect or changer.options.dialect or self._tables.dialect([dataset])
        own, its = proposal.scripts.get(sql), proposal.scripts[changer]
        is_made_later = own is not None and (own.turn, view.index) > (its.turn, index)
        return dialect == "postgres" and not is_made_later

    def _unread_use(self, reading: Reading, dataset: int, column: str | None) -> Gap | None:
        found = mentions.doubts(reading, dataset, self._tables.labels(dataset), column)
        return next((x for y, x in found if self.consumers.counts(reading.sql, y, dataset)), None)


def _written(writer: Definition, column: str | None) -> list[Use] | None:
    """Of a writer with no SQL. It may also fill columns for which it has no flow."""
    if column is None:
        return [Use(None, None, None, is_writer=True)] if writer.origin is not Origin.SQL else []
    flows = (flow for each in writer.feeds.values() for flow in each)
    if fed := next((x for x in flows if (x.target_column or "").lower() == column.lower()), None):
        return [Use(column, None, fed.line, is_writer=True)]
    return None if writer.origin is Origin.EVENT else []


def _with_lines(uses: list[Use], stated: list[Flow], sql: Sql) -> list[Use]:
    """A recorded model's SQL is rendered, and only its flows have the lines of its file."""
    if sql.options.found or not (sql.definition and sql.definition.origin is Origin.DBT):
        return uses
    lines = {x.target_column: x.line for x in stated}
    return [x._replace(line=lines.get(x.target) or x.line) for x in uses]


def _whole(flows: Iterable[Flow]) -> Use:
    """The use of a whole dataset, at the first line that takes something from it."""
    return Use(None, None, min(filter(None, (x.line for x in flows)), default=None))


def _is_copy(flow: Flow) -> bool:
    is_namesake = (flow.target_column or "").lower() == flow.source_column.lower()
    return is_namesake and flow.type is FlowType.IDENTITY


def _from(column: str, flows: Iterable[Flow]) -> list[Flow]:
    return [flow for flow in flows if flow.source_column.lower() == column.lower()]


def _named(flows: Iterable[Flow]) -> list[Use]:
    return [Use(flow.target_column, flow, flow.line) for flow in flows]
