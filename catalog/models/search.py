"""The search index, which `catalog.questions.search_index` builds and reads."""

from collections.abc import Iterable

from django.db import models

from catalog.models import bulk

#: The `SearchMark.subject` of processes.
PROCESS_KEY = "p"


class SearchBlock(models.Model):
    """Which rows of one range of IDs have a term, as a compressed bitmap."""

    term = models.TextField()
    block = models.IntegerField()
    bits = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "block"], name="search_term")]


class SearchMark(models.Model):
    """The rows of one table are indexed up to this ID."""

    subject = models.TextField(primary_key=True)
    last = models.BigIntegerField()
    #: New whenever the table's index changes.
    version = models.TextField()


class SearchChange(models.Model):
    """A dataset that must be indexed again."""

    dataset = models.BigIntegerField(primary_key=True)


def note_changes(datasets: Iterable[int]) -> None:
    """For those with a new label, kind or schema, or another name. Needs the write lock."""
    if rows := [(pk,) for pk in datasets]:
        bulk.insert_missing(SearchChange, "dataset", rows)


def note_renamed_process(pk: int) -> None:
    """That is rare, so all from it on are indexed again. Needs the write lock."""
    SearchMark.objects.filter(subject=PROCESS_KEY, last__gte=pk).update(last=pk - 1)
