"""Source > catalog > schema > dataset."""

from django.db import models
from django.db.models.functions import Lower

from catalog.facts import DatasetName
from catalog.models.base import UNCHECKED, Entity


class Source(Entity):
    name = models.TextField()

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["name"], name="source_name"),
        ]


class Container(Entity):
    name = models.TextField()
    #: Equal for two spellings that the platform treats as one name.
    key = models.TextField()
    #: Made by DDL, so it is listed even while it is empty.
    declared = models.BooleanField(default=False)

    class Meta(Entity.Meta):
        abstract = True


class Catalog(Container):
    source = models.ForeignKey(Source, related_name="catalogs", **UNCHECKED)
    #: Its datasets are end points of a walk.
    external = models.BooleanField(default=False)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["source", "key"], name="catalog_key"),
        ]


class Schema(Container):
    catalog = models.ForeignKey(Catalog, related_name="schemas", **UNCHECKED)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["catalog", "key"], name="schema_key"),
        ]


class Dataset(Entity):
    """One identifier as it was reported.

    Of the identifiers that aliases join, the oldest is the standing row, and the others are merged
    into it. Evidence points at any of them; derived lineage only at the standing row.
    """

    class Role(models.TextChoices):
        #: Another name of its leader, in a merged source.
        SAME = "same"
        #: A path in a volume, or a placeholder. It shares its leader's lineage, but is never the
        #: standing row, and never describes, drops or replaces the leader.
        PART = "part"

    source = models.ForeignKey(Source, related_name="+", **UNCHECKED)
    key = models.TextField()
    reported_name = models.TextField()
    #: The full name in lower case, for finding it.
    lookup = models.TextField()
    merged_into = models.ForeignKey("self", null=True, related_name="other_names", **UNCHECKED)
    #: Its leader: like an alias, but set and cleared by `catalog.ingest.alias_rules`.
    follows = models.ForeignKey("self", null=True, related_name="followers", **UNCHECKED)
    role = models.TextField(choices=Role, null=True)
    edited_description = models.TextField(null=True)

    # The listing, derived from the best of its names and its current traits.
    schema = models.ForeignKey(Schema, related_name="datasets", **UNCHECKED)
    name = models.TextField()
    label = models.TextField()
    kind = models.TextField()
    format = models.TextField(null=True)
    #: Set for a live volume that has a name of its own: the URI that it covers, or else empty.
    location = models.TextField(null=True)
    #: It is a standing row, and is not dropped, renamed or removed.
    listed = models.BooleanField()

    #: `sales.orders` for `dw.sales.orders`, so that the shorter name finds it. Else null.
    ending = models.TextField(null=True)
    #: When `edited_description` was last set or cleared. Release 0.1.0 did not keep that.
    described_at = models.BigIntegerField(null=True)
    #: Set while removals have left no evidence of it. The row keeps its ID, grants and tags.
    removed_at = models.BigIntegerField(null=True)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["source", "key"], name="dataset_key"),
        ]
        indexes = [
            models.Index(fields=["lookup"], name="dataset_lookup"),
            models.Index(Lower("label"), name="dataset_label"),
            # Covers all the columns that counting and searching read.
            models.Index(
                fields=["schema", "listed", "merged_into", "lookup"], name="dataset_schema"
            ),
            models.Index(
                fields=["merged_into"],
                name="dataset_merged",
                condition=models.Q(merged_into__isnull=False),
            ),
            *(
                models.Index(
                    fields=[field],
                    name=f"dataset_{field}",
                    condition=models.Q(**{f"{field}__isnull": False}),
                )
                for field in ("follows", "location", "ending", "removed_at")
            ),
        ]

    @property
    def identifier(self) -> DatasetName:
        return DatasetName(self.source.name, self.reported_name)


class Alias(Entity):
    """Two identifiers are one dataset. A removed alias stays, so that no event restores it."""

    first = models.ForeignKey(Dataset, related_name="+", **UNCHECKED)
    second = models.ForeignKey(Dataset, related_name="+", **UNCHECKED)
    removed = models.BooleanField(default=False)

    class Meta(Entity.Meta):
        constraints = [
            *Entity.Meta.constraints,
            models.UniqueConstraint(fields=["first", "second"], name="alias_ends"),
        ]
        indexes = [models.Index(fields=["second"], name="alias_second")]
