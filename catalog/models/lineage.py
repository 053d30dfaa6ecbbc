"""Lineage, with the intervals in which it held. `catalog.ingest` derives it from the evidence."""

from functools import cached_property

import msgspec
from django.db import models

from catalog import facts
from catalog.models.base import UNCHECKED, Interval
from catalog.models.catalog import Dataset
from catalog.models.evidence import Document
from catalog.models.processes import Process

#: Tells apart several claims of one process on one output. Most have none.
Variant = tuple[int, ...]


class Claim(facts.Value, frozen=True):
    """The content of a statement: the inputs and column flows of one process's output."""

    feeds: tuple[facts.Feed[int], ...]
    #: The dataset that the process wrote. A rename may since have moved the claim to another.
    written_as: int
    whole: bool = False
    #: Inputs of the same run that are known to feed only its other outputs.
    ruled_out: tuple[int, ...] = ()
    gaps: tuple[facts.Gap, ...] = ()
    sql: str | None = None
    #: The moment of its last write. Set once the process has succeeded without writing it.
    stale_since: int | None = None
    variant: Variant = ()


decode_claim = msgspec.msgpack.Decoder(Claim).decode


class Statement(Interval):
    """Lineage of one origin, process and output. With no target, the inputs that feed none."""

    target = models.ForeignKey(Dataset, null=True, related_name="statements", **UNCHECKED)
    process = models.ForeignKey(Process, related_name="statements", **UNCHECKED)
    origin = models.TextField()
    stale = models.BooleanField()
    has_gaps = models.BooleanField()
    #: A `Claim` as MessagePack. Column flows live here: a row each would be ten times the rows.
    body = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["target", "valid_to"], name="statement_target"),
            models.Index(fields=["process", "valid_to"], name="statement_process"),
        ]

    @cached_property
    def claim(self) -> Claim:
        return decode_claim(self.body)


class Edge(Interval):
    """One input of a statement, with copies of what a walk needs."""

    statement = models.ForeignKey(Statement, related_name="edges", **UNCHECKED)
    source = models.ForeignKey(Dataset, related_name="+", **UNCHECKED)
    target = models.ForeignKey(Dataset, null=True, related_name="+", **UNCHECKED)
    process = models.ForeignKey(Process, related_name="+", **UNCHECKED)

    class Meta:
        indexes = [
            models.Index(
                fields=["source", "valid_to", "valid_from", "target", "process", "statement"],
                name="edge_source",
            ),
            models.Index(fields=["statement", "source"], name="edge_statement"),
        ]


class Trait(Interval):
    """One version of a dataset's schema, description or other property."""

    dataset = models.ForeignKey(Dataset, related_name="traits", **UNCHECKED)
    key = models.TextField()
    document = models.ForeignKey(Document, related_name="traits", **UNCHECKED)
    declared = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "valid_to"], name="trait_dataset"),
            models.Index(fields=["document", "valid_to"], name="trait_document"),
            models.Index(fields=["key"], condition=models.Q(key="ties"), name="trait_ties"),
        ]


class Absence(Interval):
    """An interval in which a name had no dataset: it was dropped, or renamed to `moved_to`."""

    dataset = models.ForeignKey(Dataset, related_name="absences", **UNCHECKED)
    moved_to = models.ForeignKey(Dataset, null=True, related_name="+", **UNCHECKED)

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "valid_to"], name="absence_dataset"),
            models.Index(fields=["moved_to", "valid_to"], name="absence_moved"),
        ]
