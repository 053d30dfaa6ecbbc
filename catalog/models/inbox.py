import zstandard
from django.conf import settings
from django.db import models

from catalog.models.base import UNCHECKED
from catalog.models.users import Token


class InboxEvent(models.Model):
    """An event as it was accepted, redacted and compressed."""

    class State(models.TextChoices):
        PENDING = "pending"
        FAILED = "failed"
        DONE = "done"

    digest = models.TextField()
    body = models.BinaryField()
    subject = models.TextField()
    received = models.BigIntegerField()
    #: Null for a local command that acts as an administrator.
    sender = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, related_name="+", **UNCHECKED)
    token = models.ForeignKey(Token, null=True, related_name="+", **UNCHECKED)
    state = models.TextField(choices=State)
    attempts = models.IntegerField(default=0)
    #: The moment at which a worker's lease on it ends.
    leased_until = models.BigIntegerField(default=0)
    reason = models.TextField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest"], name="inbox_digest")]
        indexes = [models.Index(fields=["state", "id"], name="inbox_state")]

    @property
    def text(self) -> bytes:
        return zstandard.decompress(bytes(self.body))


class InboxReading(models.Model):
    """What was read in a pending event when it was accepted, so that it is not read twice.

    A table of its own, as the room that it leaves is then used again.
    """

    digest = models.TextField(primary_key=True)
    body = models.BinaryField()
