"""Metrics for Prometheus. The backlog is read from the database, so it covers every worker."""

import logging
import os
from collections.abc import Iterator

from django.db.models import Count
from prometheus_client import REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from catalog.models import InboxEvent, Script, overflow
from catalog.models.background_tasks import BackgroundTask
from catalog.models.base import now

METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

logger = logging.getLogger("headwater.requests")
_durations = Histogram(
    "headwater_request_duration_seconds",
    "Time until an answer began.",
    ["method", "route", "status"],
    buckets=[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60],
)


def observe(method: str, route: str, status: int, seconds: float) -> None:
    """`route` is a pattern: a path may hold a secret, and there is no end of them."""
    method = method if method in METHODS else "other"
    _durations.labels(method, route, status).observe(seconds)
    fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
    logger.info("%s %s %d in %.3f s", method, route, status, seconds, extra={"fields": fields})


def _by_state(
    name: str, meaning: str, model: type[InboxEvent | BackgroundTask], *states: str
) -> Metric:
    rows = model.objects.filter(state__in=states).values_list("state").annotate(count=Count("*"))
    counts, family = dict(rows), GaugeMetricFamily(name, meaning, labels=["state"])
    for state in states:
        family.add_metric([state], counts.get(state, 0))
    return family


class _Backlog(Collector):
    def collect(self) -> Iterator[Metric]:
        meaning = "Events that wait in files for SQLite's lock."
        yield GaugeMetricFamily("headwater_overflow_events", meaning, overflow.count())
        meaning = "Events that are not in the graph."
        yield _by_state("headwater_inbox_events", meaning, InboxEvent, "pending", "failed")
        waiting = InboxEvent.objects.filter(state=InboxEvent.State.PENDING).order_by("pk")
        oldest = waiting.values_list("received", flat=True).first()
        yield GaugeMetricFamily(
            "headwater_inbox_lag_seconds",
            "How long the oldest pending event has waited.",
            0 if oldest is None else max(0, now() - oldest) / 1e6,
        )
        yield GaugeMetricFamily(
            "headwater_pending_scripts", "SQL that waits to be read.", Script.waiting().count()
        )
        meaning, states = "Background tasks that are not done.", ("waiting", "running", "failed")
        yield _by_state("headwater_background_tasks", meaning, BackgroundTask, *states)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Backlog())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
    return generate_latest(registry)
