"""Refuses events from a compute whose capture is off."""

from collections import Counter
from typing import TypeVar

import zstandard
from django.conf import settings
from django.db.models import F

from catalog.facts import BadInputError, RunState
from catalog.ingest.generated_jobs import lasting
from catalog.models import Run
from catalog.models.base import now
from catalog.models.computes import Compute
from catalog.readers.openlineage.intake import Arrival, Unreadable, read_arrivals
from catalog.readers.openlineage.own_facets import without_lineage
from catalog.readers.spark.configuration import is_capturing

MINUTE = 60 * 1_000_000
Sent = TypeVar("Sent", bound=Arrival | Unreadable)


class CaptureOffError(BadInputError):
    pass


def _bare_ending(arrival: Arrival) -> Arrival | None:
    """The end of a run that began while capture was on, or it would be running for good."""
    run = arrival.observation.run
    if run is None or run.state == RunState.RUNNING:
        return None
    job = arrival.observation.process.name
    began = Run.objects.filter(
        key=run.key, state=RunState.RUNNING, process__workspace__name=job.workspace
    )
    own = began.filter(process__name__in={job.name, lasting(job).name})
    # A run that names a stand-in may be kept under its real job.
    if not (began if run.stand_in else own).exists():
        return None
    text = without_lineage(zstandard.decompress(arrival.body))
    (bare,) = read_arrivals([text], max(len(text), settings.MAX_EVENT_BYTES))
    return bare if isinstance(bare, Arrival) else None


class CaptureCheck:
    """Caches its answers, so make one for each batch. `close` stores the counts."""

    def __init__(self) -> None:
        self._named: dict[tuple[str, str], Compute | None] = {}
        self._admitted: set[Compute] = set()
        self._turned_away = Counter[int]()

    def admit(self, compute: Compute, arrival: Sent) -> Sent | Arrival:
        """What may be recorded of the event."""
        if is_capturing(compute.spark_conf):
            return arrival
        if isinstance(arrival, Arrival) and (ending := _bare_ending(arrival)):
            return ending
        self._turned_away[compute.pk] += 1
        raise CaptureOffError(f"Capture is off for the compute {compute.name}.")

    def admit_as_named(self, arrival: Arrival) -> Arrival:
        """Checks the compute that the run names, whichever token or file brought the event."""
        observation = arrival.observation
        if observation.run and (name := observation.run.details.get("compute")):
            key = observation.process.name.workspace, name
            if key not in self._named:
                self._named[key] = Compute.objects.filter(workspace__name=key[0], name=name).first()
            if compute := self._named[key]:
                arrival = self.admit(compute, arrival)
                self.note_event(compute)
        return arrival

    def note_event(self, compute: Compute) -> None:
        """Call it once the event has been vetted, as a refused one is no sign of life."""
        if is_capturing(compute.spark_conf):
            self._admitted.add(compute)

    def close(self) -> None:
        moment = now()
        for pk, count in self._turned_away.items():
            row = Compute.objects.filter(pk=pk)
            row.update(turned_away=F("turned_away") + count, last_turned_away=moment)
        if stale := [x.pk for x in self._admitted if (x.last_event or 0) < moment - MINUTE]:
            Compute.objects.filter(pk__in=stale).update(last_event=moment)
