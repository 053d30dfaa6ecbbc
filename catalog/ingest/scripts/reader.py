"""Reads scripts as one caller, in a process that can be killed. It writes nothing."""

import dataclasses
from collections.abc import Collection, Iterable
from functools import partial

import msgspec
from django.conf import settings
from msgspec.structs import replace

from catalog.access import Access, ForbiddenError
from catalog.facts import (
    DatasetName,
    Gap,
    Observation,
    Origin,
    Output,
    OverLimitError,
    Process,
    ProcessName,
    ProcessType,
    Report,
    Run,
    RunState,
    TraitKey,
)
from catalog.ingest.permissions import LEFT_OUT, Permissions
from catalog.ingest.scripts.facets import Facet
from catalog.ingest.scripts.log_templates import LogTemplates, Model
from catalog.ingest.scripts.needs import watermark
from catalog.ingest.scripts.options import Options, Pins
from catalog.ingest.scripts.reading import Reading as Reading
from catalog.ingest.scripts.reading import run_key, standing_changes
from catalog.ingest.scripts.routines import Calls, StoredRoutines
from catalog.ingest.scripts.schemas import SchemaHistory
from catalog.ingest.scripts.script_catalog import ScriptCatalog
from catalog.ingest.scripts.script_names import ScriptNames
from catalog.ingest.scripts.unread_statements import keep_unread_outputs
from catalog.models import Process as StoredProcess
from catalog.models import Script
from catalog.names.resolver import Resolver
from catalog.readers.dbt.working_tables import with_permanent_working_tables, without_working_tables
from catalog.readers.names import DEFAULT
from catalog.readers.scripts import observations
from catalog.readers.scripts.as_found import as_found, with_destination
from catalog.readers.scripts.effects import Effects
from catalog.readers.scripts.scanned import as_found_in_database
from catalog.readers.scripts.short_names import tables_named
from catalog.readers.scripts.table_names import implied_schema, name_in
from catalog.readers.scripts.teardown import without_clean_up, without_teardown
from catalog.readers.sql import Limits, ScriptLineage
from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.model import CreateContainer, GapKind, Schemas
from catalog.readers.unknowns import readable
from catalog.runtime.sql_reader import isolated
from catalog.runtime.sql_reader.remembered import Remembered

#: Fewer tables than this are as quickly looked up one by one.
MIN_EXPECTED = 4
FOREIGN = Gap("forbidden", "Its SQL also writes a table that the sender may not modify.")


def analysed(
    sql: str,
    options: Options,
    schemas: Schemas | None = None,
    definitions: Definitions | None = None,
    *,
    checks: bool = False,
    answers: Remembered | None = None,
) -> ScriptLineage:
    schema = options.default_schema or implied_schema(sql, options.default_catalog, options.dialect)
    lineage = isolated.analyze(
        sql,
        dialect=options.dialect,
        default_catalog=options.default_catalog,
        default_schema=schema,
        schemas=schemas,
        checks=checks,
        answers=isolated.remembered if options.is_logged else answers,
        definitions=definitions or (options.found.definitions if options.found else None),
        limits=Limits(
            settings.MAX_STATEMENT_BYTES,
            settings.MAX_STATEMENT_DEPTH,
            settings.MAX_STATEMENT_SECONDS,
        ),
    )
    if options.found:
        found = replace(options.found, sql=sql)
        lineage = as_found(lineage, found, (options.default_catalog, schema))
        statements = without_teardown(lineage.statements)
        statements = without_clean_up(statements) if options.may_not_run else statements
        return dataclasses.replace(lineage, statements=tuple(statements))
    if options.destination:
        return with_destination(lineage, options.destination, (options.default_catalog, schema))
    return lineage


def refuse_if_over_limits(lineage: ScriptLineage) -> None:
    """Raises only if no statement is within the limits. Otherwise the long ones are gaps."""
    refusals = [gap for gap in lineage.gaps if gap.kind is GapKind.LIMIT]
    if refusals and len(refusals) >= len(lineage.statements):
        raise OverLimitError(refusals[0].message)


def _pins(script: Script) -> Pins:
    return msgspec.json.decode(script.pins, type=Pins)


