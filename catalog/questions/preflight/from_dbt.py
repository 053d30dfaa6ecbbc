"""Reads a proposed dbt project."""

import posixpath
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from catalog.facts import Gap, Origin, ProcessName, TraitKey
from catalog.ingest.scripts.options import Options
from catalog.models.evidence import decode_columns
from catalog.questions.preflight.definitions import Definition, Sql
from catalog.questions.preflight.proposal import Proposal, Proposed, merged_feeds, words
from catalog.questions.preflight.reading import line_of_word
from catalog.questions.preflight.rebuild import OF_COLUMNS
from catalog.questions.preflight.tables import Columns, whole
from catalog.readers.dbt import traits
from catalog.readers.dbt.hook_sql import hook_texts
from catalog.readers.dbt.lineage import NOT_COMPILED, Built, ProjectLineage
from catalog.readers.dbt.project import Project
from catalog.readers.redact import redact_sql
from catalog.readers.repo.model import FoundScript
from catalog.readers.repo.paths import is_under
from catalog.readers.unknowns import OTHERWISE
from catalog.sources.dbt.placement import Placement
from catalog.sources.dbt.proposal import WORKSPACE, proposed_lineage
from catalog.sources.dbt.receipts import earlier_imports
from catalog.sources.dbt.record import DbtRequest
from catalog.sources.repo.shapes import RepoRequest
from catalog.text.plurals import counted


def add_project(proposal: Proposal, request: DbtRequest, folder: str) -> str:
    """Returns the project's name. The paths of its files are relative to `folder`."""
    tables, manifest, catalog = proposal.tables, request.manifest, request.catalog
    access, built_last = tables.lineage.access, Project(manifest, catalog)
    # The catalog shows a model as it was last built, which may be before the change.
    if catalog and manifest.checked_out is None:
        unread = {key: x for key, x in catalog.nodes.items() if not _is_compiled(built_last, key)}
        catalog = replace(catalog, nodes=unread)
    project, workspace = Project(manifest, catalog), request.workspace or WORKSPACE
    owner = ProcessName(workspace, project.name)
    placement = Placement(project, access, owner, request.named) if manifest.checked_out else None
    lineage = proposed_lineage(project, access, request.namespace, workspace, placement)
    models = [_Model(proposal, project, x, folder) for x in lineage.built]
    for model in models:
        model.add(built_last)
    _drop_removed(proposal, project, lineage)
    for model in models:
        model.keep_dangling_refs()
        model.check()
    if uncompiled := sum(NOT_COMPILED in x.output.gaps for x in lineage.built):
        message = f"The manifest has no compiled SQL for {counted(uncompiled, 'model')}, so no"
        message += " change in them was checked. Run `dbt compile`, or use `--base`."
        proposal.note(None, [Gap(NOT_COMPILED.kind, message)])
    return project.name


