"""Which observations a removal covers."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from msgspec import Struct

from catalog.models import Observation, bulk
from catalog.models.removals import Removal


class Scope(Struct, frozen=True):
    """Fixed when the removal is made, so that it never grows beyond its preview."""

    #: The identifiers of a dataset. They are cut out of every report.
    datasets: frozenset[int] = frozenset()
    #: A process with its tasks or, for a dataset, the processes that wrote nothing else.
    processes: frozenset[int] = frozenset()
    #: The scripts of these processes. A view that one defines has a process of its own.
    scripts: frozenset[int] = frozenset()
    #: The newest script then. A later one is news, even if it was given an earlier time.
    last_script: int = 0
    #: The process and moment of each observation whose sender's clock was ahead.
    ahead: frozenset[tuple[int, int]] = frozenset()
    #: The datasets whose lineage it changes. Making or undoing it needs MODIFY on them.
    written: frozenset[int] = frozenset()


def scope_of(removal: Removal) -> Scope:
    return msgspec.json.decode(removal.scope, type=Scope)


class Seen(NamedTuple):
    """The row of an observation."""

    pk: int
    report_id: int
    process_id: int
    run_id: int | None
    moment: int
    state: int
    sql_id: int | None
    script_id: int | None


def observations(
    datasets: Collection[int] = (),
    processes: Collection[int] = (),
    scripts: Collection[int] = (),
    after: int = 0,
) -> list[Seen]:
    """Those that name one of the datasets, or come from one of the processes or scripts."""
    found: set[Seen] = set()
    links = {"report__mentions__dataset": datasets, "process": processes, "script": scripts}
    for link, ids in links.items():
        if ids:
            rows = Observation.objects.filter(**{f"{link}__in": bulk.among(ids)}, pk__gt=after)
            found.update(map(Seen._make, rows.values_list(*Seen._fields)))
    return sorted(found)


def is_news(seen: Seen, removal: Removal, scope: Scope, new_files: Collection[int]) -> bool:
    """Event time decides, so the order of arrival does not."""
    if seen.script_id in new_files and seen.run_id is None:
        return True
    return seen.moment > removal.moment and (seen.process_id, seen.moment) not in scope.ahead
