"""What the associations and classes of Informatica's models mean."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from catalog.facts import DatasetKind, FlowType


class Level(StrEnum):
    RESOURCE = "source"
    CONTAINER = "catalog or schema"
    DATASET = "dataset"
    COLUMN = "column"


class Association(NamedTuple):
    name: str
    #: The kinds that each end may be, the usual one first.
    sources: tuple[Level, ...]
    targets: tuple[Level, ...]
    #: The source is the parent of the target. Otherwise it is lineage.
    contains: bool = False
    flow: FlowType | None = None


RESOURCE, CONTAINER, DATASET, COLUMN = ((level,) for level in Level)
RELATIONAL = "com.infa.odin.models.relational."
OLDER_RELATIONAL = "com.infa.ldm.relational."
RELATIONAL_PARENTS = {
    ("Database", "Schema"): (CONTAINER + RESOURCE, CONTAINER),
    ("Schema", "Table"): (CONTAINER, DATASET),
    ("Schema", "View"): (CONTAINER, DATASET),
    ("Table", "Column"): (DATASET, COLUMN),
    ("View", "ViewColumn"): (DATASET, COLUMN),
}
ASSOCIATIONS = (
    Association("core.DataSetDataFlow", DATASET, DATASET),
    Association("core.DirectionalDataFlow", COLUMN, COLUMN, flow=FlowType.TRANSFORMATION),
    Association("core.ResourceParentChild", RESOURCE + CONTAINER, CONTAINER + DATASET, True),
    Association("core.DataSourceParentChild", CONTAINER, DATASET + CONTAINER, True),
    Association("core.DataSetToDataElementParentship", DATASET, COLUMN, True),
    Association("core.DataSetControlFlow", DATASET, DATASET),
    Association("core.DirectionalControlFlow", COLUMN, COLUMN + DATASET, flow=FlowType.CONDITIONAL),
    Association("core.DataSourceDataFlow", CONTAINER, CONTAINER),
    Association("core.DataSourceControlFlow", CONTAINER, CONTAINER),
    *(
        Association(name, *ends, True)
        for (parent, child), ends in RELATIONAL_PARENTS.items()
        for name in (f"{RELATIONAL}{parent}To{child}", f"{OLDER_RELATIONAL}{parent}{child}")
    ),
)
_BY_NAME = {
    spelling.lower(): association
    for association in ASSOCIATIONS
    for spelling in (association.name, association.name.rpartition(".")[2])
}
#: By how a class's name ends.
CLASSES: dict[tuple[str, ...], tuple[Level, DatasetKind | None]] = {
    ("resource",): (Level.RESOURCE, None),
    ("datasource", "database", "catalog", "schema", "folder"): (Level.CONTAINER, None),
    ("column", "dataelement", "field"): (Level.COLUMN, None),
    ("view",): (Level.DATASET, DatasetKind.VIEW),
    ("report", "dashboard"): (Level.DATASET, DatasetKind.DASHBOARD),
    ("file",): (Level.DATASET, DatasetKind.VOLUME),
    ("topic", "stream"): (Level.DATASET, DatasetKind.STREAM),
    ("table", "dataset"): (Level.DATASET, DatasetKind.TABLE),
}


def association_named(text: str) -> Association | None:
    return _BY_NAME.get(text.lower())


@lru_cache(maxsize=256)
def nearest_association(text: str) -> str | None:
    found = get_close_matches(text.lower()[:100], _BY_NAME, 1, 0.4)
    return _BY_NAME[found[0]].name if found else None


@lru_cache(maxsize=256)
def class_named(text: str) -> tuple[Level | None, DatasetKind | None]:
    word = text.lower().removesuffix("s")
    return next((x for endings, x in CLASSES.items() if word.endswith(endings)), (None, None))


def either(levels: Iterable[Level]) -> str:
    return " or ".join(f"a {level}" for level in levels)
