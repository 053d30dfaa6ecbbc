"""SQL that is stored, so that it can be read again, and the history of its statements."""

from django.conf import settings
from django.db import models

from catalog.models.base import UNCHECKED, Entity
from catalog.models.catalog import Dataset
from catalog.models.processes import Process, Run
from catalog.models.users import Token

#: `Script.pending` is at least this for the SQL of an event that has just been recorded.
URGENT = 1_000_000


class Script(models.Model):
    """A file, a logged query, or the `sql` facet of a run or a job event."""

    #: A script with the same key takes this one's place.
    key = models.TextField()
    moment = models.BigIntegerField()
    #: For a facet, whose text is on the observations of this process and run.
    process = models.ForeignKey(Process, null=True, related_name="+", **UNCHECKED)
    run = models.ForeignKey(Run, null=True, related_name="+", **UNCHECKED)
    text = models.TextField()
    #: An `Options` as JSON: how to read it.
    options = models.TextField()
    #: A `Pins` as JSON: what its first reading settled.
    pins = models.TextField()
    sender = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, related_name="+", **UNCHECKED)
    token = models.ForeignKey(Token, null=True, related_name="+", **UNCHECKED)
    #: How many reasons to read it again have come up since it was last read.
    pending = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], name="script_key")]
        indexes = [
            models.Index(fields=["process"], name="script_process"),
            models.Index(
                fields=["moment"], name="script_pending", condition=models.Q(pending__gt=0)
            ),
            models.Index(
                fields=["moment"], name="script_urgent", condition=models.Q(pending__gte=URGENT)
            ),
        ]

    @classmethod
    def waiting(cls) -> "models.QuerySet[Script]":
        """The pending scripts, which must be read or read again."""
        return cls.objects.filter(pending__gt=0)

    @classmethod
    def urgent(cls) -> "models.QuerySet[Script]":
        """Those of them that are read first."""
        return cls.objects.filter(pending__gte=URGENT)


class ScriptNeed(models.Model):
    """A name whose schema a script lacks. One that starts by `until` makes the script pending."""

    script = models.ForeignKey(Script, related_name="needs", **UNCHECKED)
    lookup = models.TextField()
    until = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["lookup", "until"], name="need_lookup"),
            models.Index(fields=["script"], name="need_script"),
        ]


class UnreadName(models.Model):
    """A word that may name a dataset, in a statement that was not understood."""

    script = models.ForeignKey(Script, related_name="+", **UNCHECKED)
    #: The `ProcessName` as JSON. Its next script takes this one's place.
    process = models.TextField()
    #: 0 if the word is not of a statement, but of a reference asset that a BI file reads.
    line = models.IntegerField()
    #: In lower case.
    word = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["word"], name="unread_word"),
            models.Index(fields=["process"], name="unread_process"),
        ]


class RoutineVersion(models.Model):
    """The procedures and functions of one name, as one process defined them from one moment on."""

    #: The user whose scripts may call them, or 0 for all administrators.
    owner = models.BigIntegerField()
    #: The last part of the name, in lower case, and a bracket.
    word = models.TextField()
    #: Empty if the script named none.
    namespace = models.TextField()
    #: A `ProcessName` as JSON.
    process = models.TextField()
    moment = models.BigIntegerField()
    #: A list of `Routine` as JSON.
    routines = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["word", "owner"], name="routine_word")]


class SessionState(models.Model):
    """A temporary table of a query log's session, or its settings, from one moment on."""

    session = models.TextField()
    name = models.TextField()
    moment = models.BigIntegerField()
    #: A `Held` as JSON.
    held = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "moment", "name"], name="session_state")
        ]


class Query(Entity):
    """One statement of a file or a query log."""

    script = models.ForeignKey(Script, related_name="queries", **UNCHECKED)
    process = models.ForeignKey(Process, null=True, related_name="queries", **UNCHECKED)
    moment = models.BigIntegerField()
    line = models.IntegerField()
    kind = models.TextField()
    text = models.TextField()
    user = models.TextField(null=True)
    #: It may name datasets that its uses do not list.
    has_gaps = models.BooleanField()

    class Meta(Entity.Meta):
        indexes = [
            models.Index(fields=["script"], name="query_script"),
            models.Index(fields=["process", "moment"], name="query_process"),
            models.Index(fields=["moment"], name="query_moment"),
        ]


class QueryUse(models.Model):
    class Role(models.TextChoices):
        READS = "reads"
        WRITES = "writes"
        #: A view's definition reads no rows.
        NAMES = "names"

    query = models.ForeignKey(Query, related_name="uses", **UNCHECKED)
    dataset = models.ForeignKey(Dataset, related_name="query_uses", **UNCHECKED)
    role = models.TextField(choices=Role)
    moment = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "role", "moment"], name="use_dataset"),
            models.Index(fields=["query"], name="use_query"),
        ]
