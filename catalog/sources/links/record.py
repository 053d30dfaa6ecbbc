"""Previews, applies, lists and removes files of links."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import zstandard
from django.db.models import QuerySet
from django.db.models.functions import Lower

from catalog.access import Access, ForbiddenError
from catalog.facts import MICROSECOND, BadInputError, ProcessName, to_time
from catalog.graph.lineage import Lineage
from catalog.graph.summaries import ref
from catalog.ingest.context import importing
from catalog.models.background_tasks import BackgroundTask
from catalog.models.base import now
from catalog.models.links import LinkFile, LinkUpload
from catalog.models.versions import require_version, version_of
from catalog.readers.links.contents import WORKSPACE
from catalog.runtime import background_tasks
from catalog.runtime.background_tasks import Progress
from catalog.sources.links import shapes
from catalog.sources.links.hooks import TASK_KIND
from catalog.sources.links.plan import Plan, may_replace
from catalog.sources.links.store import UNFINISHED, Version, is_long, store
from catalog.summary.shapes import Recorded
from catalog.text.encoding import encoding_named
from catalog.text.plurals import counted

UPLOADS_KEPT = timedelta(days=1)


def _quietly(_stage: str, _fraction: float) -> None:
    pass


def preview(
    access: Access,
    filename: str,
    data: bytes,
    name: str | None,
    *,
    create_missing: bool = False,
    encoding: str | None = None,
) -> shapes.LinkPreview:
    plan = Plan(
        access, filename, data, name, _quietly, create_missing=create_missing, encoding=encoding
    )
    return plan.preview()


def _digest(file: LinkFile | None) -> str | None:
    return file.digest if file and not file.removed else None


def _require_version(name: str, version: str | None) -> None:
    file = LinkFile.objects.filter(name=name).defer("contents").first()
    require_version(version, _digest(file), f"The imported file {name}", is_shown=False)


def _refuse_problems(count: int) -> None:
    if count:
        raise BadInputError(
            f"The file has {counted(count, 'problem')}, so nothing was applied. "
            "Correct it, or ask to skip those rows."
        )


def _prepared(
    plan: Plan,
    planner: Callable[[Progress], Plan],
    access: Access,
    progress: Progress,
    version: str | None,
    *,
    skip_bad_rows: bool,
) -> Callable[[], shapes.LinkResult]:
    planned = plan.preview()
    progress(f"Recording {counted(len(plan.version.contents.links), 'link')}", 0.65)
    if is_long(plan.version, plan.previous):
        file, digest = plan.previous, plan.version.digest
        # Otherwise an earlier attempt of this task is what has changed it.
        if _digest(file) not in (digest, UNFINISHED + digest):
            _require_version(plan.name, version)
        _refuse_problems(0 if skip_bad_rows else len(plan.problems))
        if not plan.is_unchanged:
            with importing(access) as context:
                file = store(plan.version, file, context, lambda x, y: progress(x, 0.65 + 0.3 * y))
        result = _result(access, plan, planned, file)
        return lambda: result

    def commit() -> shapes.LinkResult:
        _require_version(plan.name, version)
        file = LinkFile.objects.filter(name=plan.name).first()
        # Another version may have come in since this one was compared.
        is_current = (file and file.imported) == (plan.previous and plan.previous.imported)
        final = plan if is_current else planner(_quietly)
        _refuse_problems(0 if skip_bad_rows else len(final.problems))
        answer = planned if is_current else final.preview()
        if not final.is_unchanged:
            with importing(access) as context:
                file = store(final.version, file, context)
        return _result(access, final, answer, file)

    return commit


def _result(
    access: Access, plan: Plan, answer: shapes.LinkPreview, file: LinkFile | None
) -> shapes.LinkResult:
    # The file may have made a schema that the caller's grants now reach.
    reader = Access(access.user, access.token)
    return {
        **answer,
        "file": present(reader, [file])[0] if file and not file.removed else None,
        "recorded": Recorded.of([ProcessName(WORKSPACE, plan.name)], plan.version.declared),
    }


def upload(
    access: Access,
    filename: str,
    data: bytes,
    name: str | None,
    *,
    create_missing: bool,
    encoding: str | None,
) -> shapes.LinkUpload:
    plan = Plan(
        access, filename, data, name, _quietly, create_missing=create_missing, encoding=encoding
    )
    answer = plan.preview()
    problems = len(answer["problems"])
    row = _keep(access, filename, data, answer["name"], create_missing, encoding, problems)
    return {**answer, "id": row.uid, "version": version_of(_digest(plan.previous))}


def _keep(
    access: Access,
    filename: str,
    data: bytes,
    name: str,
    create_missing: bool,
    encoding: str | None,
    problems: int,
) -> LinkUpload:
    LinkUpload.objects.filter(created__lt=now() - UPLOADS_KEPT // MICROSECOND).delete()
    return LinkUpload.objects.create(
        owner=access.user,
        filename=filename,
        name=name,
        create_missing=create_missing,
        encoding=encoding and encoding_named(encoding),
        problem_count=problems,
        body=zstandard.compress(data),
    )


def start_import(
    access: Access,
    filename: str,
    data: bytes,
    name: str | None = None,
    *,
    create_missing: bool = False,
    skip_bad_rows: bool = False,
    encoding: str | None = None,
) -> BackgroundTask:
    """Applies a file that has had no preview, so the task's result lists its problems."""
    row = _keep(access, filename, data, name or "", create_missing, encoding, 0)
    arguments = {"upload": row.pk, "skip_bad_rows": skip_bad_rows, "lists_problems": True}
    return background_tasks.start(TASK_KIND, name or filename, arguments, access)


