"""Keeps a dataset's place in the catalog tree in step with its names and traits."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import msgspec

from catalog.facts import DatasetKind, DatasetName, TraitKey
from catalog.ingest.identity import Containers
from catalog.ingest.withdrawn import unclaimed
from catalog.models import Absence, Dataset, Trait, bulk
from catalog.models.base import FOREVER
from catalog.models.search import note_changes
from catalog.readers import names

LISTED_TRAITS = frozenset(
    {
        TraitKey.KIND,
        TraitKey.HIERARCHY,
        TraitKey.STORAGE,
        TraitKey.LOCATION,
        TraitKey.NAME,
        TraitKey.WITHDRAWN,
    }
)


def relist(identifiers: Collection[int]) -> None:
    if not identifiers:
        return
    rows = Dataset.objects.filter(pk__in=bulk.among(identifiers))
    before = list(rows.values_list("pk", "merged_into", "schema", "label", "kind"))
    standing = {merged or pk for pk, merged, *_ in before}
    # A removed dataset keeps its kind and its place, which decides who may see its removal.
    removed = Dataset.objects.filter(pk__in=bulk.among(standing), removed_at__gt=0)
    unlisted = set(identifiers).difference(standing).union(removed.values_list("pk", flat=True))
    standing -= unlisted
    traits = _traits(standing)
    current = Absence.objects.filter(dataset__in=bulk.among(standing), valid_to=FOREVER)
    absent = set(current.values_list("dataset", flat=True))
    if marked := [pk for pk in standing if TraitKey.WITHDRAWN in traits[pk]]:
        absent |= unclaimed(marked)
    containers = Containers()
    parts = Dataset.objects.filter(follows__in=bulk.among(standing), role=Dataset.Role.PART)
    holders = set(parts.filter(key__startswith="/").values_list("follows", flat=True))
    listings = {}
    for pk, name in _best_names(standing, traits).items():
        implied = DatasetKind.VOLUME if pk in holders else names.default_kind(name)
        kind = DatasetKind(traits[pk].get(TraitKey.KIND) or implied)
        location = None if pk in absent else _location(name, traits[pk])
        listings[pk] = (*_listing(containers, name, kind, traits[pk]), location, pk not in absent)
    kept = {(pk, *listing) for pk, _, *listing in before}
    note_changes(
        pk
        for pk, (schema, _, label, kind, *_) in listings.items()
        if (pk, schema, label, kind) not in kept
    )
    bulk.update(Dataset, "schema_id name label kind format location listed", listings)
    bulk.update(Dataset, "location listed", dict.fromkeys(unlisted, (None, False)))


def _best_names(
    datasets: Collection[int], traits: Mapping[int, dict[str, Any]]
) -> dict[int, DatasetName]:
    """Each dataset's display name. Prefers a name with no leader, then one that an owner chose."""
    ranked = defaultdict(list)
    for link in ("pk", "merged_into"):
        rows = Dataset.objects.filter(**{f"{link}__in": bulk.among(datasets)})
        for pk, source, text, role in rows.values_list(
            link, "source__name", "reported_name", "role"
        ):
            name, is_chosen = (
                DatasetName(source, text),
                traits[pk].get(TraitKey.NAME) == [source, text],
            )
            ranked[pk].append((role is not None, not is_chosen, names.display_rank(name), name))
    return {pk: min(found)[-1] for pk, found in ranked.items()}


def _traits(datasets: Collection[int]) -> dict[int, dict[str, Any]]:
    traits: dict[int, dict[str, Any]] = defaultdict(dict)
    rows = Trait.objects.filter(
        dataset__in=bulk.among(datasets), valid_to=FOREVER, key__in=LISTED_TRAITS
    )
    for dataset, key, body in rows.values_list("dataset", "key", "document__body"):
        traits[dataset][key] = msgspec.json.decode(body)
    return traits


def _location(name: DatasetName, traits: dict[str, Any]) -> str | None:
    is_declared = traits.get(TraitKey.KIND) == DatasetKind.VOLUME
    if not is_declared or names.default_kind(name) is DatasetKind.VOLUME:
        return None
    folder = traits.get(TraitKey.LOCATION)
    return names.full_name(DatasetName(*folder)) if folder else ""


def _listing(
    containers: Containers, name: DatasetName, kind: DatasetKind, traits: dict[str, Any]
) -> bulk.Row:
    storage = traits.get(TraitKey.STORAGE, {})
    layer = storage.get("Storage layer")
    # A table format such as Delta is more useful to show than the format of its files.
    is_table_format = (layer or "").lower() in {"delta", "iceberg", "hudi", "paimon"}
    shown = layer if is_table_format else storage.get("File format") or layer
    return (*containers.listing(name, kind, tuple(traits.get(TraitKey.HIERARCHY, ()))), shown)
