"""The summaries of imports."""

from django.conf import settings
from django.db import models

from catalog.models.base import UNCHECKED, Entity, now


class ImportRecord(Entity):
    """One run of an import command. Those with one kind and name are each other's history."""

    kind = models.TextField()
    name = models.TextField()
    #: Null for a local command that acts as an administrator.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, related_name="+", **UNCHECKED)
    created = models.BigIntegerField(default=now)
    #: An `ImportSummary` as JSON.
    summary = models.TextField()
    #: JSON, compressed with Zstandard: its `StoredGap`s, and its `Excerpt`s by file.
    gaps = models.BinaryField()
    excerpts = models.BinaryField()
    #: Likewise, the row numbers of the datasets that it names. Null if an older version kept it.
    datasets = models.BinaryField(null=True)

    class Meta(Entity.Meta):
        verbose_name = "import"
        indexes = [models.Index(fields=["name", "kind"], name="import_name")]