def start_applying(
    access: Access, upload_id: str, version: str | None, *, skip_bad_rows: bool
) -> BackgroundTask:
    row = LinkUpload.objects.defer("body").get(uid=upload_id, owner=access.user)
    _refuse_problems(0 if skip_bad_rows else row.problem_count)
    _require_version(row.name, version)
    arguments = {"upload": row.pk, "skip_bad_rows": skip_bad_rows, "version": version}
    return background_tasks.start(TASK_KIND, row.name, arguments, access)


def apply_upload(
    arguments: dict[str, Any], access: Access, progress: Progress
) -> background_tasks.Commit:
    row = LinkUpload.objects.filter(pk=arguments["upload"]).first()
    if row is None:
        raise BadInputError("The upload is more than a day old. Upload the file again.")
    if not arguments.get("lists_problems"):
        return _read_upload(row, arguments, access, progress)
    # Nobody can apply this upload again, and it may hold passwords, so it ends with its task.
    try:
        commit = _read_upload(row, arguments, access, progress)
    except (BadInputError, ForbiddenError):
        row.delete()
        raise

    def commit_and_delete() -> object:
        row.delete()
        return commit()

    return commit_and_delete


def _read_upload(
    row: LinkUpload, arguments: dict[str, Any], access: Access, progress: Progress
) -> background_tasks.Commit:
    data, skips = zstandard.decompress(bytes(row.body)), bool(arguments["skip_bad_rows"])
    planner = partial(
        Plan,
        access,
        row.filename,
        data,
        row.name or None,
        create_missing=row.create_missing,
        encoding=row.encoding,
    )
    plan = planner(progress)
    if plan.problems and not skips and arguments.get("lists_problems"):
        unapplied = {**plan.preview(), "file": None}
        return lambda: unapplied
    return _prepared(plan, planner, access, progress, arguments.get("version"), skip_bad_rows=skips)


def visible(access: Access) -> QuerySet[LinkFile]:
    """The caller's own files, or all for an administrator: a name may reveal hidden data."""
    rows = LinkFile.objects.filter(removed=False).select_related("source", "process", "owner")
    return (rows if access.is_admin else rows.filter(owner=access.user)).order_by(Lower("name"))


def present(access: Access, files: Sequence[LinkFile]) -> list[shapes.LinkFile]:
    lineage = Lineage(access)
    processes = access.visible_processes([file.process_id for file in files])
    sources = set(access.sources().values_list("pk", flat=True))
    return [
        {
            "id": file.uid,
            "name": file.name,
            "source": ref(file.source) if file.source and file.source_id in sources else None,
            "process": ref(file.process) if file.process_id in processes else None,
            "link_count": file.link_count,
            "object_count": file.object_count,
            "imported_at": to_time(file.imported),
            "imported_by": file.owner.username if file.owner else None,
            "is_unfinished": file.digest.startswith(UNFINISHED),
            "can_modify": may_replace(lineage, file),
            "version": version_of(_digest(file)),
        }
        for file in files
    ]


def remove(access: Access, file_id: str, version: str | None = None) -> None:
    file = visible(access).get(uid=file_id)
    if not may_replace(Lineage(access), file):
        raise ForbiddenError(f"Removing {file.name} needs MODIFY on all that it writes.")
    _require_version(file.name, version)
    nothing = Version(file.name)
    with importing(access) as context:
        if is_long(nothing, file):
            store(nothing, file, context, _quietly)
        else:
            with context.lock():
                store(nothing, file, context)
