"""Workspace > process > run."""

from typing import Any

from django.db import models

from catalog.facts import RunState
from catalog.models.base import UNCHECKED, Entity
from catalog.models.catalog import Dataset

#: The detail of a run that keeps its job's name as reported, if that was folded.
REPORTED_NAME = "reported_name"
HAS_FAILED = models.Q(state__gt=int(RunState.SUCCEEDED))


class Workspace(Entity):
    name = models.TextField()
    #: When something in it was last recorded, by the server's clock.
    captured = models.BigIntegerField(null=True)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["name"], name="workspace_name"),
        ]


class Process(Entity):
    workspace = models.ForeignKey(Workspace, related_name="processes", **UNCHECKED)
    name = models.TextField()
    type = models.TextField()
    parent = models.ForeignKey("self", null=True, related_name="tasks", **UNCHECKED)
    #: By key, the moment of its newest report and its value.
    traits = models.JSONField(default=dict)
    edited_description = models.TextField(null=True)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["name", "workspace"], name="process_name"),
        ]
        indexes = [models.Index(fields=["parent"], name="process_parent")]

    def trait(self, key: str) -> Any:
        return self.traits.get(key, (None, None))[1]


class Namesake(models.Model):
    """A process named after a dataset that it touches, and so hidden whenever that dataset is."""

    process = models.ForeignKey(Process, related_name="namesakes", **UNCHECKED)
    dataset = models.ForeignKey(Dataset, related_name="+", **UNCHECKED)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["process", "dataset"], name="namesake_once")]


class Run(Entity):
    process = models.ForeignKey(Process, related_name="runs", **UNCHECKED)
    #: The producer's own run ID.
    key = models.TextField()
    parent_key = models.TextField(null=True)
    #: The parent's key, or else its own. Runs of one process with one execution are combined.
    execution = models.TextField()
    action = models.TextField(null=True)
    state = models.SmallIntegerField()
    started = models.BigIntegerField()
    ended = models.BigIntegerField(null=True)
    #: By key, the moment of its newest report and its value.
    details = models.JSONField(default=dict)
    #: In an execution of many runs, a hash of its reports. A replay skips runs that are alike.
    shape = models.BigIntegerField(null=True)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["key", "process"], name="run_key"),
        ]
        indexes = [
            models.Index(fields=["process", "started"], name="run_started"),
            models.Index(fields=["process"], name="run_failed", condition=HAS_FAILED),
            models.Index(
                fields=["parent_key", "process", "shape", "started"],
                name="run_parent",
                condition=models.Q(parent_key__isnull=False),
            ),
        ]

    def detail(self, key: str) -> Any:
        return self.details.get(key, (None, None))[1]
