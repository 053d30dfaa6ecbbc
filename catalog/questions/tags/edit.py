"""Adds and removes tags and stops. Each change needs MODIFY on the dataset, and is audited."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError
from catalog.graph.edit_targets import named_column, shown_identifier
from catalog.graph.lineage import Lineage
from catalog.models import AuditEntry, Dataset, bulk
from catalog.models.tags import ColumnTag, TagStop
from catalog.models.versions import ABSENT, ConflictError
from catalog.names import lookup
from catalog.names.lookup import NotFoundError
from catalog.questions.tags import stated, words
from catalog.questions.tags.answers import Inheritance
from catalog.questions.tags.shapes import DatasetTags

MAX_REASON = 2000


class Subject(NamedTuple):
    tag: str
    dataset: str
    column: str
    namespace: str | None = None


class Change:
    def __init__(self, access: Access, subject: Subject) -> None:
        self.access, self.tag, self.column = (
            access,
            words.typed(subject.tag),
            subject.column.strip(),
        )
        self.dataset = lookup.find_to_change(Lineage(access), subject.dataset, subject.namespace)
        if not access.modifiable([self.dataset.pk]):
            raise ForbiddenError(f"Changing the tags of {self.dataset.name} needs MODIFY on it.")
        if not self.column or "\0" in self.column:
            raise BadInputError("A tag needs a column. Give its name.")
        self.place = f"{self.dataset.name}.{self.column}"
        self.author = access.user.username if access.user else "the command line"

    def tags(self) -> Inheritance:
        return Inheritance(self.access, self.dataset)

    def is_here(self, column: str | None) -> bool:
        return column is not None and column.lower() == self.column.lower()

    def audit(self, action: str, reason: str = "") -> None:
        actor = self.access.user.username if self.access.user else None
        detail = f"{self.tag} on {self.place}" + (f": {reason}" if reason else "")
        AuditEntry.objects.create(actor=actor, action=action, detail=detail)


@contextmanager
def _changing(access: Access, subject: Subject) -> Iterator[Change]:
    with bulk.write_lock():
        yield Change(access, subject)


def add(access: Access, subject: Subject) -> DatasetTags:
    """Adding a tag again changes nothing."""
    with _changing(access, subject) as change:
        column = named_column(Lineage(access), change.dataset, change.column)
        own = change.tags().own
        if not any(x.row and x.tag == change.tag and change.is_here(x.column) for x in own):
            ColumnTag.objects.create(
                tag=change.tag,
                dataset=shown_identifier(change.dataset),
                column=column or change.column,
                author=change.author,
            )
            change.audit("add tag")
    return change.tags().answer()


def remove(access: Access, subject: Subject) -> None:
    with _changing(access, subject) as change:
        own = [x for x in change.tags().own if x.tag == change.tag and change.is_here(x.column)]
        if not own:
            raise NotFoundError(
                f"{change.place} has no tag {change.tag} of its own. "
                "If it is inherited, stop it instead."
            )
        rows = [x.row for x in own if x.row]
        if not rows:
            raise BadInputError(
                f"Events or dbt report {change.tag} on {change.place}. Remove it there."
            )
        lineage = Lineage(access)
        homes = {lineage.current(x.dataset.merged_into_id or x.dataset_id) for x in rows}
        if access.modifiable(homes) != homes:
            raise ForbiddenError(
                "The tag came with a rename, and needs MODIFY on the old name too."
            )
        # After a swap or a rename, one row may tag several tables. The others keep theirs.
        ColumnTag.objects.bulk_create(
            ColumnTag(
                tag=x.tag,
                dataset=shown_identifier(Dataset.objects.get(pk=x.dataset)),
                column=x.row.column,
                author=x.row.author,
            )
            for x in stated.own_tags(Lineage(Access()))
            if x.row and x.row in rows and x.dataset != change.dataset.pk
        )
        bulk.delete(ColumnTag, [row.pk for row in rows])
        change.audit("remove tag")


def stop(access: Access, subject: Subject, reason: str, *, only_masked: bool) -> DatasetTags:
    """Stops the paths into the column that hash or aggregate or, if none does, all of them."""
    reason = reason.strip()
    if not reason or len(reason) > MAX_REASON or "\0" in reason:
        raise BadInputError(f"Stopping a tag needs a reason, of at most {MAX_REASON} characters.")
    with _changing(access, subject) as change:
        steps = [
            (spot.tag, step, cover)
            for spot, incoming in change.tags().walk.incoming.items()
            if spot.dataset == change.dataset.pk
            and change.is_here(spot.column)
            and words.covers(change.tag, spot.tag)
            for step, cover in incoming
        ]
        if not steps:
            named_column(Lineage(access), change.dataset, change.column)
            raise BadInputError(f"No flow brings {change.tag} to {change.place}.")
        if only_masked and not any(x[2].mask for x in steps):
            problem = f"{change.place} is a plain copy now, no longer hashed or aggregated."
            raise ConflictError(problem, ABSENT, None)
        covered = sorted([x for x in steps if x[2].mask] or steps, key=lambda x: -x[2])
        # Of one source's paths, the one that hides least comes last, and is kept.
        for tag, step, cover in {(x[0], x[1].source): x for x in covered}.values():
            TagStop.objects.create(
                tag=tag,
                dataset=shown_identifier(change.dataset),
                column=step.linked.flow.target_column or change.column,
                source=shown_identifier(Dataset.objects.get(pk=step.linked.source)),
                source_column=step.linked.flow.source_column,
                was_marked=bool(step.mask),
                mask=cover,
                reason=reason,
                author=change.author,
            )
        change.audit("stop tag", reason)
    return change.tags().answer()


def resume(access: Access, subject: Subject) -> None:
    with _changing(access, subject) as change:
        rows = [x.row for x in change.tags().stops if words.covers(change.tag, x.row.tag)]
        if not (here := [row.pk for row in rows if change.is_here(row.column)]):
            raise NotFoundError(f"{change.tag} is not stopped at {change.place}.")
        bulk.delete(TagStop, here)
        change.audit("resume tag")