class ScriptReader:
    """Caches what it reads of the catalog, so make one for each batch."""

    def __init__(
        self,
        access: Access,
        importing: Collection[ProcessName] = (),
        answers: Remembered | None = None,
    ) -> None:
        """`importing` are the processes of all the files in the import, `answers` their drafts."""
        self._importing, self._answers = importing, answers
        self._access, self._read_at = access, watermark()
        self._resolver, self._schemas = Resolver(access), SchemaHistory()
        self._permissions = Permissions(access)
        self._routines = StoredRoutines(access)
        self._templates = LogTemplates()

    def after(self, recorded: Collection[Reading]) -> "ScriptReader":
        """The reader for what follows these. It is this one, if what it caches still holds."""
        if self._read_at != watermark() or any(x.routines for x in recorded):
            return ScriptReader(self._access, self._importing, self._answers)
        self._templates.forget(standing_changes(recorded).keys())
        return self

    def expect(self, files: Iterable[tuple[ScriptLineage, Options]]) -> None:
        """Saves queries, if it is given the outlines of a batch before that is read."""
        wanted = {
            name_in(options.namespace or DEFAULT, ref, options.dialect)
            for outline, options in files
            for statement in outline.statements
            for ref in tables_named(statement)
        }
        if len(wanted) >= MIN_EXPECTED:
            entries = self._resolver.entries
            entries.load(wanted)
            entries.load_longer(wanted)
            found = [entry for name in wanted for entry in entries.named(name)]
            self._resolver.load_provenance(found)
            self._schemas.load(entry.dataset for entry in found)

    def script(self, script: Script) -> Reading:
        options = msgspec.json.decode(script.options, type=Options)
        if options.is_logged:
            return self._templates.row(script, options, self._read)
        return self._read(script, options, script.text).reading

    def _read(self, script: Script, options: Options, text: str) -> Model:
        named = ScriptNames(self._resolver, options, _pins(script), imported_with=self._importing)
        known = ScriptCatalog(named, self._schemas, script.moment)
        own = options.found.definitions if options.found else known.pins.definitions
        calls = Calls(self._routines, text, known.steady, options, own or Definitions())
        lineage = known.read(
            partial(analysed, text, options, definitions=calls.definitions, answers=self._answers)
        )
        refuse_if_over_limits(lineage)
        effects = Effects(lineage.statements, known)
        effects.touched = [x for x in effects.touched if x.statement.line > options.preamble_lines]
        if options.view:
            effects.name_view(options.view)
        else:
            keep_unread_outputs(effects, options, known.steady, self._access)
        effects.add_gaps(options.found.gaps if options.found else options.gaps)
        effects.unread += known.gaps
        if scanned := options.scanned:
            as_found_in_database(effects, options.view, scanned.reads, scanned.language)
        known.declared(name for name, x in effects.traits.items() if TraitKey.SCHEMA in x)
        masked = partial(observations.masked, literals=observations.ALL_LITERALS)
        found = observations.of_script(
            effects,
            script.moment,
            None if options.view else self._process(options, effects),
            _run(script, options),
            readable(text),
            masked if options.is_logged else lambda output: output,
        )
        containers = {known.place(x): isinstance(x, CreateContainer) for x in effects.containers}
        for place in containers:
            if not self._access.may_create(place.example):
                raise ForbiddenError(
                    f"Creating or dropping {place.schema or place.catalog} needs MODIFY on it."
                )
        vetted = list(map(self._permissions.vet, found))
        left_out = dict.fromkeys(note for x in vetted for note in x.notes)
        reading = Reading(
            script,
            self._read_at,
            options,
            vetted,
            effects.touched,
            containers,
            known.needs | calls.needs(lineage),
            known.pins,
            [*effects.gaps, *(Gap(LEFT_OUT, f"{note}.") for note in left_out)],
            set(effects.created),
            self._routines.defined(script, options, lineage.definitions.routines),
        )
        return Model(reading, known.steady)

    @staticmethod
    def _process(options: Options, effects: Effects) -> Process | None:
        name = options.process
        assert name is not None
        traits = {"type": ProcessType.QUERY, "integration": "SQL"}
        if options.scanned and options.scanned.routine:
            return Process(name, traits | options.scanned.routine)
        jobs: tuple[ProcessName, ...] = ()
        if found := options.found:
            traits = {"type": found.type, "integration": found.integration}
            jobs = (ProcessName(name.workspace, found.job),) if found.job else ()
        own = {"workspace__name": name.workspace, "name": name.name}
        # A file that no longer does anything must still end its earlier lineage.
        if observations.has_own_work(effects) or StoredProcess.objects.filter(**own).exists():
            return Process(name, traits, jobs)
        return None

    def facet(self, script: Script, facet: Facet | None) -> Reading:
        """Reads a run's SQL. `facet` is None if the SQL can add nothing to the run's events."""
        if facet is None:
            return Reading(script, self._read_at, pins=Pins(by_ending=_pins(script).by_ending))
        options = msgspec.json.decode(script.options, type=Options)
        options = replace(options, dialect=facet.dialect(options.dialect))
        named = ScriptNames(
            self._resolver,
            options,
            _pins(script),
            reported=facet.reported,
            only_reported=facet.is_spark,
        )
        known = ScriptCatalog(named, self._schemas, facet.moment)
        lineage = known.read(partial(analysed, with_permanent_working_tables(facet.sql), options))
        effects = Effects(lineage.statements, known)
        found = observations.for_run(effects, facet.outputs, is_borrowed=facet.is_borrowed)
        found = map(without_working_tables, found)
        outputs = tuple(x for x in facet.with_rough(found) if x.dataset not in facet.explained)

        def observed(outputs: tuple[Output[DatasetName], ...]) -> list[Observation]:
            report = Report(Origin.EVENT, outputs=outputs)
            observation = Observation(facet.moment, Process(facet.process), report, facet.run)
            return [self._permissions.vet(observation)] if outputs else []

        try:
            vetted = observed(outputs)
        except ForbiddenError:
            vetted = observed(tuple(Output(name, gaps=(FOREIGN,)) for name in facet.outputs))
        reading = Reading(
            script, self._read_at, options, vetted, needs=known.needs, pins=known.pins
        )
        if set(facet.reported.values()) <= set(facet.outputs):
            reading.of_run = facet.process, effects.touched
        return reading


def _run(script: Script, options: Options) -> Run | None:
    if options.part:
        file, shared = options.part
        key, parent = run_key(script.key), run_key(shared)
        return Run(key, RunState.SUCCEEDED, parent, shares_parent=True, action=file)
    return Run(run_key(script.key), RunState.SUCCEEDED) if options.is_logged else None
