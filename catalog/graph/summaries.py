"""Datasets, processes and runs in brief, many at a time."""

import re
from collections.abc import Collection
from typing import cast

from catalog.facts import DatasetKind, ProcessType, RunState, to_time
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import DatasetSummary, ProcessSummary, Ref, RunStateName, RunSummary
from catalog.models import Catalog, Dataset, Process, Schema, Source, Workspace, bulk
from catalog.models.base import NOW
from catalog.readers import names

#: Such as `dw.sales.roll_up(date)`.
#: A BI dataset's process is named after its file and itself.
BI_FILE = re.compile(r"[^:]*?([^/:]+\.\w+): ")
ROUTINE = re.compile(r"(?:[^\s.()]+\.)+([^\s.()]+\(.*\))")

#: The names of Headwater's own bookkeepers, and what users call them.
BOOKKEEPERS = {r"\.scan": "database import", r"manual link \w+-\w+": "manual link"}


def ref(entity: Source | Catalog | Schema | Dataset | Workspace | Process) -> Ref:
    return {"id": entity.uid, "name": entity.name}


def datasets(lineage: Lineage, ids: Collection[int]) -> dict[int, DatasetSummary]:
    """Leaves out what the caller may not see."""
    ids = lineage.access.visible_datasets(ids)
    dropped = lineage.dropped(ids)
    rows = bulk.fetch(
        "SELECT d.id, d.uid, d.kind, d.name, d.label, d.format, "
        "s.uid, s.name, c.uid, c.name, o.uid, o.name "
        "FROM {ids} n CROSS JOIN catalog_dataset d CROSS JOIN catalog_schema s "
        "CROSS JOIN catalog_catalog c CROSS JOIN catalog_source o "
        "WHERE d.id = n.value AND s.id = d.schema_id AND c.id = s.catalog_id "
        "AND o.id = c.source_id",
        ids=bulk.numbers(ids),
    )
    return {
        pk: {
            "id": uid,
            "kind": DatasetKind(kind),
            "name": name,
            "label": label,
            "source": {"id": place[4], "name": place[5]},
            "catalog": {"id": place[2], "name": place[3]},
            "schema": {"id": place[0], "name": place[1]},
            "format": data_format,
            "dropped": pk in dropped,
            "reference": names.is_reference(place[5]),
        }
        for pk, uid, kind, name, label, data_format, *place in rows
    }


def run(uid: str, state: int, started: int, ended: int | None, *, moment: int = NOW) -> RunSummary:
    if ended is not None and ended > moment:
        state, ended = RunState.RUNNING, None
    return {
        "id": uid,
        "state": cast(RunStateName, RunState(state).name.lower()),
        "started_at": to_time(started),
        "ended_at": None if ended is None else to_time(ended),
        "duration_seconds": None if ended is None else (ended - started) / 1e6,
    }


def _latest_run(condition: str) -> str:
    return (
        "(SELECT x.id FROM catalog_run x WHERE x.process_id = p.id AND x.started <= {moment} "
        f"AND {condition} ORDER BY x.started DESC, x.key LIMIT 1)"
    )


def process_label(name: str, parent: str | None) -> str:
    if name.lower().endswith(".sql"):
        return name.rpartition("/")[2]
    if bi_file := BI_FILE.match(name):
        return bi_file[1]
    if routine := ROUTINE.fullmatch(name):
        return routine[1]
    return (name.removeprefix(f"{parent}.") if parent else name) or name


def _spoken(name: str, kind: str) -> str:
    if kind != ProcessType.DEFINITION:
        return name
    return next((said for own, said in BOOKKEEPERS.items() if re.fullmatch(own, name)), name)


def processes(lineage: Lineage, ids: Collection[int]) -> dict[int, ProcessSummary]:
    """Leaves out what the caller may not see."""
    access = lineage.access
    # Older Spark listeners report an application's actions, and no run of the application.
    latest = f"coalesce({_latest_run('x.action IS NULL')}, {_latest_run('x.action IS NOT NULL')})"
    rows = bulk.fetch(
        "SELECT p.id, p.uid, p.type, p.name, w.uid, w.name, j.id, j.uid, j.name, "
        "r.uid, r.state, r.started, r.ended "
        "FROM {ids} n CROSS JOIN catalog_process p "
        "JOIN catalog_workspace w ON w.id = p.workspace_id "
        "LEFT JOIN catalog_process j ON j.id = p.parent_id "
        f"LEFT JOIN catalog_run r ON r.id = {latest} WHERE p.id = n.value",
        ids=bulk.numbers(access.visible_processes(ids)),
        moment=lineage.moment,
    )
    parents = access.visible_processes({row[6] for row in rows if row[6]})
    return {
        pk: {
            "id": uid,
            "kind": "process",
            "type": ProcessType(kind),
            "name": _spoken(name, kind),
            "label": process_label(_spoken(name, kind), job_name if job in parents else None),
            "workspace": {"id": space_uid, "name": space},
            "parent": {"id": job_uid, "name": job_name} if job in parents else None,
            "latest_run": run(*last, moment=lineage.moment) if last[0] else None,
        }
        for pk, uid, kind, name, space_uid, space, job, job_uid, job_name, *last in rows
    }
