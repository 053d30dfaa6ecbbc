"""Keeps a dataset's place in the catalog tree in step with its names and traits."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import msgspec

from catalog.facts import DatasetKind, DatasetName, TraitKey
from catalog.ingest.identity import Containers
from catalog.models import Absence, Dataset, Trait, bulk
from catalog.models.base import FOREVER
from catalog.readers import names

LISTED_TRAITS = frozenset({TraitKey.KIND, TraitKey.HIERARCHY, TraitKey.STORAGE})


def relist(identifiers: Collection[int]) -> None:
    if not identifiers:
        return
    rows = Dataset.objects.filter(pk__in=bulk.among(identifiers))
    standing = {merged or pk for pk, merged in rows.values_list("pk", "merged_into")}
    traits = _traits(standing)
    current = Absence.objects.filter(dataset__in=bulk.among(standing), valid_to=FOREVER)
    absent = set(current.values_list("dataset", flat=True))
    containers = Containers()
    listings = {
        pk: (*_listing(containers, name, traits[pk]), pk not in absent)
        for pk, name in _best_names(standing).items()
    }
    bulk.update(Dataset, "schema_id name label kind format listed", listings)
    bulk.update(Dataset, "listed", dict.fromkeys(set(identifiers) - standing, (False,)))


def _best_names(datasets: Collection[int]) -> dict[int, DatasetName]:
    known: dict[int, list[DatasetName]] = defaultdict(list)
    for link in ("pk", "merged_into"):
        rows = Dataset.objects.filter(**{f"{link}__in": bulk.among(datasets)})
        for pk, namespace, name in rows.values_list(link, "source__name", "reported_name"):
            known[pk].append(DatasetName(namespace, name))
    return {pk: min(found, key=names.display_rank) for pk, found in known.items()}


def _traits(datasets: Collection[int]) -> dict[int, dict[str, Any]]:
    traits: dict[int, dict[str, Any]] = defaultdict(dict)
    rows = Trait.objects.filter(
        dataset__in=bulk.among(datasets), valid_to=FOREVER, key__in=LISTED_TRAITS
    )
    for dataset, key, body in rows.values_list("dataset", "key", "document__body"):
        traits[dataset][key] = msgspec.json.decode(body)
    return traits


def _listing(containers: Containers, name: DatasetName, traits: dict[str, Any]) -> bulk.Row:
    kind = DatasetKind(traits.get(TraitKey.KIND) or names.default_kind(name))
    storage = traits.get(TraitKey.STORAGE, {})
    layer = storage.get("Storage layer")
    # A table format such as Delta says more than the format of the files beneath it.
    is_table_format = (layer or "").lower() in {"delta", "iceberg", "hudi", "paimon"}
    shown = layer if is_table_format else storage.get("File format") or layer
    return (*containers.listing(name, kind, tuple(traits.get(TraitKey.HIERARCHY, ()))), shown)
