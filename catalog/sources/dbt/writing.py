"""Writes a project's observations, in turns if they are many.

A process's receipt is committed with all that follows from it, and the project's own receipt last.
So an import that is stopped leaves each model as one of the two versions has it, and the next
import does what is left.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from catalog.facts import Observation, ProcessName
from catalog.ingest import turns
from catalog.ingest.context import ImportContext
from catalog.models import bulk

#: A project with no more models than this is one transaction.
MAX_AT_ONCE = 500
#: Beside the weight of its column flows.
MODEL_WEIGHT = 12
LOCK = bulk.WRITE_LOCK + 2


@contextmanager
def alone(context: ImportContext, models: int) -> Iterator[None]:
    """Keeps other projects from taking the same processes meanwhile."""
    with bulk.long_lock("dbt", LOCK), context.lock() if models <= MAX_AT_ONCE else nullcontext():
        yield


def _weight(observations: list[Observation]) -> int:
    feeds = (feed for x in observations for y in x.report.outputs for feed in y.feeds)
    traits = sum(len(x.traits) for x in observations)
    return MODEL_WEIGHT + traits + sum(1 + len(feed.flows) for feed in feeds)


def write(
    observations: Sequence[Observation], project: ProcessName, context: ImportContext, models: int
) -> None:
    """`project` is the process that has the project's own receipt."""
    if models <= MAX_AT_ONCE:
        context.record(observations)
        return
    by_process = defaultdict[ProcessName, list[Observation]](list)
    # All are vetted first, so that a refusal comes before the first write.
    for observation in sorted(observations, key=lambda x: x.process.name == project):
        by_process[observation.process.name].append(context.vet(observation))
    for some in turns.in_turns(by_process.values(), _weight):
        context.record_again([x for group in some for x in group], ())
        turns.give_way()
