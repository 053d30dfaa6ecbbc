import secrets
import time
from typing import Any

from django.db import models

BEGINNING = -(2**62)
FOREVER = 2**62

# Options for links between the recorder's own tables. It writes them in bulk under one lock, and
# each table lists the indexes that it needs.
UNCHECKED: dict[str, Any] = {
    "on_delete": models.DO_NOTHING,
    "db_constraint": False,
    "db_index": False,
}


def now() -> int:
    return time.time_ns() // 1000


def new_uid() -> str:
    return secrets.token_hex(10)


def new_dated_uid() -> str:
    """An ID that starts with the time, so that new rows of a large table index together."""
    return f"{int(time.time()):08x}{secrets.token_hex(6)}"


class Entity(models.Model):
    """Something with an opaque, stable ID."""

    uid = models.TextField(default=new_uid)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["uid"], name="%(class)s_uid")]


class Interval(models.Model):
    """Holds from one moment of event time up to, and not at, another."""

    valid_from = models.BigIntegerField()
    valid_to = models.BigIntegerField()

    class Meta:
        abstract = True

    def holds_at(self, moment: int) -> bool:
        return self.valid_from <= moment < self.valid_to


def in_force(moment: int) -> models.Q:
    return models.Q(valid_from__lte=moment, valid_to__gt=moment)


#: Reads as of this moment see the latest state, even if a sender's clock is ahead.
NOW = FOREVER - 1
