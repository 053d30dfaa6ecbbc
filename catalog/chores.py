"""Background tasks. They wait in the database, and the embedded thread or a worker runs them."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any, Literal, TypedDict, cast

import msgspec
from django.db import OperationalError, connections
from django.db.models import F, QuerySet

from catalog.access import Access, ForbiddenError
from catalog.facts import MICROSECOND, BadInputError, to_time
from catalog.models import bulk
from catalog.models.base import now
from catalog.models.chores import Chore
from catalog.models.faults import is_away

State = Chore.State
StateName = Literal["waiting", "running", "done", "failed"]
#: Takes what is being done, in words, and how much of the whole is done, from 0 to 1.
Progress = Callable[[str, float], None]
#: Runs under the write lock, in the transaction that marks the task done. Returns its result.
Commit = Callable[[], object]
#: Does the slow part of a task with its arguments, and writes nothing. It may be run twice.
Kind = Callable[[Any, Access, Progress], Commit]

LEASE = timedelta(seconds=30)
KEPT = timedelta(days=30)
MAX_ATTEMPTS = 3

logger = logging.getLogger(__name__)


class BackgroundTask(TypedDict):
    id: str
    kind: str
    subject: str
    state: StateName
    stage: str
    progress: float
    result: Any
    error: str | None
    created_at: datetime
    ended_at: datetime | None


def start(kind: str, subject: str, arguments: object, access: Access) -> Chore:
    Chore.objects.filter(ended__lt=now() - KEPT // MICROSECOND).delete()
    return Chore.objects.create(
        kind=kind, subject=subject, arguments=arguments, owner=access.user, token=access.token
    )


def visible(access: Access) -> QuerySet[Chore]:
    everything = Chore.objects.order_by("-pk")
    if access.token and (access.token.sources or access.token.scope == access.token.Scope.INGEST):
        # A result may name what a limited token cannot read.
        return everything.filter(token=access.token)
    return everything if access.is_admin else everything.filter(owner=access.user)


def present(chore: Chore, *, with_result: bool = True) -> BackgroundTask:
    return {
        "id": chore.uid,
        "kind": chore.kind,
        "subject": chore.subject,
        "state": cast(StateName, chore.state),
        "stage": chore.stage,
        "progress": chore.progress,
        "result": msgspec.Raw(bytes(chore.result)) if with_result and chore.result else None,
        "error": chore.error,
        "created_at": to_time(chore.created),
        "ended_at": None if chore.ended is None else to_time(chore.ended),
    }


def waiting() -> QuerySet[Chore]:
    """Also those whose worker has stopped."""
    undone = Chore.objects.filter(state__in=(State.WAITING, State.RUNNING))
    return undone.filter(leased_until__lt=now()).order_by("pk")


def run_waiting(kinds: Mapping[str, Kind]) -> None:
    while waiting().exists():
        if chore := _lease():
            _run(chore, kinds)


def _lease_end() -> int:
    return now() + LEASE // MICROSECOND


def _held(chore: Chore) -> QuerySet[Chore]:
    """Empty once another worker has taken it over."""
    return Chore.objects.filter(pk=chore.pk, attempts=chore.attempts, state=State.RUNNING)


def _fail(chore: Chore, reason: str) -> None:
    _held(chore).update(state=State.FAILED, stage="Failed", error=reason, ended=now())


def _lease() -> Chore | None:
    # A task that is committing holds this lock, so it is not taken over however long that lasts.
    with bulk.write_lock():
        chore = waiting().first()
        if chore is None:
            return None
        if chore.attempts >= MAX_ATTEMPTS:
            _fail(chore, f"A worker stopped while running it, {chore.attempts} times.")
            return None
        chore.state, chore.attempts = State.RUNNING, chore.attempts + 1
        chore.leased_until = _lease_end()
        chore.save(update_fields=["state", "attempts", "leased_until"])
    return chore


@contextmanager
def _renewing(chore: Chore) -> Iterator[None]:
    stopped = threading.Event()

    def renew() -> None:
        while not stopped.wait(LEASE.total_seconds() / 3):
            with suppress(OperationalError):
                _held(chore).update(leased_until=_lease_end())
            connections.close_all()

    thread = threading.Thread(target=renew, name="lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def _run(chore: Chore, kinds: Mapping[str, Kind]) -> None:
    def progress(stage: str, fraction: float) -> None:
        # SQLite has one writer, and a task need not fail for want of a progress bar.
        with suppress(OperationalError):
            _held(chore).update(stage=stage, progress=fraction)

    try:
        access = Access.of(chore.owner_id, chore.token_id)
        with _renewing(chore):
            commit = kinds[chore.kind](chore.arguments, access, progress)
        with bulk.write_lock():
            if _held(chore).exists():
                result = msgspec.json.encode(commit())
                _held(chore).update(
                    state=State.DONE, stage="Done", progress=1, result=result, ended=now()
                )
    except (BadInputError, ForbiddenError) as refusal:
        _fail(chore, str(refusal))
    except Exception as error:
        if is_away(error):
            # The database is at fault, not the task, so this attempt does not count.
            _held(chore).update(state=State.WAITING, leased_until=0, attempts=F("attempts") - 1)
            raise
        logger.exception("A background task failed.")
        _fail(chore, f"An internal error stopped it ({type(error).__name__}). See the log.")
