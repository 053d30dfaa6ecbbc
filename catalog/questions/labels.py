"""The owners and tags of many datasets at once, to filter and colour a diagram by."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypedDict

import msgspec

from catalog.facts import TraitKey
from catalog.graph.lineage import Lineage
from catalog.models import Trait, bulk
from catalog.models.base import in_force
from catalog.questions.tags.stated import own_tags


class DatasetLabels(TypedDict):
    """`tags` are those set on the dataset or on its columns, and not those that it inherits."""

    owners: list[str]
    tags: list[str]


class GraphLabels(TypedDict):
    """By the dataset's ID. One with neither owners nor tags is left out."""

    labels: dict[str, DatasetLabels]


def labels(lineage: Lineage, datasets: Mapping[int, str]) -> GraphLabels:
    """The caller must be allowed to see the datasets."""
    found: dict[str, DatasetLabels] = defaultdict(lambda: {"owners": [], "tags": []})
    owners = Trait.objects.filter(
        in_force(lineage.moment), key=TraitKey.OWNERS, dataset__in=bulk.among(datasets)
    )
    for pk, body in owners.values_list("dataset", "document__body"):
        if names := msgspec.json.decode(body):
            found[datasets[pk]]["owners"] = names
    for pk, tag in sorted({(own.dataset, own.tag) for own in own_tags(lineage, datasets)}):
        found[datasets[pk]]["tags"].append(tag)
    return {"labels": dict(found)}
