"""What belongs to Django's users and groups: tokens, grants, preferences and their audit."""

from django.conf import settings
from django.db import models

from catalog.models.base import Entity
from catalog.models.computes import Compute


class Token(Entity):
    class Scope(models.TextChoices):
        ALL = "all"
        INGEST = "ingest"
        READ = "read"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.TextField()
    digest = models.TextField(unique=True)
    scope = models.TextField(choices=Scope, default=Scope.ALL)
    #: If not empty, the only sources whose lineage it may state.
    sources = models.JSONField(default=list)
    #: A compute's token does nothing but send that compute's events.
    compute = models.ForeignKey(Compute, models.SET_NULL, null=True, related_name="tokens")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked = models.BooleanField(default=False)


class Grant(Entity):
    class Privilege(models.TextChoices):
        BROWSE = "BROWSE"
        SELECT = "SELECT"
        MODIFY = "MODIFY"
        SUPER = "SUPER"

    class Level(models.TextChoices):
        SOURCE = "source"
        CATALOG = "catalog"
        SCHEMA = "schema"
        DATASET = "dataset"
        WORKSPACE = "workspace"
        EVERYTHING = "everything"

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="grants"
    )
    group = models.ForeignKey("auth.Group", models.CASCADE, null=True, related_name="grants")
    privilege = models.TextField(choices=Privilege)
    level = models.TextField(choices=Level)
    object_id = models.BigIntegerField()
    #: Tells which table had the name then. Release 0.1.0 did not keep that.
    created = models.BigIntegerField(null=True)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            *(
                models.UniqueConstraint(
                    fields=[holder, "privilege", "level", "object_id"], name=f"{holder}_grant_once"
                )
                for holder in ("user", "group")
            ),
        ]


class Profile(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="profile")
    preferences = models.JSONField(default=dict)
    is_service = models.BooleanField(default=False)


class AuditEntry(models.Model):
    """One change, stored as text so that it outlives the objects that it names."""

    at = models.DateTimeField(auto_now_add=True)
    actor = models.TextField(null=True)
    action = models.TextField()
    detail = models.TextField()
