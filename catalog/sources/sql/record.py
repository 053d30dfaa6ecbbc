"""Handles requests to record SQL, from the API and from local commands."""

from typing import Annotated, TypedDict

from django.db import transaction
from msgspec import Meta

from catalog.access import Access
from catalog.facts import BadInputError, parse_moment
from catalog.graph import shapes
from catalog.graph.lineage import Lineage
from catalog.ingest.context import importing
from catalog.ingest.leftovers import Leftovers
from catalog.ingest.scripts.reader import Reading
from catalog.ingest.scripts.receipts import Receipt
from catalog.ingest.scripts.requests import Outcome, SqlContext, Word, gaps_of, outcome_of
from catalog.models import Script, Token
from catalog.models.base import now
from catalog.models.versions import Version, require_version, version_of
from catalog.sources.sql import present, replaced, understanding
from catalog.sources.sql.again import Again
from catalog.sources.sql.corrections import take_back_earlier
from catalog.sources.sql.files import Templates, files_in, record_scripts, scripts_of_files

SQL_WORKSPACE = "sql"


class Import(SqlContext):
    process: Annotated[Word, Meta(description="Its earlier lineage is replaced.")] | None = None
    at: Annotated[str, Meta(description="When it ran; now by default.")] | None = None

    def scripts(
        self,
        files: dict[str, str],
        access: Access,
        again: Again,
        user: str | None = None,
        templates: Templates | None = None,
    ) -> list[dict[str, Script]]:
        moment = parse_moment(self.at, "`at`") if self.at else now()
        given = self.options(user), self.workspace or SQL_WORKSPACE, self.process, moment
        return scripts_of_files(files, *given, access, again, templates)


class SqlRequest(Import, kw_only=True):
    sql: str
    dry_run: Annotated[bool, Meta(description="Answer alike, and store nothing.")] = False
    version: Version | None = None


class SqlAnswer(shapes.SqlResult):
    #: To send as `process` with its next edit, also by a caller who may not see the process.
    name: str
    #: The process's script until now.
    replaces: replaced.EarlierScript | None
    #: The first 100 of the edges that end.
    ended_edges: list[replaced.EndedEdge]
    ended_edge_count: int
    #: The datasets that leave the catalog tree, as only the earlier script named them.
    unlisted: list[str]
    #: The datasets that come back, as only the earlier script dropped them.
    restored: list[str]
    #: Of this script, to send with its next edit.
    version: str


class FilesRequest(Import, kw_only=True):
    files: Annotated[dict[str, str], Meta(description="The SQL of each file, by its name.")]
    prune: Annotated[
        list[str], Meta(description="Folders whose other files are gone, with their lineage.")
    ] = []
    templates: (
        Annotated[Templates, Meta(description="What templates among `files` give.")] | None
    ) = None


class FileOutcomes(TypedDict):
    files: dict[str, Outcome]
    #: The files that were skipped, as recording them again would change nothing.
    unchanged: list[str]
    #: By file, the other user whose script it replaced.
    replaced: dict[str, str]
    #: The datasets that only earlier versions named, and those that only they dropped.
    unlisted: list[str]
    restored: list[str]


def record_sql(request: SqlRequest, access: Access) -> SqlAnswer:
    if not request.sql.strip():
        raise BadInputError("`sql` is empty.")
    alone = Again(request.workspace or SQL_WORKSPACE, (), access, skips=False)
    script = request.scripts({"": request.sql}, access, alone)[0][""]
    with importing(access, reads_pending=not request.dry_run) as context:
        reading = context.script_reader().script(script)
        refusal = understanding.refusal_of_pasted(reading)
        # A preview still answers, as its gaps say what is wrong.
        if refusal and not request.dry_run:
            raise refusal
        with context.lock():
            text = replaced.earlier_text(script)
            require_version(request.version, text, "The process's script", is_shown=False)
            earlier = None if refusal else replaced.earlier_script(script, access)
            context.record_scripts([reading])
            left = take_back_earlier(context, [] if request.at else [reading])
            # The script may have made a schema that the caller's grants now reach.
            lineage = Lineage(Access(access.user, access.token))
            answer = present.result(lineage, script, gaps_of(reading))
            ended = [] if refusal else replaced.ended_edges(script, lineage.access)
            transaction.set_rollback(request.dry_run)
    if not access.has_scope(Token.Scope.READ):
        nothing: shapes.GraphColumns = {"columns": {}, "flows": []}
        answer = {**answer, "reads": [], "writes": [], "graph": None, "columns": nothing}
        earlier, ended, left = None, [], Leftovers([], [])
    return {
        **answer,
        "recorded": not request.dry_run,
        "name": reading.options.process.name if reading.options.process else "",
        "replaces": earlier,
        "ended_edges": ended[: replaced.MAX_SHOWN],
        "ended_edge_count": len(ended),
        "unlisted": left.unlisted,
        "restored": left.restored,
        "version": version_of(script.text),
    }


def record_files(request: FilesRequest, access: Access, user: str | None = None) -> FileOutcomes:
    workspace = request.workspace or SQL_WORKSPACE
    gone = files_in(request.prune, workspace, access)
    files = dict.fromkeys(() if request.process else gone, "") | request.files
    # One process is replaced whole, and a stated time makes history.
    skips = not (request.process or request.at or "" in files)
    again = Again(workspace, files, access, skips=skips)
    batches = request.scripts(files, access, again, user, request.templates)
    scripts = {name: script for batch in batches for name, script in batch.items()}
    may_read = access.has_scope(Token.Scope.READ)
    again.choose(scripts)
    due = {name: script for name, script in scripts.items() if again.is_due(name)}
    authors = replaced.other_authors(due, access) if may_read else {}
    recorded = record_scripts(batches, access, again)
    skipped = {name: x for name, x in recorded.items() if isinstance(x, Receipt)}
    outcomes = {name: outcome_of(x) for name, x in recorded.items()}
    # SQL that ran at a stated time is history, and corrects nothing.
    corrected = (x for name, x in recorded.items() if not (request.at and name in request.files))
    with importing(access) as context:
        readings = (x for x in corrected if isinstance(x, Reading))
        left = take_back_earlier(context, readings, skipped.values())
    unlisted, restored = left if may_read else ([], [])
    done = {name: author for name, author in authors.items() if outcomes[name]["statements"]}
    return {
        "files": outcomes,
        "unchanged": list(skipped),
        "replaced": done,
        "unlisted": unlisted,
        "restored": restored,
    }
