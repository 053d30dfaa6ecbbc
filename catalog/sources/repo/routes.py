"""Lineage from the code in a repository."""

from catalog.routing import background_tasks
from catalog.routing.router import Call, Router, Scope
from catalog.runtime import wakeups
from catalog.sources.repo import requests
from catalog.sources.repo.partial import without_partial
from catalog.sources.repo.shapes import KnownColumns, RepoOutcome, RepoRequest, TableRequest

router = Router("Repositories")


@router.route("POST", "v1/repositories/import", Scope.INGEST, 202)
def import_repository(
    call: Call, body: RepoRequest
) -> background_tasks.BackgroundTask[RepoOutcome]:
    """Record the SQL that `headwater import repo` found in a folder, as a background task.

    Scripts that are as they were at the last import are skipped, and those that are gone retired.
    """
    task = requests.start(without_partial(body), call.access, call.login)
    wakeups.background_tasks.set()
    return background_tasks.present(task)


@router.route("POST", "v1/repositories/columns", Scope.INGEST)
def get_table_columns(call: Call, body: TableRequest) -> KnownColumns:
    """A table's columns, for a template that asks. There are none if they are not all known.

    A token that may only send lineage gets none.
    """
    return requests.columns_of(body, call.access)
