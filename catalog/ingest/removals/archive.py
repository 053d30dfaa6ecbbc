"""Moves observations, and the queries that came with them, out of the evidence and back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import F, Q, QuerySet

from catalog.facts import ProcessName
from catalog.ingest import reports
from catalog.ingest.derive import Derivation
from catalog.ingest.removals.scope import Seen
from catalog.models import Observation, Process, Query, QueryUse, Report, Script, bulk
from catalog.models.base import BEGINNING
from catalog.models.evidence import ReportBody, decode_report
from catalog.models.removals import (
    Removal,
    RemovedMention,
    RemovedObservation,
    RemovedReport,
    RemovedRow,
)
from catalog.models.scripts import RoutineVersion, ScriptNeed, UnreadName

COLUMNS = " ".join(Seen._fields[1:])


class Stated(NamedTuple):
    digest: str
    process: int
    body: ReportBody


def reports_of(
    rows: Iterable[Seen], model: type[Report | RemovedReport] = Report
) -> dict[int, Stated]:
    processes = {x.report_id: x.process_id for x in rows}
    found = model.objects.filter(pk__in=bulk.among(processes)).values_list("pk", "digest", "body")
    return {pk: Stated(digest, processes[pk], decode_report(body)) for pk, digest, body in found}


def _stored(stated: Iterable[Stated]) -> dict[str, int]:
    """The rows of these reports in the evidence, made if need be."""
    by_digest = {x.digest: (x.process, x.body) for x in stated}
    known = reports.known_digests(Report, by_digest)
    return known | reports.store_bodies({k: x for k, x in by_digest.items() if k not in known})


class Archive:
    """Notes what it has moved, so that `derive` can replay just that."""

    def __init__(self) -> None:
        self.datasets: set[int] = set()
        self.processes: set[int] = set()
        self._derivation = Derivation()

    def _note(self, stated: Iterable[Stated]) -> None:
        for _, process, body in stated:
            self._derivation.withdrawn(process, BEGINNING, body)
            self.datasets.update(body.datasets)
            self.processes.add(process)

    def derive(self) -> set[int]:
        """Returns the datasets whose listing may have changed."""
        if not self.processes:
            return set()
        self._derivation.reconsidered(dict.fromkeys(self.processes, BEGINNING))
        return self._derivation.run()

    def set_aside(
        self,
        removal: Removal,
        rows: Collection[Seen],
        stated: Mapping[int, Stated],
        rests: Mapping[int, ReportBody],
    ) -> None:
        """`rests` gives, for a report that does not go whole, what is left of it."""
        self._note(stated.values())
        copies = _copied(stated.values())
        kept = {x.pk: x._replace(report_id=copies[stated[x.report_id].digest]) for x in rows}
        earlier = RemovedObservation.objects.filter(report__in=bulk.among(copies.values()))
        # An event that is sent or read again gives the same row once more.
        known = set(earlier.values_list(*Seen._fields[1:]))
        new = [x for x in rows if kept[x.pk][1:] not in known]
        bulk.insert(
            RemovedObservation,
            f"removal_id observation {COLUMNS}",
            [(removal.pk, *kept[x.pk]) for x in new],
        )
        # This digest breaks ties as the original did.
        cut = {
            pk: Stated(f"{stated[pk].digest}-{removal.pk}", stated[pk].process, body)
            for pk, body in rests.items()
        }
        ids = _stored(cut.values())
        changed = {x.pk: (ids[cut[x.report_id].digest],) for x in new if x.report_id in cut}
        bulk.update(Observation, "report_id", changed)
        bulk.delete(Observation, kept.keys() - changed.keys())
        named = {pk: x.body.datasets for pk, x in stated.items()}
        reports.drop_unobserved(named | {ids[x.digest]: x.body.datasets for x in cut.values()})

    def put_back(self, removal: Removal) -> None:
        """Also what other removals took from the same processes, which they then take again."""
        own = RemovedObservation.objects.filter(removal=removal)
        everything = RemovedObservation.objects.filter(process__in=own.values("process"))
        # Of several copies of one observation, the first is the original.
        found = everything.order_by("-pk").values_list("observation", *Seen._fields[1:])
        rows = {x[0]: Seen._make(x) for x in found}
        stated = reports_of(rows.values(), RemovedReport)
        self._note(stated.values())
        live = Observation.objects.filter(pk__in=bulk.among(rows))
        cut = reports_of(map(Seen._make, live.values_list(*Seen._fields)))
        ids = _stored(stated.values())
        bulk.delete(Observation, rows)
        restored = [x._replace(report_id=ids[stated[x.report_id].digest]) for x in rows.values()]
        bulk.insert(Observation, f"id {COLUMNS}", restored)
        reports.drop_unobserved({pk: x.body.datasets for pk, x in cut.items()})
        scripts = {x.script_id for x in restored if x.script_id}
        others = RemovedRow.objects.filter(Q(removal=removal) | Q(script__in=bulk.among(scripts)))
        _restore(others)
        _delete(everything)
        # The SQL of a run may have been read meanwhile, without the run's events.
        facets = Script.objects.filter(process__in=bulk.among({x.process_id for x in restored}))
        facets.update(pending=F("pending") + 1)


def forget(scripts: Collection[int], events: Collection[int]) -> None:
    """Deletes the copies of what the recorder has just replaced by a new reading."""
    if scripts:
        _delete(RemovedObservation.objects.filter(script__in=bulk.among(scripts)))
        RemovedRow.objects.filter(script__in=bulk.among(scripts)).delete()
    if events:
        _delete(RemovedObservation.objects.filter(observation__in=bulk.among(events)))


def _copied(stated: Iterable[Stated]) -> dict[str, int]:
    bodies = {x.digest: x.body for x in stated}
    known = reports.known_digests(RemovedReport, bodies)
    new = {digest: body for digest, body in bodies.items() if digest not in known}
    rows = [(digest, reports.encode(body)) for digest, body in new.items()]
    ids = dict(zip(new, bulk.insert_numbered(RemovedReport, "digest body", rows), strict=True))
    named = [(pk, ids[digest]) for digest, body in new.items() for pk in body.datasets]
    bulk.insert(RemovedMention, "dataset_id report_id", named)
    return known | ids


def _delete(rows: QuerySet[RemovedObservation]) -> None:
    found = dict(rows.values_list("pk", "report"))
    if found:
        bulk.delete(RemovedObservation, found)
        unused = RemovedReport.objects.filter(pk__in=bulk.among(found.values()), observations=None)
        ids = list(unused.values_list("pk", flat=True))
        bulk.delete(RemovedMention, ids, "report_id")
        bulk.delete(RemovedReport, ids)


def set_aside_queries(
    removal: Removal, scripts: Collection[int], datasets: Collection[int]
) -> None:
    """All of a script that has no observation left. Of the others, what concerns the datasets."""
    live = Observation.objects.filter(script__in=bulk.among(scripts))
    left = set(live.values_list("script", flat=True))
    queries = Query.objects.filter(script__in=bulk.among(scripts))
    uses = QueryUse.objects.filter(query__in=queries)
    cut = Q(dataset__in=bulk.among(datasets))
    gone = set(queries.exclude(script__in=bulk.among(left)).values_list("pk", flat=True))
    for some in (uses, uses.filter(role=QueryUse.Role.WRITES)):
        only = some.filter(cut).exclude(query__in=some.exclude(cut).values("query"))
        gone.update(only.values_list("query", flat=True))
    _move(removal, uses.filter(cut | Q(query__in=bulk.among(gone))), "query__script")
    _move(removal, Query.objects.filter(pk__in=bulk.among(gone)), "script")
    # Reading one of these again would only put its junk back, to be taken out once more.
    whole = bulk.among(set(scripts) - left)
    for model in (UnreadName, ScriptNeed):
        _move(removal, model.objects.filter(script__in=whole), "script")
    Script.objects.filter(pk__in=whole, process=None).update(pending=0)


def set_aside_routines(removal: Removal, processes: Collection[int]) -> None:
    names = Process.objects.filter(pk__in=bulk.among(processes))
    owners = (bulk.to_json(ProcessName(*x)) for x in names.values_list("workspace__name", "name"))
    rows = RoutineVersion.objects.filter(process__in=bulk.of(owners), moment__lte=removal.moment)
    _move(removal, rows, None)


def _move(removal: Removal, rows: QuerySet[Any], to_script: str | None) -> None:
    scripts = dict(rows.values_list("pk", to_script)) if to_script else {}
    found, name = list(rows.values()), rows.model._meta.label
    copies = [(removal.pk, scripts.get(x["id"]), name, bulk.to_json(x)) for x in found]
    bulk.insert(RemovedRow, "removal_id script_id model values", copies)
    bulk.delete(rows.model, [x["id"] for x in found])


def _restore(rows: QuerySet[RemovedRow]) -> None:
    by_model = defaultdict(list)
    for name, values in rows.values_list("model", "values"):
        by_model[apps.get_model(name)].append(values)
    for model, found in by_model.items():
        model.objects.bulk_create(model(**values) for values in found)
    rows.delete()