class _Model:
    def __init__(self, proposal: Proposal, project: Project, built: Built, folder: str) -> None:
        self._proposal, self._project, self._built = proposal, project, built
        node = self._node = project.built.get(built.key)
        declared = (
            node or project.semantics.get(built.key) or project.manifest.exposures.get(built.key)
        )
        path = declared and declared.original_file_path
        self._file = posixpath.normpath(posixpath.join(folder, path)) if path else built.key
        self._dataset = proposal.tables.number(built.output.dataset)
        writers = proposal.writers(self._dataset)
        self._own = [x for x in writers if x.origin is Origin.DBT] or writers
        self._new: Definition | None = None

    def _sql(self, definition: Definition) -> Sql | None:
        """Each way that the model can be built, with the lines of its file."""
        if not (queries := self._project.queries(self._built.key) if self._node else []):
            return None
        lines: list[int] = []
        for query in queries:
            count = query.sql.count("\n") + 1
            own = (query.lines or range(1, count + 1))[:count]
            lines += (*own, *[own[-1]] * (count - len(own) + OTHERWISE.count("\n") - 1))
        text = OTHERWISE.join(redact_sql(x.sql) for x in queries)
        options = Options(self._project.dialect, found=FoundScript(self._file, "", tuple(lines)))
        sql = Sql(text, options, file=self._file, is_proposed=True, definition=definition)
        self._proposal.models[self._dataset] = sql
        return sql

    def add(self, built_last: Project) -> None:
        proposal, dataset, output = self._proposal, self._dataset, self._built.output
        proposal.model_settings[dataset] = self._file, " ".join(self._settings())
        if self._built.is_unchanged or self._built.is_compiled:
            if self._own:
                self._sql(self._own[0])
            return
        proposal.note(self._file, self._new_gaps())
        proposal.note_unrecorded(self._file, dataset, is_made=True)
        proposal.stated[dataset] = self._file
        proposal.tables.proposed[dataset] = _columns(self._built, built_last)
        if output.has_columns or self._node is None:
            feeds = {proposal.tables.number(feed.source): feed.flows for feed in output.feeds}
            new = Definition(dataset, feeds, Origin.DBT, True, output.sql, file=self._file)
            new.script, new.gives_schema = self._sql(new), bool(output.sql)
            proposal.define(new, self._own)
            # dbt's events report the same lineage, so that ends too.
            processes = {x.process for x in self._own}
            writers = proposal.writers(dataset)
            proposal.ended.update(x.statement for x in writers if x.process in processes)
            self._new = new

    def _settings(self) -> Iterator[str]:
        if not (node := self._node):
            return
        if config := node.config:
            yield from (str(x) for x in (config.unique_key, config.updated_at) if x)
            yield from hook_texts([config.pre_hook, config.post_hook])
        yield from (x.sql for x in (node.rendering.hooks if node.rendering else ()))

    def _is_edited(self) -> bool:
        sql = words(self._built.output.sql)
        return not any(words(x.sql) == sql for x in self._own)

    def _new_gaps(self) -> Iterator[Gap]:
        """Those of the SQL's own columns come from checking it."""
        said = {gap.message for x in self._own if x.claim for gap in x.claim.gaps}
        for gap in self._built.output.gaps:
            is_news = gap.message not in said or self._is_edited()
            is_checked = self._node is not None and gap.kind in OF_COLUMNS
            if is_news and gap != NOT_COMPILED and not is_checked:
                yield gap

    def keep_dangling_refs(self) -> None:
        """A `ref` to a model that is gone gives only a gap, and still needs that model."""
        proposal, said = self._proposal, " ".join(x.message for x in self._built.output.gaps)
        feeds = merged_feeds(self._own) if self._new and said else {}
        for source in (x for x in feeds if x in proposal.gone):
            if self._new and line_of_word(proposal.tables.label(source), said):
                self._new.feeds.setdefault(source, feeds[source])
        if self._new and self._node is None:
            # So does a metric that names a measure or a dimension that is gone.
            gaps = " ".join(x.message for x in self._built.output.gaps if x.kind == "missing_ref")
            for source, flows in feeds.items():
                if needed := [x for x in flows if line_of_word(x.source_column, gaps)]:
                    self._new.feeds[source] = (*self._new.feeds.get(source, ()), *needed)

    def check(self) -> None:
        """Once the columns of all the models are known."""
        proposal, new = self._proposal, self._new
        if new and new.script:
            old = next(filter(None, map(proposal.recorded_sql, self._own)), None)
            if old:
                old.options = replace(old.options, dialect=self._project.dialect)
            reading = proposal.reader.read(new.script, proposal.tables.proposed)
            # An unedited model is compared in all the ways that it can be built.
            earlier = old if self._is_edited() else new.script
            before = proposal.reader.as_recorded(earlier) if earlier else None
            proposal.scripts[new.script] = Proposed(reading, before, len(proposal.scripts))
            proposal.last_made[self._dataset] = new.script, 0


def _is_compiled(project: Project, key: str) -> bool:
    return key in project.built and bool(project.queries(key))


def _columns(built: Built, project: Project) -> Columns | None:
    schemas = [x.value for x in built.observation.traits if x.key is TraitKey.SCHEMA]
    real = () if project.has_stale_catalog else traits.real_columns(project.real(built.key))
    types = {column.name.lower(): column.type for column in real}
    columns = whole(decode_columns(schemas[0])) if schemas and schemas[0] else None
    return columns and tuple(replace(x, type=types.get(x.name.lower(), x.type)) for x in columns)


def _drop_removed(proposal: Proposal, project: Project, lineage: ProjectLineage) -> None:
    number = proposal.tables.number
    # A `ref` to a model that is gone stands among the tables too, and keeps nothing.
    sources = (lineage.names[key] for key in project.manifest.sources)
    kept = {*map(number, sources), *(number(x.output.dataset) for x in lineage.built)}
    if project.manifest.checked_out is None:
        kept.update(map(number, lineage.tables))
    for receipt, holds, _ in earlier_imports().values():
        is_own = (receipt.project.name, receipt.namespace) == (project.name, lineage.namespace)
        if is_own and holds and receipt.output and number(receipt.output) not in kept:
            proposal.gone[number(receipt.output)] = None


def drop_projects(proposal: Proposal, request: RepoRequest, kept: Collection[str]) -> None:
    """The models of the projects that have left the repository."""
    earlier = earlier_imports().values()
    homes = ((x.receipt.project, *x.receipt.home) for x in earlier if x.receipt.home)
    gone = {
        project
        for project, repository, file in homes
        if repository == request.repository and project.name not in kept
        if is_under(file, request.covers) and not is_under(file, request.keeps)
    }
    for receipt, holds, _ in earlier:
        if receipt.project in gone and holds and receipt.output:
            proposal.gone[proposal.tables.number(receipt.output)] = None
