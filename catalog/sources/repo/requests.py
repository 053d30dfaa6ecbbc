"""Takes what `import repo` sends: redacts its scripts, and keeps them for a background task."""

from datetime import timedelta
from typing import Any

import msgspec
import zstandard
from msgspec.structs import replace

from catalog.access import Access
from catalog.facts import MICROSECOND, BadInputError
from catalog.ingest.scripts.new import checked, cleaned
from catalog.ingest.scripts.options import Options, Pins
from catalog.ingest.scripts.schemas import SchemaHistory
from catalog.ingest.scripts.script_catalog import ScriptCatalog
from catalog.ingest.scripts.script_names import ScriptNames
from catalog.models import Token
from catalog.models.background_tasks import BackgroundTask
from catalog.models.base import now
from catalog.models.repositories import RepoUpload
from catalog.names.resolver import Resolver
from catalog.readers.redact import redact_text
from catalog.readers.repo.model import FoundScript
from catalog.runtime import background_tasks
from catalog.runtime.background_tasks import Commit, Progress
from catalog.sources.repo.hooks import TASK_KIND
from catalog.sources.repo.record import by_name, record_repository
from catalog.sources.repo.shapes import (
    KnownColumns,
    RepoOutcome,
    RepoRequest,
    TableRequest,
)
from catalog.summary.written import redacted_written

UPLOADS_KEPT = timedelta(days=1)


def columns_of(request: TableRequest, access: Access) -> KnownColumns:
    if not access.has_scope(Token.Scope.READ):
        return {"columns": []}
    options = checked(Options(namespace=request.namespace), access)
    named = ScriptNames(Resolver(access), options, Pins(by_ending=True))
    found = ScriptCatalog(named, SchemaHistory(), now()).columns(tuple(request.parts)) or {}
    return {"columns": [{"name": name, "type": type} for name, type in found.items()]}


def _redacted(script: FoundScript) -> FoundScript:
    script = redacted_written(script)
    gaps = tuple(replace(x, message=redact_text(x.message)) for x in script.gaps)
    if found := script.definitions:
        routines = tuple(replace(x, sql=cleaned(x.sql)) for x in found.routines)
        script = replace(script, definitions=replace(found, routines=routines))
    return replace(script, sql=cleaned(script.sql), name=script.name or script.file, gaps=gaps)


def start(request: RepoRequest, access: Access, user: str | None) -> BackgroundTask:
    access.require_some_modify()
    request = replace(request, scripts=list(map(_redacted, request.scripts)))
    RepoUpload.objects.filter(created__lt=now() - UPLOADS_KEPT // MICROSECOND).delete()
    upload = RepoUpload.objects.create(body=zstandard.compress(msgspec.json.encode(request)))
    arguments = {"upload": upload.pk, "user": user}
    return background_tasks.start(TASK_KIND, request.repository, arguments, access)


def run_task(arguments: dict[str, Any], access: Access, progress: Progress) -> Commit:
    """It records as it goes. A second run skips what the first has recorded."""
    uploads = RepoUpload.objects.filter(pk=arguments["upload"])
    body = uploads.values_list("body", flat=True).first()
    if body is None:
        raise BadInputError("The import has waited for more than a day. Start it again.")
    request = msgspec.json.decode(zstandard.decompress(bytes(body)), type=RepoRequest)
    outcome = record_repository(request, access, arguments["user"], progress)

    def commit() -> RepoOutcome:
        uploads.delete()
        return outcome

    return commit


def scripts_of(request: RepoRequest) -> dict[str, FoundScript]:
    """By their names, as they would be recorded."""
    return by_name(map(_redacted, request.scripts))
