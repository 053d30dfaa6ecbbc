"""Compares the catalog before and after a removal, and words the difference for one caller."""

from collections.abc import Collection
from typing import NamedTuple, cast

from catalog.access import Access
from catalog.admin.removals import shapes
from catalog.admin.removals.planning import standing
from catalog.facts import ProcessType
from catalog.graph import gaps, summaries
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import Dataset, Process, bulk
from catalog.models.removals import RemovedProcess
from catalog.models.versions import version_of
from catalog.names.lookup import candidate
from catalog.text.plurals import counted

#: A source, a target and a process.
Edge = tuple[int | None, int | None, int]


class State(NamedTuple):
    edges: set[Edge]
    listed: set[int]
    removed_datasets: set[int]
    removed_processes: set[int]


def state(identifiers: Collection[int], processes: Collection[int]) -> State:
    """Whoever may see it."""
    lineage, datasets = Lineage(Access()), standing(identifiers)
    targets = set(map(lineage.current, datasets))
    links = [*lineage.links_of_processes(processes), *lineage.links(targets, Direction.UPSTREAM)]
    listed = Dataset.objects.filter(pk__in=bulk.among(datasets), listed=True)
    removed = Dataset.objects.filter(removed_at__gt=0, merged_into=None)
    dropped = lineage.dropped({link.target for link in links if link.target})
    return State(
        {link[1:] for link in links if link.target not in dropped},
        set(listed.values_list("pk", flat=True)),
        set(removed.values_list("pk", flat=True)),
        set(RemovedProcess.objects.values_list("process", flat=True)),
    )


def item(entity: Dataset | Process) -> shapes.RemovalItem:
    kind = cast(shapes.ItemKind, entity.kind) if isinstance(entity, Dataset) else "process"
    return {**candidate(entity), "kind": kind}


def between(
    access: Access, subject: shapes.RemovalItem, before: State, after: State
) -> shapes.RemovalEffects:
    gone = after.removed_datasets - before.removed_datasets
    gone_processes = after.removed_processes - before.removed_processes
    back = after.listed - before.listed
    ended, begun = before.edges - after.edges, after.edges - before.edges
    # A table that only loses its last input gains no lineage.
    begun -= {(None, target, process) for _, target, process in ended}
    ends = {pk for edge in ended | begun for pk in edge[:2] if pk}
    lineage = Lineage(access)
    datasets = summaries.datasets(lineage, gone | back | ends)
    processes = summaries.processes(lineage, gone_processes | {x[2] for x in ended | begun})
    names: dict[int | None, str | None] = {pk: x["name"] for pk, x in datasets.items()}
    names[None] = None

    def items(ids: set[int], process_ids: Collection[int] = ()) -> list[shapes.RemovalItem]:
        rows = Dataset.objects.filter(pk__in=bulk.among(ids & datasets.keys())).order_by("name")
        owners = Process.objects.filter(pk__in=bulk.among(processes.keys() & set(process_ids)))
        # Users know a definition as its view.
        owners = owners.exclude(type=ProcessType.DEFINITION).order_by("name")
        found: list[Dataset | Process] = [*rows.select_related("schema__catalog__source")]
        found += owners.select_related("workspace")
        return [item(x) for x in found if x.uid != subject["id"]]

    def edges(found: set[Edge]) -> list[shapes.RemovalEdge]:
        shown: list[shapes.RemovalEdge] = [
            {
                "source": names[source],
                "target": names[target],
                "process": processes[process]["name"] if process in processes else None,
            }
            for source, target, process in found
            if source in names and target in names
        ]
        return sorted(
            shown, key=lambda x: (x["target"] or "", x["source"] or "", x["process"] or "")
        )

    hidden = {
        ("dataset", "datasets"): len((gone | back | ends) - datasets.keys()),
        ("process", "processes"): len(gone_processes - processes.keys()),
    }
    answer: shapes.RemovalEffects = {
        "subject": subject,
        "also_removed": items(gone, gone_processes),
        "edges_removed": edges(ended),
        "restored": items(back),
        "edges_restored": edges(begun),
        "version": "",
        "removal": None,
        **gaps.completeness(
            gaps.gap("hidden", f"It also concerns {counted(count, *words)} that you may not see.")
            for words, count in hidden.items()
            if count
        ),
    }
    return {**answer, "version": version_of(bulk.to_json(answer))}
