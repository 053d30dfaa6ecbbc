"""Evidence: each distinct report, stored once, and each time that it was observed."""

import msgspec
from django.db import models

from catalog import facts
from catalog.models.base import UNCHECKED
from catalog.models.catalog import Dataset
from catalog.models.processes import Process, Run
from catalog.models.scripts import Script


class Document(models.Model):
    """A JSON value: a schema, another trait, or the text of SQL."""

    digest = models.TextField()
    body = models.BinaryField()
    column_count = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest"], name="document_digest")]


class Column(models.Model):
    """A column of a schema document, for search. Datasets with equal schemas share these rows."""

    document = models.ForeignKey(Document, related_name="columns", **UNCHECKED)
    name = models.TextField()
    lookup = models.TextField()


class StoredTrait(facts.Value, frozen=True):
    dataset: int
    key: facts.TraitKey
    document: int | None
    declared: bool


class ReportBody(facts.Value, frozen=True):
    report: facts.Report[int]
    traits: tuple[StoredTrait, ...]
    datasets: tuple[int, ...]


decode_columns = msgspec.json.Decoder(tuple[facts.Column, ...]).decode
decode_assertions = msgspec.json.Decoder(tuple[facts.Assertion, ...]).decode
decode_report = msgspec.msgpack.Decoder(ReportBody).decode


class Report(models.Model):
    digest = models.TextField()
    #: A `ReportBody` as MessagePack.
    body = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest"], name="report_digest")]


class Mention(models.Model):
    """A report names an identifier."""

    dataset = models.ForeignKey(Dataset, related_name="mentions", **UNCHECKED)
    report = models.ForeignKey(Report, related_name="mentions", **UNCHECKED)
    process = models.ForeignKey(Process, related_name="+", **UNCHECKED)
    #: The report names it as an output, or in a change.
    writes = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "writes", "process", "report"], name="mention_dataset")
        ]


class Observation(models.Model):
    report = models.ForeignKey(Report, related_name="observations", **UNCHECKED)
    process = models.ForeignKey(Process, related_name="observations", **UNCHECKED)
    run = models.ForeignKey(Run, null=True, related_name="observations", **UNCHECKED)
    moment = models.BigIntegerField()
    state = models.SmallIntegerField()
    sql = models.ForeignKey(Document, null=True, related_name="+", **UNCHECKED)
    #: Set if it was read from SQL, and is withdrawn when that is read again.
    script = models.ForeignKey(Script, null=True, related_name="observations", **UNCHECKED)

    class Meta:
        indexes = [
            models.Index(
                fields=["script"],
                name="observation_script",
                condition=models.Q(script__isnull=False),
            ),
            models.Index(fields=["report", "moment"], name="observation_report"),
            models.Index(fields=["process", "moment"], name="observation_process"),
            models.Index(fields=["run", "state", "report", "moment"], name="observation_run"),
        ]
