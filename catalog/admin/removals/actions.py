"""Makes, lists and undoes removals. Each change is audited."""

from collections.abc import Sequence
from typing import Any, cast

from django.db import transaction

from catalog.access import Access, ForbiddenError
from catalog.admin import audit
from catalog.admin.removals import effects, planning, shapes
from catalog.facts import BadInputError, to_time
from catalog.graph import visible_text
from catalog.graph.lineage import Lineage
from catalog.ingest.context import importing
from catalog.ingest.removals.scope import scope_of
from catalog.models import Dataset, Process, bulk
from catalog.models.base import now
from catalog.models.removals import Removal
from catalog.models.versions import ConflictError
from catalog.names import lookup
from catalog.names.resolver import Endings

State = Removal.State


def _author(access: Access) -> str | None:
    return access.user.username if access.user else None


def _sentence(removal: Removal) -> str:
    return f"{removal.kind} {removal.name} in {removal.namespace}"


def remove(
    access: Access,
    name: str,
    namespace: str | None,
    reason: str,
    version: str | None,
    *,
    dry_run: bool,
) -> shapes.RemovalEffects:
    access.require_some_modify()
    if "\0" in reason:
        raise BadInputError("The reason holds a NUL character.")
    with importing(access, reads_pending=not dry_run) as context, context.lock():
        kinds, moment = ("dataset", "process"), now()
        subject = lookup.find(Lineage(access), name, kinds, namespace, Endings.QUALIFIED)
        assert isinstance(subject, Dataset | Process)
        scope, datasets, processes = planning.plan(access, subject, moment)
        item, before = effects.item(subject), effects.state(datasets, processes)
        removal = Removal.objects.create(
            dataset=subject if isinstance(subject, Dataset) else None,
            process=subject if isinstance(subject, Process) else None,
            name=item["name"],
            namespace=item["namespace"],
            kind=item["kind"],
            moment=moment,
            author=_author(access),
            reason=reason.strip(),
            scope=bulk.to_json(scope),
        )
        context.apply_removals()
        after = effects.state(datasets, processes)
        if removal.dataset:
            _refuse_if_others_lose(removal, before, after)
        answer = effects.between(access, item, before, after)
        if version not in (None, answer["version"]):
            problem = f"What goes with {subject.name} has changed since the preview. Look again."
            raise ConflictError(problem, answer["version"], None)
        if dry_run:
            transaction.set_rollback(True)
            return answer
        why = f": {removal.reason}" if removal.reason else ""
        audit.note(access, "remove", _sentence(removal) + why)
        return {**answer, "removal": present(access, [removal])[0]}


def _refuse_if_others_lose(removal: Removal, before: effects.State, after: effects.State) -> None:
    scope = scope_of(removal)
    gone, others = after.removed_datasets, planning.standing(scope.written - scope.datasets)
    is_cut = any(None not in x[:2] and gone.isdisjoint(x[:2]) for x in before.edges - after.edges)
    if is_cut or others & before.listed & gone:
        raise BadInputError(
            f"Another table has its lineage from a rename or a swap of {removal.name}, "
            "and would lose it. Remove the process that did that instead."
        )


def visible(access: Access, subject: str | None = None) -> list[Removal]:
    """Newest first. A removal is visible to whoever could see its subject."""
    rows = list(Removal.objects.select_related("dataset", "process").order_by("-pk"))
    standing = {x: x.dataset.merged_into_id or x.dataset.pk for x in rows if x.dataset}
    datasets = access.visible_datasets(set(standing.values()))
    processes = access.visible_processes({x.process_id for x in rows if x.process_id})
    return [
        x
        for x in rows
        if standing.get(x) in datasets or x.process_id in processes
        if subject in (None, x.name, _subject(x).uid)
    ]


def _subject(removal: Removal) -> Dataset | Process:
    subject = removal.dataset or removal.process
    assert subject
    return subject


def find(access: Access, uid: str) -> Removal:
    if found := [x for x in visible(access) if x.uid == uid]:
        return found[0]
    raise Removal.DoesNotExist


def _may_undo(access: Access, removal: Removal) -> bool:
    if written := scope_of(removal).written:
        return planning.may_change(access, written)
    return access.may_modify_everything or removal.author == _author(access)


def undo(access: Access, uid: str) -> None:
    with importing(access) as context, context.lock():
        removal = find(access, uid)
        if not _may_undo(access, removal):
            raise ForbiddenError(
                f"Restoring {removal.name} needs MODIFY on every dataset whose lineage comes back "
                "or, if there is none, being the one who removed it."
            )
        if removal.state != State.IN_FORCE:
            raise BadInputError(f"This removal of {removal.name} has already ended.")
        removal.state, removal.ended, removal.ended_by = State.UNDONE, now(), _author(access)
        removal.save()
        context.apply_removals(undone=removal)
        audit.note(access, "undo removal", _sentence(removal))


def present(access: Access, rows: Sequence[Removal]) -> list[shapes.Removal]:
    subjects = bulk.among(x.process_id for x in rows if x.process_id)
    live = Process.objects.filter(pk__in=subjects, removed=None).values_list("pk", flat=True)
    back = set(live)

    def one(row: Removal) -> shapes.Removal:
        state: Any = row.state
        is_in_force = state == State.IN_FORCE
        uid, kind = _subject(row).uid, cast(shapes.ItemKind, row.kind)
        return {
            "id": row.uid,
            "subject": {"id": uid, "name": row.name, "kind": kind, "namespace": row.namespace},
            "reason": visible_text.shown(access, row.reason or None),
            "author": row.author,
            "at": to_time(row.moment),
            "state": state,
            "has_new_version": is_in_force and row.process_id in back,
            "ended_at": to_time(row.ended) if row.ended else None,
            "ended_by": row.ended_by,
            "can_undo": is_in_force and _may_undo(access, row),
        }

    return list(map(one, rows))
