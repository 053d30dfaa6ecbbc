"""Views of the explorer that are too long for a link."""

from django.db import models

from catalog.models.base import Entity, now


class ShortLink(Entity):
    """Its ID is a hash of the query, so that copying a view again stores nothing new."""

    query = models.TextField()
    created = models.BigIntegerField(default=now)
