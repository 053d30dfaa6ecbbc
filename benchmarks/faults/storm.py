"""Sends events from several clients, and kills one part of the installation in each round."""

import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from random import Random
from typing import Any

from urllib3.exceptions import HTTPError

from benchmarks import estate
from benchmarks.faults.audit import audit
from benchmarks.faults.cluster import Cluster
from tests.support.server import Server, wait_until

Event = dict[str, Any]
CLIENTS, NIGHTS = 4, 2
IN_HAND = "state = 'pending' AND attempts > 0"


@dataclass
class Outcome:
    events: int
    #: Kills just before which a worker had events in hand.
    while_recording: int = 0
    #: Requests that had to be sent more than once.
    repeated: int = 0
    #: For each part, from each of its kills until all of its round's events were in the graph.
    recovery_seconds: dict[str, list[float]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


def deliver(server: Server, path: str, body: object) -> int:
    """Sends until it is acknowledged, and never after. Returns the number of tries."""
    text, tries = json.dumps(body), 0

    def is_acknowledged() -> bool:
        nonlocal tries
        tries += 1
        try:
            response = server.request("POST", path, body=text)
        except HTTPError:
            return False
        if response.status == 503:
            return False
        assert response.status == 200, (response.status, response.data)
        assert response.json()["status"] == "success", response.data
        return True

    wait_until(is_acknowledged, "an acknowledgement")
    return tries


def _requests(events: Sequence[Event], rng: Random) -> Iterator[tuple[str, object]]:
    """Single events, batches, and batches that the server records itself, racing the workers."""
    rest = list(events)
    while rest:
        path = rng.choices(["lineage", "lineage/batch", "lineage/batch?wait=true"], [6, 3, 1])[0]
        size = 1 if path == "lineage" else rng.randint(2, 20)
        yield path, rest[0] if path == "lineage" else rest[:size]
        del rest[:size]


def _round(
    cluster: Cluster, events: Sequence[Event], victim: str, rng: Random, to: Outcome
) -> None:
    requests = list(_requests(events[1:], rng))
    # The moment of the kill: a little after the answer to one of the requests.
    cue, delay = rng.randrange(len(requests)), rng.uniform(0, 0.03)
    # Recording trails the requests, so half of the kills wait for it.
    awaits_recording = rng.random() < 0.5
    with ThreadPoolExecutor(CLIENTS) as clients:
        sent = [clients.submit(deliver, cluster.server, *request) for request in requests]
        sent[cue].result()
        time.sleep(delay)
        deadline = time.monotonic() + (2 if awaits_recording else 0)
        while not (in_hand := cluster.count(IN_HAND)) and time.monotonic() < deadline:
            time.sleep(0.005)
        to.while_recording += in_hand > 0
        killed_at = time.monotonic()
        cluster.kill_and_start(victim)
        to.repeated += sum(request.result() > 1 for request in sent)
    # One event is kept back, to show that every part works again.
    deliver(cluster.server, "lineage", events[0])
    wait_until(lambda: not cluster.count("state = 'pending'"), f"recovery of the {victim}")
    to.recovery_seconds.setdefault(victim, []).append(time.monotonic() - killed_at)


def storm(cluster: Cluster, tables: int, kills: int, seed: int) -> Outcome:
    """Two nights are shuffled together, so that workers meet on the same tables and runs."""
    rng, warehouse = Random(seed), estate.build(tables)
    events = [event for night in range(NIGHTS) for event in estate.events(warehouse, night)]
    rng.shuffle(events)
    victims = [cluster.parts[number % len(cluster.parts)] for number in range(kills)]
    rng.shuffle(victims)
    outcome, shares = Outcome(len(events)), kills + 1
    # The first share meets no kill: it is a plain race to make the tables.
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda r: deliver(cluster.server, *r), _requests(events[::shares], rng)))
    cluster.server.settle()
    for number, victim in enumerate(victims, 1):
        _round(cluster, events[number::shares], victim, rng, outcome)
    outcome.faults = audit(cluster, warehouse, events)
    return outcome
