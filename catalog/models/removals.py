"""Removals of junk, and the evidence that they have set aside."""

from django.db import models

from catalog.models.base import UNCHECKED, Entity
from catalog.models.catalog import Dataset
from catalog.models.evidence import Document
from catalog.models.processes import Process, Run
from catalog.models.scripts import Script


class Removal(Entity):
    """Of one dataset or one process. It covers what was reported up to its moment."""

    class State(models.TextChoices):
        IN_FORCE = "in_force"
        UNDONE = "undone"
        #: Its subject turned out to be alive, so all that it had removed is back.
        LAPSED = "lapsed"

    dataset = models.ForeignKey(Dataset, null=True, related_name="+", **UNCHECKED)
    process = models.ForeignKey(Process, null=True, related_name="+", **UNCHECKED)
    #: As they were when it was removed.
    name = models.TextField()
    namespace = models.TextField()
    kind = models.TextField()
    moment = models.BigIntegerField()
    author = models.TextField(null=True)
    reason = models.TextField()
    #: A `Scope` as JSON.
    scope = models.TextField()
    #: Observations up to this row number have been compared with its scope. Only that of the
    #: newest removal in force keeps up, and counts for all.
    checked = models.BigIntegerField(default=0)
    state = models.TextField(choices=State, default=State.IN_FORCE)
    ended = models.BigIntegerField(null=True)
    ended_by = models.TextField(null=True)

    class Meta(Entity.Meta):
        indexes = [models.Index(fields=["state"], name="removal_state")]


class RemovedProcess(models.Model):
    """Marks a process of which removals have left nothing, as `Dataset.removed_at` does."""

    process = models.OneToOneField(Process, related_name="removed", **UNCHECKED)


class RemovedReport(models.Model):
    """A copy of a `Report`."""

    digest = models.TextField()
    body = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest"], name="removed_report_digest")]


class RemovedMention(models.Model):
    """Keeps the row of a dataset for as long as a removed report names it."""

    dataset = models.ForeignKey(Dataset, related_name="removed_mentions", **UNCHECKED)
    report = models.ForeignKey(RemovedReport, related_name="+", **UNCHECKED)

    class Meta:
        indexes = [models.Index(fields=["dataset"], name="removed_mention_dataset")]


class RemovedObservation(models.Model):
    """An `Observation` as it was before a removal deleted it, or cut a dataset out of it."""

    removal = models.ForeignKey(Removal, related_name="+", **UNCHECKED)
    #: Its row number.
    observation = models.BigIntegerField()
    report = models.ForeignKey(RemovedReport, related_name="observations", **UNCHECKED)
    process = models.ForeignKey(Process, related_name="+", **UNCHECKED)
    run = models.ForeignKey(Run, null=True, related_name="+", **UNCHECKED)
    moment = models.BigIntegerField()
    state = models.SmallIntegerField()
    sql = models.ForeignKey(Document, null=True, related_name="+", **UNCHECKED)
    script = models.ForeignKey(Script, null=True, related_name="+", **UNCHECKED)

    class Meta:
        indexes = [
            models.Index(fields=["process", "moment"], name="removed_process"),
            models.Index(fields=["script"], name="removed_script"),
            models.Index(fields=["report"], name="removed_report"),
        ]


class RemovedRow(models.Model):
    """A row that a removed script gave: a query or its use, a routine, an unread name or a need."""

    removal = models.ForeignKey(Removal, related_name="+", **UNCHECKED)
    script = models.ForeignKey(Script, null=True, related_name="+", **UNCHECKED)
    model = models.TextField()
    values = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["script"], name="removed_row_script")]
