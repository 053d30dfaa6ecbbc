"""Reads the pending scripts, a short turn at a time, so that events can be recorded in between."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from django.db.models import QuerySet

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, TraitKey
from catalog.ingest.scripts.facets import facets_of
from catalog.ingest.scripts.needs import has_marked
from catalog.ingest.scripts.reader import ScriptReader
from catalog.ingest.scripts.reading import Reading, in_transactions
from catalog.ingest.scripts.store import store
from catalog.models import Observation, Script, bulk
from catalog.models.outages import is_unavailable
from catalog.runtime import wakeups

BATCH_SCRIPTS, BATCH_LOGGED = 200, 1000
READING_SECONDS = 0.4
# Scripts that widen each other's tables with `*` would otherwise be read for ever.
MAX_READINGS = 100

logger = logging.getLogger(__name__)
#: How often each script that gives a schema has been read, since none was pending.
_readings_of: Counter[str] = Counter()


def read_pending() -> None:
    """Ends an import. A long backlog that it did not add to is left to the workers, if any."""
    is_own = has_marked.get() or wakeups.has_no_worker.is_set()
    while read_some(only_urgent=not is_own and Script.waiting()[BATCH_SCRIPTS:].exists()):
        pass
    has_marked.set(False)


def read_some(*, only_urgent: bool = False) -> bool:
    """Takes one turn, in which the SQL of new events goes first. False if there was none."""
    urgent = list(_in_order(Script.urgent())[:BATCH_SCRIPTS])
    _read(urgent)
    if only_urgent or (urgent and Script.urgent().exists()):
        return bool(urgent)
    if not (scripts := _next_of_backlog()):
        _readings_of.clear()
    for script in scripts:
        if _readings_of[script.key] >= MAX_READINGS:
            _give_up(script, "It keeps changing the schemas that it depends on.")
    _read([script for script in scripts if _readings_of[script.key] < MAX_READINGS])
    return bool(scripts)


def _in_order(scripts: QuerySet[Script]) -> QuerySet[Script]:
    return scripts.select_related("run", "process__workspace").order_by("moment")


def _next_of_backlog() -> list[Script]:
    """The oldest, but the rows of a log's template together.

    Changing one row derives all the later ones of its process again, and does so only once if they
    change with it.
    """
    oldest = list(_in_order(Script.waiting())[:BATCH_SCRIPTS])
    if len(oldest) < BATCH_SCRIPTS:
        return oldest
    logged = bulk.among(x.pk for x in oldest if '"is_logged":true' in x.options)
    rows = Observation.objects.filter(script__in=logged).exclude(run=None)
    processes = dict(rows.values_list("script", "process"))
    if not processes:
        return oldest
    chosen, done = dict[int, None](), set[int]()
    for script in oldest:
        if len(chosen) >= BATCH_LOGGED:
            break
        chosen[script.pk] = None
        if (process := processes.get(script.pk)) and process not in done:
            done.add(process)
            chosen |= dict.fromkeys(_pending_of(process, script.moment, BATCH_LOGGED - len(chosen)))
    found = _in_order(Script.objects.filter(pk__in=bulk.among(chosen)))
    by_number = {script.pk: script for script in found if script.pending}
    return [by_number[pk] for pk in chosen if pk in by_number]


def _pending_of(process: int, since: int, count: int) -> list[int]:
    rows = bulk.fetch(
        "SELECT s.id FROM catalog_observation o CROSS JOIN catalog_script s "
        "WHERE o.process_id = {process} AND o.moment >= {since} AND s.id = o.script_id "
        "AND s.pending > 0 ORDER BY o.moment LIMIT {count}",
        process=process,
        since=since,
        count=count,
    )
    return [pk for (pk,) in rows]


def _give_up(script: Script, reason: object) -> None:
    logger.warning("The SQL of %s keeps its last reading. %s", script.key, reason)
    Script.objects.filter(pk=script.pk, pending=script.pending).update(pending=0)


def _read(scripts: Sequence[Script]) -> None:
    """Stores as many as one turn allows. Halves a batch that fails, to find the script at fault."""
    if not scripts:
        return
    try:
        for readings in islice(in_transactions(_readings(scripts)), 1):
            store(readings)
            _readings_of.update(x.script.key for x in readings if _gives_schema(x))
    except Exception as error:
        if is_unavailable(error):
            raise
        if len(scripts) > 1:
            _read(scripts[: len(scripts) // 2])
            _read(scripts[len(scripts) // 2 :])
        elif isinstance(error, BadInputError | ForbiddenError):
            _give_up(scripts[0], error)
        else:
            logger.exception("SQL could not be recorded.")
            _give_up(scripts[0], repr(error))


def _gives_schema(reading: Reading) -> bool:
    traits = (trait for x in reading.observations for trait in x.traits)
    return any(trait.key is TraitKey.SCHEMA for trait in traits)


def _readings(scripts: Sequence[Script]) -> Iterator[Reading]:
    senders = {(script.sender_id, script.token_id) for script in scripts}
    readers = {sender: ScriptReader(Access.of(*sender)) for sender in senders}
    facets = facets_of([script for script in scripts if script.process_id])
    deadline = time.monotonic() + READING_SECONDS
    for script in scripts:
        reader = readers[script.sender_id, script.token_id]
        if script.process_id is None:
            yield reader.script(script)
        else:
            yield reader.facet(script, facets.get(script.pk))
        if time.monotonic() > deadline:
            return
