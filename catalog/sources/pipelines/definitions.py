"""Finds, saves, copies, refreshes and deletes pipelines."""

import msgspec

from catalog import facts
from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError
from catalog.graph.pipelines import may_see
from catalog.ingest.context import importing
from catalog.ingest.permissions import Permissions
from catalog.models import bulk
from catalog.models.base import now
from catalog.models.pipelines import End, Pipeline, decode_ends
from catalog.models.versions import require_version
from catalog.readers.pipelines import edits
from catalog.readers.pipelines.definition import read_definition
from catalog.sources.pipelines import store
from catalog.sources.pipelines.check import Checked, check, limits
from catalog.text.encoding import plain_text


def visible(access: Access, words: str = "") -> list[Pipeline]:
    rows = Pipeline.objects.select_related("owner", "calculation__process")
    found = [
        pipeline
        for pipeline in rows.defer("calculation__steps").order_by("name")
        if all(word in pipeline.name.lower() for word in words.lower().split())
    ]
    return [pipeline for pipeline in found if may_see(access, pipeline)]


def find(access: Access, uid: str) -> Pipeline:
    pipeline = Pipeline.objects.get(uid=uid)
    if not may_see(access, pipeline):
        raise Pipeline.DoesNotExist
    return pipeline


def _require_outputs(access: Access, name: str, ends: list[End]) -> None:
    outputs = [facts.Output(end.name) for end in ends if end.writes]
    Permissions(access).vet(store.observation(name, outputs=outputs))


def require_modify(access: Access, pipeline: Pipeline) -> None:
    """Requires MODIFY on the outputs of the saved definition, and on those last calculated."""
    if access.may_modify_everything:
        return
    ends = decode_ends(pipeline.ends)
    if not (any(end.writes for end in ends) or access.is_admin or pipeline.owner == access.user):
        raise ForbiddenError(
            "A pipeline with no writer can only be changed by its owner or an administrator."
        )
    _require_outputs(access, pipeline.name, ends)
    if pipeline.calculation:
        _require_outputs(access, pipeline.calculation.process.name, [])


def may_modify(access: Access, pipeline: Pipeline) -> bool:
    try:
        require_modify(access, pipeline)
    except ForbiddenError:
        return False
    return True


def cleaned(text: str) -> str:
    return plain_text(text.encode(errors="replace").decode())


def save(
    access: Access, text: str, pipeline: Pipeline | None = None, version: str | None = None
) -> Pipeline:
    """A new pipeline, or a new version of this one. Its lineage stays until it is calculated."""
    access.require_some_modify()
    text = edits.without_secrets(cleaned(text), limits())
    checked = check(text, access, pipeline)
    head, ends = checked.valid_head(), checked.ends
    name = head.name.strip()
    with bulk.write_lock():
        saved = Pipeline.objects.get(pk=pipeline.pk) if pipeline else Pipeline()
        if pipeline:
            require_modify(access, saved)
        require_version(version, saved.definition if pipeline else None, "The pipeline")
        # A renamed pipeline's lineage is under its old name until it is calculated again.
        others = Pipeline.objects.exclude(uid=saved.uid)
        if (others.filter(name=name) | others.filter(calculation__process__name=name)).exists():
            raise BadInputError(f"The name `{name}` is taken by another pipeline.")
        _require_outputs(access, name, ends)
        store.ensure_workspace()
        if text != saved.definition:
            saved.owner, saved.saved, saved.task = access.user, now(), None
        saved.name, saved.description, saved.definition = name, head.description, text
        saved.task_count, saved.ends = len(checked.definition.entries), msgspec.json.encode(ends)
        saved.save()
    return saved


def save_by_name(access: Access, text: str, version: str | None = None) -> Pipeline:
    """Replaces the pipeline of the same name, if the caller may see one."""
    head = read_definition(cleaned(text), limits()).head
    known = Pipeline.objects.filter(name=head.name.strip()).first() if head else None
    return save(access, text, known if known and may_see(access, known) else None, version)


def copy(access: Access, pipeline: Pipeline, name: str, text: str | None) -> Pipeline:
    original = pipeline.definition if text is None else cleaned(text)
    return save(access, edits.renamed(original, name.strip(), limits()))


def refresh(access: Access, pipeline: Pipeline) -> Checked:
    """Reads its readers' columns again. The definition may no longer fit them."""
    require_modify(access, pipeline)
    before = decode_ends(pipeline.ends)
    checked = check(pipeline.definition, access, pipeline)
    readers = {end.task: end for end in checked.ends if not end.writes}
    pipeline.ends = msgspec.json.encode([readers.get(end.task, end) for end in before])
    unchanged = Pipeline.objects.filter(pk=pipeline.pk, definition=pipeline.definition)
    unchanged.update(ends=pipeline.ends)
    return checked


def delete(access: Access, pipeline: Pipeline, version: str | None = None) -> None:
    with importing(access) as context, context.lock():
        current = Pipeline.objects.get(pk=pipeline.pk)
        require_modify(access, current)
        require_version(version, current.definition, "The pipeline")
        current.delete()
        if current.calculation:
            store.withdraw(current.calculation.process, context)
