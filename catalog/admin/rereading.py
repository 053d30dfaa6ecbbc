"""Reads stored events again, so that what an earlier version made of them is corrected."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from django.contrib.auth.models import User
from django.db.models import F, Q
from msgspec.structs import replace

from catalog import facts
from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, DatasetName, Origin, WriteMode
from catalog.ingest.context import ImportContext, importing
from catalog.ingest.identity import delete_unreferenced
from catalog.ingest.permissions import Permissions
from catalog.ingest.reports import report_digest
from catalog.ingest.stored_events import restated
from catalog.models import Alias, Dataset, InboxEvent, Observation, Report, Script, Token, bulk
from catalog.models.evidence import decode_report
from catalog.readers import names
from catalog.readers.openlineage import read_event
from catalog.readers.openlineage.statements import as_proven

BATCH_ROWS = 500
Outcome = Literal["read", "skipped", "overwrites", "aliases"]
#: An event's moment, with its run's key or else its process's name.
Key = tuple[int, str]


def reread() -> Iterator[Counter[Outcome]]:
    """Yields the counts of each batch, once that is committed. It is safe to stop and repeat."""
    with importing(Access()) as context:
        yield Counter({"aliases": _remove_local_aliases(context)})
        for events in _batches():
            yield _read_again(context, events)
        yield from _soften_overwrites(context)
        # Shards in stored SQL fold when that is read again, as the import ends.
        shards = Script.objects.filter(process=None, options__contains='"bigquery"')
        with context.lock():
            shards.update(pending=F("pending") + 1)


def _remove_local_aliases(context: ImportContext) -> int:
    local = Q(second__key__contains=".") | Q(first__key__contains=".")
    rows = Alias.objects.filter(local, removed=False).exclude(first__key__startswith="/")
    wrong = []
    for alias in rows.select_related("first__source", "second__source").iterator():
        for own, other in ((alias.first, alias.second), (alias.second, alias.first)):
            # No event has the local name as a dataset, unlike a topic that a user has joined.
            is_local = names.is_local_alias(own.identifier, other.identifier)
            if is_local and not other.mentions.exists():
                wrong.append((alias, other.pk))
                break
    for alias, name in wrong:
        with context.lock():
            context.set_alias(alias.first_id, alias.second_id, removed=True)
            bulk.delete(Alias, [alias.pk])
            delete_unreferenced([name])
    return len(wrong)


def _batches() -> Iterator[list[InboxEvent]]:
    """A digest starts with its event's moment, and no moment is split between two batches."""
    done = InboxEvent.objects.filter(state=InboxEvent.State.DONE).order_by("digest")
    last = ""
    while events := list(done.filter(digest__gt=last)[:BATCH_ROWS]):
        moment = events[-1].digest.rpartition("-")[0]
        events += done.filter(digest__gt=events[-1].digest, digest__startswith=f"{moment}-")
        last = events[-1].digest
        yield events


def _read_again(context: ImportContext, events: Sequence[InboxEvent]) -> Counter[Outcome]:
    permissions: dict[tuple[int | None, int | None], Permissions] = {}
    read: dict[Key, list[facts.Observation]] = defaultdict(list)
    refused: set[Key] = set()
    for event in events:
        try:
            observation = read_event(event.text)
        except BadInputError:
            continue
        key = observation.moment, observation.run.key if observation.run else event.subject
        sender = event.sender_id, event.token_id
        try:
            if sender not in permissions:
                permissions[sender] = Permissions(Access.of(*sender))
            read[key].append(permissions[sender].vet_event(observation))
        except (ForbiddenError, User.DoesNotExist, Token.DoesNotExist):
            refused.add(key)
    read = {key: found for key, found in read.items() if key not in refused}
    with context.lock():
        stored = _stored(read)
        changed = [key for key, found in read.items() if _differs(found, stored[key])]
        old = [pk for key in changed for pk in stored[key]]
        context.record_again([x for key in changed for x in read[key]], old)
    count = sum(map(len, read.values()))
    return Counter({"read": count, "skipped": len(events) - count})


def _stored(read: dict[Key, list[facts.Observation]]) -> dict[Key, dict[int, str]]:
    """The rows that these events became, each with the digest of its report."""
    labels = bulk.of({label for _, label in read})
    rows = Observation.objects.filter(script=None, moment__in=bulk.among({at for at, _ in read}))
    stored: dict[Key, dict[int, str]] = defaultdict(dict)
    for label, found in (("run__key", rows), ("process__name", rows.filter(run=None))):
        matches = found.filter(**{f"{label}__in": labels})
        for pk, moment, text, workspace, digest, body in matches.values_list(
            "pk", "moment", label, "process__workspace__name", "report__digest", "report__body"
        ):
            is_own = any(
                x.process.name.workspace == workspace for x in read.get((moment, text), ())
            )
            if is_own and decode_report(body).report.origin is Origin.EVENT:
                stored[moment, text][pk] = digest
    return stored


def _differs(found: Sequence[facts.Observation], stored: dict[int, str]) -> bool:
    may_move = any(x.run and x.run.stand_in for x in found)
    return may_move or set(map(report_digest, found)) != set(stored.values())


def _soften_overwrites(context: ImportContext) -> Iterator[Counter[Outcome]]:
    """A pruned event has left its action's name and SQL, which show if it proved a replace."""
    last = 0
    reports = Report.objects.order_by("pk").values_list("pk", "body")
    while bodies := dict(reports.filter(pk__gt=last)[:BATCH_ROWS]):
        last = max(bodies)
        doubtful = [pk for pk, body in bodies.items() if _replaces(decode_report(body).report)]
        rows = Observation.objects.filter(report__in=bulk.among(doubtful), script=None)
        ids = list(rows.values_list("pk", flat=True))
        for start in range(0, len(ids), BATCH_ROWS):
            with context.lock():
                found = restated(ids[start : start + BATCH_ROWS])
                changed = {pk: new for pk, x in found.items() if (new := _as_proven(x)) != x}
                context.record_again(list(changed.values()), list(changed))
            yield Counter({"overwrites": len(changed)})


def _replaces(report: facts.Report[int]) -> bool:
    is_whole = any(output.mode >= WriteMode.CREATE for output in report.outputs)
    return report.origin is Origin.EVENT and is_whole


def _as_proven(observation: facts.Observation) -> facts.Observation:
    job = (observation.run and observation.run.action) or observation.process.name.name
    outputs = tuple(
        as_proven(x, job, observation.sql, _known_as(x.dataset)) for x in observation.report.outputs
    )
    return replace(observation, report=replace(observation.report, outputs=outputs))


def _known_as(name: DatasetName) -> Iterator[str]:
    """Its own name, and then, if that does not do, the one that the catalog shows."""
    yield name.name
    rows = Dataset.objects.filter(source__name=name.namespace, key=names.identity_key(name))
    yield from (merged or own for own, merged in rows.values_list("name", "merged_into__name"))
