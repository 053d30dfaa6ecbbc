"""Registers volumes: names for folders, to which the paths beneath them belong."""

from collections.abc import Sequence
from typing import TypedDict

import msgspec
from django.db.models import Count, QuerySet

from catalog.access import Access, ForbiddenError
from catalog.facts import (
    BadInputError,
    Change,
    ChangeKind,
    DatasetKind,
    DatasetName,
    Observation,
    Origin,
    Report,
    Trait,
    TraitKey,
)
from catalog.graph import shapes, summaries
from catalog.graph.lineage import Lineage
from catalog.ingest import aliases
from catalog.ingest.context import importing
from catalog.ingest.identity import unreferenced
from catalog.models import Dataset
from catalog.models.base import now
from catalog.models.versions import require_version, version_of
from catalog.names import lookup
from catalog.readers import names
from catalog.readers.openlineage.datasets import check_name, identifier
from catalog.readers.openlineage.events import definition_of


class Volume(TypedDict):
    dataset: shapes.DatasetSummary
    location: str | None
    path_count: int
    can_modify: bool
    version: str


class RegisteredVolume(Volume):
    #: Its earlier location, if its name was taken.
    moved_from: str | None


def volumes(access: Access) -> QuerySet[Dataset]:
    return access.datasets().filter(location__isnull=False).order_by("name", "pk")


def present(lineage: Lineage, rows: Sequence[Dataset]) -> list[Volume]:
    ids = [row.pk for row in rows]
    shown, modifiable = summaries.datasets(lineage, ids), lineage.access.modifiable(ids)
    parts = Dataset.objects.filter(merged_into__in=ids, role=Dataset.Role.PART)
    counts = dict(parts.values_list("merged_into").annotate(count=Count("*")))
    return [
        {
            "dataset": shown[row.pk],
            "location": row.location or None,
            "path_count": counts.get(row.pk, 0),
            "can_modify": row.pk in modifiable,
            "version": version_of(row.location),
        }
        for row in rows
    ]


def register(
    access: Access, name: str, location: str, namespace: str | None, version: str | None
) -> RegisteredVolume:
    """Registering it again moves it, unless `version` says that none was expected."""
    folder = _folder(location.strip())
    volume = _name(access, name.strip(), namespace)
    if not access.may_modify_source(folder.namespace):
        raise ForbiddenError(
            f"Registering a volume needs MODIFY on the source of its location, {folder.namespace}."
        )
    uri = names.full_name(folder)
    values = {
        TraitKey.KIND: DatasetKind.VOLUME,
        TraitKey.LOCATION: folder,
        TraitKey.STORAGE: {"Location": uri},
    }
    traits = [Trait(volume, key, msgspec.json.encode(value)) for key, value in values.items()]
    row = Dataset.objects.filter(source__name=volume.namespace, key=names.identity_key(volume))
    with importing(access) as context, context.lock():
        stated = context.vet(_observation(Change(ChangeKind.DECLARE, volume), traits))
        own = {merged or pk for pk, merged in row.values_list("pk", "merged_into")}
        if Dataset.objects.filter(pk__in=own, listed=True).exclude(kind=DatasetKind.VOLUME):
            raise BadInputError(f"{volume.name} exists, and is not a volume. Choose another name.")
        if Dataset.objects.filter(location=uri).exclude(pk__in=own):
            raise BadInputError(f"Another volume is registered at {uri}.")
        earlier = Dataset.objects.filter(pk__in=own).values_list("location", flat=True).first()
        if earlier != uri:
            require_version(version, earlier, f"The volume {volume.name}")
        context.record([stated])
    made = row.get()
    # The volume may have made a schema that the caller's grants now reach.
    (shown,) = present(Lineage(Access(access.user, access.token)), [made.merged_into or made])
    return {**shown, "moved_from": earlier if earlier and earlier != uri else None}


def remove(access: Access, volume: Dataset, version: str | None = None) -> None:
    """Its paths become datasets of their own again."""
    # Drops each of its names, so that undoing a merge does not bring it back.
    own = aliases.alias_groups([volume.pk]).keys()
    rows = Dataset.objects.filter(pk__in=own).exclude(pk__in=unreferenced(own))
    with importing(access) as context, context.lock():
        volume.refresh_from_db(fields=["location"])
        require_version(version, volume.location, f"The volume {volume.name}")
        context.record(_observation(Change(ChangeKind.DROP, row.identifier)) for row in rows)


def _observation(change: Change[DatasetName], traits: Sequence[Trait] = ()) -> Observation:
    report = Report(Origin.SQL, changes=(change,))
    return Observation(now(), definition_of(change.dataset), report, traits=tuple(traits))


def _folder(location: str) -> DatasetName:
    folder = names.path_name(f"file:{location}" if location.startswith("/") else location)
    if folder is None:
        raise BadInputError("A location is an absolute path, or a URI such as s3://bucket/folder.")
    check_name(folder.namespace, folder.name)
    return folder


def _name(access: Access, name: str, namespace: str | None) -> DatasetName:
    """With no namespace, uses the source of the dataset, schema or catalog of that name."""
    parts = names.name_parts(name)
    if not name or "/" in name or name.startswith(names.STAGE_MARK) or len(parts) > 3:
        raise BadInputError(f"A volume is named like catalog.schema.volume, not {name[:80]!r}.")
    lineage = Lineage(access)
    for kind, text in (("dataset", name), ("schema", ".".join(parts[:-1])), ("catalog", parts[0])):
        if not namespace and (found := lookup.all_named(lineage, kind, text)):
            sources = sorted({lookup.candidate(x)["namespace"] for x in found})
            if len(sources) > 1:
                raise BadInputError(f"{text} is in {' and '.join(sources)}. Give a namespace.")
            (namespace,) = sources
    return identifier(namespace or names.DEFAULT, name, is_table=True)
