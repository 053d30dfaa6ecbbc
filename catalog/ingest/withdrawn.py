"""Datasets that only a deleted pipeline or a pruned file has named.

They leave the catalog tree, and keep their past. They are not dropped, as nothing shows that they
are gone: any later mention lists them again.
"""

from collections.abc import Collection

import msgspec

from catalog import facts
from catalog.facts import DatasetName, TraitKey
from catalog.ingest.identity import unreferenced
from catalog.models import Mention, Observation, Trait, bulk
from catalog.models.base import FOREVER


def left_behind(ended: Collection[int], moment: int) -> tuple[facts.Trait, ...]:
    """The traits that mark what only these processes have named."""
    named = Mention.objects.filter(process__in=bulk.among(ended)).values_list("dataset", flat=True)
    alone = unreferenced(set(named), ignoring=ended).filter(
        listed=True, follows=None, followers=None
    )
    return tuple(
        facts.Trait(DatasetName(*name), TraitKey.WITHDRAWN, msgspec.json.encode(moment))
        for name in sorted(alone.values_list("source__name", "reported_name"))
    )


def marked(datasets: Collection[int]) -> set[int]:
    rows = Trait.objects.filter(
        dataset__in=bulk.among(datasets), valid_to=FOREVER, key=TraitKey.WITHDRAWN
    )
    return set(rows.values_list("dataset", flat=True))


def is_still_withdrawn(dataset: int, moment: int) -> bool:
    """No run has named it, nor anything since, nor has it been given another name."""
    seen = Observation.objects.filter(report__mentions__dataset=dataset)
    is_named = seen.filter(moment__gt=moment).exists() or seen.exclude(run=None).exists()
    return not (is_named or Mention.objects.filter(dataset__merged_into=dataset).exists())
