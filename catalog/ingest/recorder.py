"""Records a batch of observations: evidence first, then the lineage derived from it."""

from collections.abc import Collection, Iterable, Sequence

import msgspec
from django.db.models import Q

from catalog import models
from catalog.facts import BadInputError, Observation, RunState
from catalog.ingest import aliases, removals, reports, stand_ins, stored_events
from catalog.ingest.alias_rules import volumes
from catalog.ingest.alias_rules.leaders import LeaderUpdater
from catalog.ingest.catalog_tree import relist
from catalog.ingest.derive import Derivation, News
from catalog.ingest.hooks import BEFORE_RECORDING
from catalog.ingest.identity import Identifiers, delete_unreferenced
from catalog.ingest.namesakes import store_namesakes
from catalog.ingest.processes import store_processes, store_runs
from catalog.ingest.said_before import OBSERVATION_COLUMNS, already_stored, heartbeats
from catalog.ingest.scripts import needs
from catalog.models import Alias, Assignment, Dataset, Report, bulk, statistics
from catalog.models.alias_rules import Counterparts
from catalog.models.base import BEGINNING
from catalog.models.evidence import decode_report
from catalog.models.removals import Removal

# Alias rules settle in a few rounds. Contradictory ones would hold the write lock for ever.
MAX_ROUNDS = 50
# A batch of this many is likely part of a bulk load.
BULK = 100


def record(
    observations: Sequence[Observation],
    replacing: Collection[int] = (),
    events: Collection[int] = (),
) -> set[int]:
    """Records observations in place of those of the scripts in `replacing`, and the rows `events`.

    Returns the datasets named by the old reports that were deleted.
    """
    if not observations and not replacing:
        return set()
    with bulk.write_lock():
        before, derivation = needs.watermark(), Derivation()
        observations, moved = stand_ins.rehomed(observations, events)
        withdrawn = _withdraw(replacing, derivation)
        left_runs, left_processes = _withdraw_events([*events, *moved], derivation, withdrawn)
        described = needs.with_schema({pk for named in withdrawn.values() for pk in named})
        regrouped, respelled = _store(observations, derivation) if observations else (set(), set())
        withdrawn |= _delete_empty_runs(left_runs, derivation)
        unused = reports.drop_unobserved(withdrawn)
        derivation.regrouped(regrouped)
        relisted = derivation.run() | regrouped | respelled
        new = Dataset.objects.filter(pk__gt=before.dataset).values_list("pk", flat=True)
        regrouped |= _relist_and_join(relisted, new)
        # A schema that is withdrawn leaves no new row to show it.
        lost = described - needs.with_schema(described)
        needs.mark_needs(before, regrouped | lost, own=replacing, until=derivation.evidence.until)
        if not replacing:
            apply_removals(events=[*events, *moved])
        if left_processes:
            stored_events.delete_unused_processes(left_processes)
            delete_unreferenced(unused)
        if len(observations) >= BULK:
            statistics.refresh()
    return unused


def _relist_and_join(relisted: Collection[int], others: Iterable[int]) -> set[int]:
    """Returns the identifiers that the rules regrouped."""
    touched, regrouped = {*relisted, *others}, set[int]()
    for _ in range(MAX_ROUNDS):
        if not touched:
            return regrouped
        known = volumes.registered()
        relist(relisted)
        if volumes.registered() != known:
            touched.update(Dataset.objects.filter(key__startswith="/").values_list("pk", flat=True))
        updater = LeaderUpdater()
        moved = updater.update(touched)
        relisted = _derive_again(moved)
        delete_unreferenced(updater.abandoned)
        regrouped |= moved
        # A relisted dataset may have moved into an assigned container.
        touched = set(relisted)
    raise BadInputError(
        "Merges, volumes and assignments contradict each other over these names. "
        "Undo the one that was added last."
    )


def _derive_again(regrouped: set[int]) -> set[int]:
    """Returns the datasets whose listing may have changed."""
    if not regrouped:
        return set()
    derivation = Derivation()
    derivation.regrouped(regrouped)
    return derivation.run() | regrouped


