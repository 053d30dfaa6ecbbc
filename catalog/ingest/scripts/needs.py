"""Marks as pending the scripts that new evidence affects. Callers must hold the write lock."""

from collections.abc import Collection, Iterable, Mapping
from contextvars import ContextVar
from typing import NamedTuple

import msgspec
from django.db.models import F, Q, QuerySet

from catalog.facts import DatasetName, Observation, Ties, TraitKey
from catalog.ingest.scripts.options import NEW_PINS, Options
from catalog.models import Mention, Script, ScriptNeed, Trait, bulk
from catalog.models.base import BEGINNING, FOREVER, NOW
from catalog.models.scripts import URGENT
from catalog.readers.names import lookup_of

SCRIPT_COLUMNS = "key moment process_id run_id text options pins sender_id token_id pending"
NEEDED_TRAITS = (TraitKey.SCHEMA.value, TraitKey.BACKING.value, TraitKey.TIES.value)

#: The import in progress has given stored SQL a reason to be read again.
has_marked = ContextVar("has_marked", default=False)


class Watermark(NamedTuple):
    """The highest row numbers at some point. Any row with a higher number was added later."""

    dataset: int
    trait: int


def watermark() -> Watermark:
    sql = "SELECT (SELECT max(id) FROM catalog_dataset), (SELECT max(id) FROM catalog_trait)"
    return Watermark(*(newest or 0 for newest in bulk.fetch(sql)[0]))


def with_schema(datasets: Collection[int]) -> set[int]:
    if not datasets:
        return set()
    rows = Trait.objects.filter(dataset__in=bulk.among(datasets), key__in=NEEDED_TRAITS)
    return set(rows.values_list("dataset", flat=True))


def mark_needs(
    since: Watermark, regrouped: Collection[int] = (), own: Collection[int] = (), until: int = NOW
) -> None:
    """Marks the scripts that need a dataset or schema that is newer than the watermark.

    `own` are the scripts that created the new datasets, and so already know of them.
    After `until`, every schema is as it was.
    """
    if regrouped:
        # The names in a facet's SQL are matched with every name of its run's datasets.
        mentions = Mention.objects.filter(dataset__in=bulk.among(regrouped))
        _mark(Script.objects.filter(process__in=mentions.values("process")))
    if not ScriptNeed.objects.exists():
        return
    schemas = Trait.objects.filter(pk__gt=since.trait, key__in=NEEDED_TRAITS)
    starts = dict.fromkeys(regrouped, BEGINNING)
    has_ties = False
    for dataset, start, key in schemas.values_list("dataset", "valid_from", "key"):
        starts[dataset] = min(start, starts.get(dataset, start))
        has_ties |= key == TraitKey.TIES
    if has_ties:
        _mark_readers_of_parents(schemas.filter(key=TraitKey.TIES))
    needs = "CROSS JOIN catalog_scriptneed n WHERE n.lookup IN (d.lookup, d.ending) AND n.until >="
    changed = f"SELECT n.script_id FROM {{starts}} s CROSS JOIN catalog_dataset d {needs} s.since"
    if until < NOW and not regrouped:
        # A script reads the schema that held just before it, if it declares the table itself.
        changed += " AND (SELECT moment FROM catalog_script WHERE id = n.script_id) <= {until} + 1"
    rows = bulk.fetch(
        f"{changed} AND d.id = s.id UNION {changed} AND d.merged_into_id = s.id UNION "
        f"SELECT n.script_id FROM catalog_dataset d {needs} {{forever}} AND d.id > {{newest}} "
        "AND n.script_id NOT IN {own}",
        starts=bulk.moments(starts),
        until=until,
        forever=FOREVER,
        newest=since.dataset,
        own=bulk.numbers(own),
    )
    if rows:
        _mark(Script.objects.filter(pk__in=bulk.among(pk for (pk,) in rows)))


def standing_of(name: DatasetName) -> str:
    """What a script needs if it matters whether the table had been dropped when it ran."""
    return f"{lookup_of(name)}?"


def mark_needing(starts: Mapping[str, int]) -> None:
    """Marks the scripts that need something other than a schema, given when each changed."""
    rows = ScriptNeed.objects.filter(lookup__in=bulk.of(starts)) if starts else ()
    if scripts := {x.script_id for x in rows if x.until >= starts[x.lookup]}:
        _mark(Script.objects.filter(pk__in=bulk.among(scripts)))


def _mark_readers_of_parents(ties: QuerySet[Trait]) -> None:
    """A file or a view also reads a table that inherits later. What ran once did not."""
    starts: dict[str, int] = {}
    for start, body in ties.order_by("-valid_from").values_list("valid_from", "document__body"):
        parents = msgspec.json.decode(body, type=Ties).parents
        starts |= dict.fromkeys(map(lookup_of, parents), start)
    ran_once = Q(text="") | Q(options__contains='"is_logged":true')
    for lookup, start in starts.items():
        needing = ScriptNeed.objects.filter(lookup=lookup).values("script")
        scripts = Script.objects.filter(pk__in=needing)
        _mark(scripts.exclude(ran_once & Q(moment__lt=start)))


def _mark(scripts: QuerySet[Script]) -> None:
    if scripts.update(pending=F("pending") + 1):
        has_marked.set(True)


def mark_facets(events: Iterable[tuple[Observation, int, int | None]]) -> None:
    """Marks the SQL of these events' runs as pending, as it may arrive before its datasets.

    Each item is an event with its process and run.
    """
    new: dict[str, bulk.Row] = {}
    keys, dialects, writers = set(), {}, set()
    for event, process, run in events:
        key = f"run {run}" if run else f"job {process} {event.moment}"
        keys.add(key)
        if event.run and event.report.outputs:
            writers.add(event.run.key)
        if event.sql:
            options = bulk.to_json(Options(dialect=event.dialect))
            new[key] = (key, event.moment, process, run, "", options, NEW_PINS, *event.sender, 0)
            if event.dialect:
                dialects[key] = options
    bulk.insert_missing(Script, SCRIPT_COLUMNS, list(new.values()))
    rows = bulk.fetch(
        "SELECT s.id, s.key, s.options, s.pending FROM {keys} k CROSS JOIN catalog_script s "
        "WHERE s.key = k.value UNION SELECT s.id, s.key, s.options, s.pending FROM {writers} k "
        "CROSS JOIN catalog_run r CROSS JOIN catalog_script s WHERE r.parent_key = k.value "
        "AND r.action IS NOT NULL AND s.key = 'run ' || r.id",
        keys=bulk.texts(keys),
        writers=bulk.texts(writers),
    )
    marked = {
        pk: (dialects.get(key, options), max(count + 1, URGENT)) for pk, key, options, count in rows
    }
    bulk.update(Script, "options pending", marked)
