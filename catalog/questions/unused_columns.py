"""Which dashboards use each column of a dataset, and so which columns none of them uses."""

from typing import TypedDict

from catalog.facts import DatasetKind
from catalog.graph import gaps, shapes, summaries
from catalog.graph.column_walk import ColumnWalk
from catalog.graph.columns import known_columns
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import Dataset

NO_DASHBOARDS = gaps.gap("no_dashboards", "No dashboard that you may see has been imported.")


class ColumnUse(TypedDict):
    column: str
    #: They show it, or something made from it, or it decides their rows.
    dashboards: list[shapes.Ref]
    #: False if a gap lies downstream of it, so that more may use it.
    is_sure: bool


class ColumnUses(shapes.Completeness):
    dataset: shapes.Ref
    results: list[ColumnUse]


def column_uses(lineage: Lineage, dataset: Dataset) -> ColumnUses:
    lacking, reached = list[shapes.Gap](), dict[str, tuple[set[int], bool]]()
    has_any = lineage.access.datasets().filter(kind=DatasetKind.DASHBOARD, listed=True).exists()
    for column in known_columns(lineage, [dataset.pk])[dataset.pk]:
        name = column["name"]
        walk = ColumnWalk(lineage, dataset.pk, name, Direction.DOWNSTREAM, influences=True)
        own = [*gaps.of_omissions(walk.omissions), *walk.gaps()]
        lacking += own
        # A dashboard that only filters by it may have no column at all.
        ends = {pk for pk, _ in walk.distances} | walk.decided
        reached[name] = ends, has_any and not own
    ends = {pk for own, _ in reached.values() for pk in own}
    cards, dropped = summaries.datasets(lineage, ends), lineage.dropped(ends)
    dashboards: dict[int, shapes.Ref] = {
        pk: {"id": card["id"], "name": card["name"]}
        for pk, card in sorted(cards.items(), key=lambda x: x[1]["name"])
        if card["kind"] is DatasetKind.DASHBOARD and pk not in dropped
    }
    if not lineage.columns.schemas([dataset.pk]).get(dataset.pk):
        message = f"The columns of {dataset.name} are known only as far as lineage names them."
        lacking.append(gaps.gap("unknown_columns", message))
    return {
        "dataset": {"id": dataset.uid, "name": dataset.name},
        "results": [
            {
                "column": name,
                "dashboards": [ref for pk, ref in dashboards.items() if pk in own],
                "is_sure": is_sure,
            }
            for name, (own, is_sure) in reached.items()
        ],
        **gaps.completeness(() if has_any else [NO_DASHBOARDS], gaps.capped(lacking)),
    }
