"""Stores readings in place of their scripts' earlier ones."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from catalog.ingest import recorder
from catalog.ingest.identity import Containers, Identifiers, delete_unreferenced, fits_index
from catalog.ingest.reports import mentioned_names, report_digest
from catalog.ingest.scripts.dated_keys import query_of
from catalog.ingest.scripts.needs import mark_needing, mark_needs
from catalog.ingest.scripts.reading import Reading, standing_changes
from catalog.ingest.scripts.routines import store_routines
from catalog.ingest.unread_names import store_unread_names
from catalog.models import (
    Catalog,
    Observation,
    Query,
    QueryUse,
    Schema,
    Script,
    ScriptNeed,
    bulk,
)
from catalog.readers.sql.model import StatementKind

Role = QueryUse.Role
UNRECORDED = (StatementKind.USE, StatementKind.OTHER)


def store(readings: Sequence[Reading]) -> None:
    if not readings:
        return
    read_at = min(reading.read_at for reading in readings)
    with bulk.write_lock():
        readings = _store_scripts(readings)
        ids = [reading.script.pk for reading in readings]
        bulk.delete(ScriptNeed, ids, "script_id")
        needs = [(x.script.pk, *need) for x in readings for need in x.needs.items()]
        bulk.insert(ScriptNeed, "script_id lookup until", [x for x in needs if fits_index(x[1])])
        mark_needs(read_at)
        first = [x for x in readings if not x.script.pending]
        store_routines(version for x in first for version in x.routines)
        mark_needing(standing_changes(first))
        same = _unchanged(readings)
        changed = [x for x in readings if x.script.pk not in same]
        observations = [replace(o, script=x.script.pk) for x in changed for o in x.observations]
        unmentioned = recorder.record(observations, replacing=[x.script.pk for x in changed])
        _store_queries(readings)
        store_unread_names(readings)
        _declare_containers(readings)
        recorder.apply_removals(scripts=ids)
        delete_unreferenced(unmentioned)


def _store_scripts(readings: Sequence[Reading]) -> list[Reading]:
    """Leaves out the readings of scripts that were replaced, removed or read meanwhile."""
    by_key = {reading.script.key: reading for reading in readings}
    rows = Script.objects.filter(key__in=bulk.of(by_key))
    stored = {row[0]: row[1:] for row in rows.values_list("key", "pk", "pending", "text")}
    new: list[tuple[Script, bulk.Row]] = []
    changed: dict[int, bulk.Row] = {}
    for key, reading in list(by_key.items()):
        script, pins = reading.script, bulk.to_json(reading.pins)
        fields = (
            script.moment,
            script.text,
            script.options,
            pins,
            script.sender_id,
            script.token_id,
        )
        if key not in stored and script.pending:
            del by_key[key]
        elif key not in stored:
            new.append((script, (key, *fields, 0)))
        elif script.pk is None or stored[key][1:] == (script.pending, script.text):
            script.pk = stored[key][0]
            changed[script.pk] = (*fields, 0)
        else:
            del by_key[key]
    columns = "moment text options pins sender_id token_id pending"
    bulk.update(Script, columns, changed)
    made = bulk.insert_numbered(Script, f"key {columns}", [row for _, row in new])
    for (script, _), pk in zip(new, made, strict=True):
        script.pk = pk
    return list(by_key.values())


def _unchanged(readings: Sequence[Reading]) -> set[int]:
    """The logged rows that were read again, and report what they did before. Most do."""
    again = {x.script.pk: x for x in readings if x.script.pending and x.options.is_logged}
    if not again:
        return set()
    stored = defaultdict(list)
    rows = Observation.objects.filter(script__in=bulk.among(again))
    for pk, digest in rows.values_list("script", "report__digest"):
        stored[pk].append(digest)
    return {
        pk
        for pk, x in again.items()
        if sorted(stored[pk]) == sorted(map(report_digest, x.observations))
        and not any(observation.aliases for observation in x.observations)
    }


def _store_queries(readings: Sequence[Reading]) -> None:
    scripts = bulk.among(reading.script.pk for reading in readings)
    old = list(Query.objects.filter(script__in=scripts).values_list("pk", flat=True))
    bulk.delete(QueryUse, old, "query_id")
    bulk.delete(Query, old)
    with_text = Observation.objects.filter(script__in=scripts).exclude(sql=None)
    processes = dict(with_text.values_list("script", "process"))
    queries = [
        (reading, index, touched)
        for reading in readings
        for index, touched in enumerate(reading.touched)
        if touched.statement.kind not in UNRECORDED or touched.reads or touched.writes
    ]
    # A scratch table that was folded into its sources has no row.
    kept = {name for x in readings for o in x.observations for name in mentioned_names(o)}
    kept.update(touched.backing for *_, touched in queries if touched.backing)
    ids = bulk.insert_numbered(
        Query,
        "uid script_id process_id moment line kind text user has_gaps",
        [
            (
                query_of(x.script.key, index),
                *(x.script.pk, processes.get(x.script.pk), x.script.moment),
                *(touched.statement.line, touched.statement.kind.value, touched.statement.shown),
                *(x.options.user, bool(touched.gaps or (touched.reads | touched.writes) - kept)),
            )
            for x, index, touched in queries
        ],
    )
    datasets = Identifiers(kept).ids
    uses = [
        (pk, datasets[name], role.value, reading.script.moment)
        for pk, (reading, _, touched) in zip(ids, queries, strict=True)
        for role, names in (
            (Role.NAMES if touched.defines_view else Role.READS, touched.reads),
            (Role.WRITES, touched.writes),
            (Role.NAMES, {touched.backing}),
        )
        for name in kept.intersection(names)
    ]
    bulk.insert(QueryUse, "query_id dataset_id role moment", uses)


def _declare_containers(readings: Sequence[Reading]) -> None:
    containers = Containers()
    # A script that is read again is skipped, as a later one may have undone its change.
    for reading in (x for x in readings if not x.script.pending):
        for (namespace, catalog, schema), declared in reading.containers.items():
            if schema:
                pk = containers.schema(namespace, catalog, schema)
                Schema.objects.filter(pk=pk).update(declared=declared)
                continue
            pk = containers.catalog(namespace, catalog)
            Catalog.objects.filter(pk=pk).update(declared=declared)
            if not declared:
                Schema.objects.filter(catalog=pk).update(declared=False)
