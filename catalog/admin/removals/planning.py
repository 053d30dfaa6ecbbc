"""What a removal covers, and whether the caller may make it."""

from collections.abc import Collection

from django.db.models import Exists, Max, OuterRef

from catalog import facts
from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, Origin, ProcessName, TraitKey
from catalog.graph import pipelines
from catalog.graph.dataset_walk import Anchor, with_tasks
from catalog.graph.identifiers import all_names
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.ingest.permissions import Permissions
from catalog.ingest.removals.archive import reports_of
from catalog.ingest.removals.scope import Scope, observations
from catalog.ingest.reports import written_names
from catalog.models import Dataset, Observation, Process, Script, Trait, bulk
from catalog.models.base import FOREVER
from catalog.models.evidence import decode_report
from catalog.models.links import LinkFile
from catalog.models.manual_links import ManualLink
from catalog.models.pipelines import Pipeline, decode_ends
from catalog.models.tags import ColumnTag


def standing(identifiers: Collection[int]) -> set[int]:
    rows = Dataset.objects.filter(pk__in=bulk.among(identifiers)).values_list("pk", "merged_into")
    return {merged or pk for pk, merged in rows}


def may_change(access: Access, written: Collection[int]) -> bool:
    """MODIFY on a table covers the names that it had before."""
    datasets = set(map(Lineage(access).current, standing(written)))
    return access.may_modify_everything or access.modifiable(datasets) == datasets


def plan(access: Access, subject: Anchor, moment: int) -> tuple[Scope, set[int], set[int]]:
    """Also returns the datasets and the processes of the evidence that it covers."""
    everyone = Lineage(Access())
    datasets, processes = set[int](), set[int]()
    if isinstance(subject, Dataset):
        datasets = {row.pk for row in all_names(everyone, subject.pk)}
        processes = _with_no_other_work(access, datasets)
    else:
        processes = with_tasks(everyone, subject.pk)
    own = observations(processes=processes) if isinstance(subject, Process) else []
    scripts = {x.script_id for x in own if x.script_id}
    rows = observations(datasets, processes, scripts)
    stated = reports_of(rows).values()
    written = datasets.union(*(written_names(x.body.report) for x in stated))
    if isinstance(subject, Dataset):
        _check_dataset(access, subject, datasets, written)
    else:
        _check_process(access, subject, processes, written)
    scope = Scope(
        frozenset(datasets),
        frozenset(processes),
        frozenset(scripts),
        last_script=Script.objects.aggregate(last=Max("pk"))["last"] or 0,
        ahead=frozenset((x.process_id, x.moment) for x in rows if x.moment > moment),
        written=frozenset(written),
    )
    named = datasets.union(*(x.body.datasets for x in stated))
    return scope, named, processes.union(x.process_id for x in rows)


def _speaks_for(access: Access, processes: Collection[int]) -> set[int]:
    """Those that the caller may report, and so may also take back."""
    permissions, allowed = Permissions(access), set()
    rows = Process.objects.filter(pk__in=bulk.among(processes))
    for pk, workspace, name in rows.values_list("pk", "workspace__name", "name"):
        process = facts.Process(ProcessName(workspace, name))
        try:
            permissions.vet(facts.Observation(0, process, facts.Report(Origin.SQL)))
        except ForbiddenError:
            continue
        allowed.add(pk)
    return allowed


def _with_no_other_work(access: Access, datasets: set[int]) -> set[int]:
    """The processes that have written only this dataset, or that have named no other."""
    naming = {x.process_id for x in observations(datasets)}
    written: dict[int, set[int]] = {pk: set() for pk in naming}
    named: dict[int, set[int]] = {pk: set() for pk in naming}
    for _, process, body in reports_of(observations(processes=naming)).values():
        written[process].update(written_names(body.report))
        named[process].update(body.datasets)
    return _speaks_for(access, [pk for pk in naming if (written[pk] or named[pk]) <= datasets])


def _check_dataset(access: Access, dataset: Dataset, names: set[int], written: set[int]) -> None:
    if not access.modifiable([dataset.pk]):
        raise ForbiddenError(f"Removing {dataset.name} needs MODIFY on it.")
    if not may_change(access, written):
        raise ForbiddenError(
            f"Removing {dataset.name} needs MODIFY on all that is written together with it or "
            "from it, as their lineage changes too."
        )
    for pipeline in Pipeline.objects.select_related("calculation"):
        versions = [x.ends for x in (pipeline, pipeline.calculation) if x]
        ends = pipelines.standing(end.name for x in versions for end in decode_ends(x))
        if not names.isdisjoint(ends.values()):
            which = f"The pipeline {pipeline.name}" if pipelines.may_see(access, pipeline) else ""
            raise BadInputError(
                f"{which or 'A pipeline'} names {dataset.name}. "
                "Correct and calculate it, or delete it, first."
            )
    if _is_in_file_of_links(names):
        raise BadInputError(
            f"An imported file of links names {dataset.name}. Import it without that first."
        )
    everyone = Lineage(Access())
    neighbours = everyone.neighbour_counts
    has_readers = neighbours([dataset.pk], Direction.DOWNSTREAM)[dataset.pk]
    if has_readers and neighbours([dataset.pk], Direction.UPSTREAM)[dataset.pk]:
        raise BadInputError(
            f"Data flows through {dataset.name}, so removing it would hide where other data comes "
            "from. Remove or correct the process that writes it, or those that read it, first."
        )
    if has_readers and _is_tagged(names):
        raise BadInputError(
            f"{dataset.name} has tags, which the datasets that are made from it would lose. "
            "Remove the tags, or remove or correct the processes that read it, first."
        )


def _is_in_file_of_links(names: set[int]) -> bool:
    files = LinkFile.objects.filter(removed=False, process=OuterRef("process"))
    current = Observation.objects.filter(Exists(files.filter(imported__lte=OuterRef("moment"))))
    naming = current.filter(report__mentions__dataset__in=bulk.among(names))
    for body in map(decode_report, naming.values_list("report__body", flat=True)):
        # An output with no feeds only ends the links of an earlier version.
        linked = (x for x in body.report.outputs if x.feeds)
        named = {pk for x in linked for pk in (x.dataset, *(feed.source for feed in x.feeds))}
        named.update((x.dataset for x in body.traits), (x.dataset for x in body.report.changes))
        if not names.isdisjoint(named):
            return True
    return False


def _is_tagged(names: set[int]) -> bool:
    ids = bulk.among(names)
    reported = Trait.objects.filter(dataset__in=ids, key=TraitKey.TAGS, valid_to=FOREVER)
    return ColumnTag.objects.filter(dataset__in=ids).exists() or reported.exists()


def _check_process(
    access: Access,
    process: Process,
    family: set[int],
    written: set[int],
) -> None:
    if not may_change(access, written) or _speaks_for(access, family) != family:
        raise ForbiddenError(
            f"Removing {process.name} needs the right to record it and its tasks, "
            "and MODIFY on every dataset that they have written."
        )
    ids = bulk.among(family)
    if Pipeline.objects.filter(calculation__process__in=ids).exists():
        raise BadInputError(f"{process.name} is a saved pipeline. Delete the pipeline first.")
    is_linking = (
        LinkFile.objects.filter(process__in=ids, removed=False).exists()
        or ManualLink.objects.filter(process__in=ids, valid_to=FOREVER).exists()
    )
    if is_linking:
        raise BadInputError(f"{process.name} holds manual links. Remove those links first.")
