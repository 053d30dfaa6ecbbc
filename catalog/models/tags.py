"""Tags and tag stops that users add. Tags that producers report are traits."""

from django.db import models

from catalog.models.base import UNCHECKED, now
from catalog.models.catalog import Dataset


class OnColumn(models.Model):
    tag = models.TextField()
    #: An identifier, not a standing row, so that the tag stays put if an alias is removed.
    dataset = models.ForeignKey(Dataset, related_name="+", **UNCHECKED)
    column = models.TextField()
    author = models.TextField()
    created = models.BigIntegerField(default=now)

    class Meta:
        abstract = True


class ColumnTag(OnColumn):
    class Meta:
        indexes = [models.Index(fields=["dataset"], name="column_tag_dataset")]


class TagStop(OnColumn):
    """The tag does not pass from one column into this one."""

    source = models.ForeignKey(Dataset, related_name="+", **UNCHECKED)
    source_column = models.TextField()
    #: The step hashed or aggregated, so the stop lapses when it no longer does.
    was_marked = models.BooleanField()
    #: The weakest `Cover` of the paths that it stopped. It lapses when a weaker one appears.
    #: Null for a stop that version 0.1.0 stored, which has only `was_marked`.
    mask = models.SmallIntegerField(null=True)
    reason = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["dataset"], name="tag_stop_dataset"),
            models.Index(fields=["source"], name="tag_stop_source"),
        ]