def _store(
    observations: Sequence[Observation], derivation: Derivation
) -> tuple[set[int], set[int]]:
    """Returns the identifiers that were regrouped, and those that were respelled."""
    for hook in BEFORE_RECORDING:
        hook(observations)
    digests = [reports.report_digest(observation) for observation in observations]
    processes = store_processes(observations)
    runs = store_runs(observations, processes)
    report_ids = reports.known_digests(Report, set(digests))
    new = {d: o for d, o in zip(digests, observations, strict=True) if d not in report_ids}
    pairs = {pair for observation in observations for pair in observation.aliases}
    wanted = {name for pair in pairs for name in pair}
    identifiers = Identifiers(wanted.union(*map(reports.mentioned_names, new.values())))
    ids = identifiers.ids

    regrouped = aliases.add_reported((ids[first], ids[second]) for first, second in pairs)
    for digest, (pk, body) in reports.store_reports(new, ids, processes).items():
        report_ids[digest] = pk
        derivation.evidence.remember(pk, digest, body)

    store_namesakes(new.values(), ids, processes)

    texts = {o.sql: msgspec.json.encode(o.sql) for o in observations if o.sql}
    documents = reports.store_documents(texts.values())
    rows, events, news, doubtful, same_runs = [], [], [], [], list[bulk.Row]()
    for observation, digest in zip(observations, digests, strict=True):
        process, moment = processes[observation.process.name], observation.moment
        run = runs[process, observation.run.key] if observation.run else None
        state = observation.run.state if observation.run else RunState.SUCCEEDED
        sql = documents[texts[observation.sql]] if observation.sql else None
        report, run_id = report_ids[digest], run.pk if run else None
        rows.append((report, process, run_id, moment, int(state), sql, observation.script))
        affected = moment if run is None or run.affected_from is None else run.affected_from
        started = run.started if run and digest not in new and affected != BEGINNING else BEGINNING
        news.append(News(process, report, moment, affected, started))
        if observation.script is None:
            events.append((rows[-1], (observation, process, run_id)))
            if digest not in new and (run is None or state <= run.stored_state):
                doubtful.append(rows[-1])
                same_runs += rows[-1:] if run and not run.reads_differently else ()
    idle = heartbeats(same_runs)
    if known := already_stored(doubtful):
        # The run's details may be new all the same, so it is replayed, and never as a repeat.
        pairs_of_news = zip(news, rows, strict=True)
        news = [x._replace(started=BEGINNING) if row in known else x for x, row in pairs_of_news]
    bulk.insert(models.Observation, OBSERVATION_COLUMNS, [x for x in rows if x not in known])
    derivation.observed(news)
    # A stream's SQL would otherwise be read, and its whole run replayed, at each of its events.
    if telling := [event for row, event in events if row not in idle]:
        needs.mark_facets(telling)
    return regrouped, identifiers.respelled


def _withdraw(
    ids: Collection[int], derivation: Derivation, column: str = "script_id"
) -> dict[int, tuple[int, ...]]:
    """Deletes the scripts' observations. Returns their reports, each with its datasets."""
    if not ids:
        return {}
    rows = models.Observation.objects.filter(**{f"{column}__in": bulk.among(ids)})
    found = {}
    for process, moment, pk, body in rows.values_list(
        "process", "moment", "report", "report__body"
    ):
        report = decode_report(body)
        derivation.withdrawn(process, moment, report)
        found[pk] = report.datasets
    bulk.delete(models.Observation, ids, column)
    return found


def _withdraw_events(
    ids: Collection[int], derivation: Derivation, withdrawn: dict[int, tuple[int, ...]]
) -> tuple[set[int], set[int]]:
    """Deletes observations, adding to `withdrawn`. Returns their runs and their processes."""
    if not ids:
        return set(), set()
    since = stored_events.earliest_affected(ids)
    derivation.reconsidered(since)
    rows = models.Observation.objects.filter(pk__in=bulk.among(ids)).exclude(run=None)
    runs = set(rows.values_list("run", flat=True))
    withdrawn |= _withdraw(ids, derivation, "id")
    return runs, set(since)


def _delete_empty_runs(runs: set[int], derivation: Derivation) -> dict[int, tuple[int, ...]]:
    """A run whose events have all gone to another process takes its SQL with it."""
    if not runs:
        return {}
    events = models.Observation.objects.filter(run__in=bulk.among(runs), script=None)
    empty = runs.difference(events.values_list("run", flat=True))
    scripts = [script.pk for script in stored_events.scripts_of(empty)]
    withdrawn = _withdraw(scripts, derivation)
    bulk.delete(models.ScriptNeed, scripts, "script_id")
    bulk.delete(models.Script, scripts)
    bulk.delete(models.Run, empty)
    return withdrawn


def set_alias(first: int, second: int, *, removed: bool) -> Alias:
    """Joins or separates two identifiers, in the past too."""
    with bulk.write_lock():
        before = needs.watermark()
        alias, _ = Alias.objects.update_or_create(
            first_id=min(first, second), second_id=max(first, second), defaults={"removed": removed}
        )
        regrouped = aliases.regroup_after_alias({first, second})
        regrouped |= _relist_and_join(_derive_again(regrouped), (first, second))
        needs.mark_needs(before, regrouped)
        apply_removals()
    return alias


def apply_alias_rules(source: int, into: int | None = None) -> None:
    """Applies the rules again to a source whose merge or assignment has changed."""
    with bulk.write_lock():
        before = needs.watermark()
        # A merge widens the assignments to its source, and the volumes that lie in it.
        assigned = Assignment.objects.values_list("reference", flat=True)
        paths = Q(source__in=Counterparts().sources([into] if into else []), key__startswith="/")
        rows = Dataset.objects.filter(Q(source__in=[source, *assigned]) | paths)
        identifiers = rows.values_list("pk", flat=True)
        needs.mark_needs(before, _relist_and_join((), identifiers))
        apply_removals()


def apply_removals(
    scripts: Collection[int] = (), events: Collection[int] = (), undone: Removal | None = None
) -> None:
    """Ends every change to the evidence, under its lock. Scripts store their queries first."""
    if undone or Removal.objects.filter(state=Removal.State.IN_FORCE).exists():
        before = needs.watermark()
        relisted, restated = removals.enforce(scripts, events, undone)
        needs.mark_needs(before, restated | _relist_and_join(relisted, ()))
