"""The retailer's last two weeks, as OpenLineage events."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from catalog.demo.past import datasets_on
from catalog.demo.retailer import DATASETS, JOBS, Dataset, Job, Task
from catalog.facts import to_time
from catalog.models import Run

Json = dict[str, Any]
Datasets = dict[str, Dataset]
NIGHTS = 15
LAST_JOB_ENDS = timedelta(hours=6)
LAKEHOUSE = "unitycatalog://lakehouse.example"
NAMESPACES = {"DASHBOARD": "superset://bi.example", "TOPIC": "kafka://events.example:9092"}
PRODUCER = "urn:headwater:demo"
SCHEMA_URL = "https://openlineage.io/spec/2-0-2/OpenLineage.json"


def nights_before(now: datetime) -> list[datetime]:
    last = (now - LAST_JOB_ENDS).replace(hour=0, minute=0, second=0, microsecond=0)
    return [last - timedelta(days=ago) for ago in reversed(range(NIGHTS))]


def _first_loaded(nights: list[datetime]) -> datetime:
    """The last night of the first load. Edits keep their dates when the demo is loaded again."""
    name, job = next(iter(JOBS.items()))
    runs = Run.objects.filter(process__name=name, process__workspace__name=job.workspace)
    for key, started in runs.order_by("started").values_list("key", "started"):
        night = to_time(started).replace(hour=0, minute=0, second=0, microsecond=0)
        if key == _run_id(f"{name}:False", night):
            return night + timedelta(days=NIGHTS - 1)
    return nights[-1]


def retailer_events(nights: list[datetime]) -> Iterator[Json]:
    written = {name for job in JOBS.values() for task in job.tasks.values() for name in task.writes}
    for name in DATASETS.keys() - written:
        yield _event(nights[0], dataset=_described(name, DATASETS[name]))
    first_loaded = _first_loaded(nights)
    for night in nights:
        datasets = datasets_on(night, first_loaded)
        for name, job in JOBS.items():
            yield from _job_run(name, job, night, datasets, is_latest=night == nights[-1])


def _event(time: datetime, **parts: Any) -> Json:
    return {"eventTime": time.isoformat(), "producer": PRODUCER, "schemaURL": SCHEMA_URL, **parts}


def _facets(**facets: Json | None) -> Json:
    stamp = {"_producer": PRODUCER, "_schemaURL": SCHEMA_URL}
    return {key: stamp | facet for key, facet in facets.items() if facet}


def _named(name: str) -> Json:
    return {"namespace": NAMESPACES.get(DATASETS[name].kind, LAKEHOUSE), "name": name}


def _fields(dataset: Dataset, sql: str, kind: str, subtype: str, text: str) -> list[Json]:
    how = [{"type": kind, "subtype": subtype, "description": text, "masking": "SHA2(" in text}]
    return [
        {**_named(table), "field": column, "transformations": how}
        for table, column in dict.fromkeys(dataset.references(sql))
    ]


def _column_lineage(dataset: Dataset) -> Json:
    keys = [("JOIN", part.split(" JOIN ")[0]) for part in dataset.source.split(" ON ")[1:]]
    keys = [(kind, sql.removesuffix(" LEFT ANTI").removesuffix(" LEFT")) for kind, sql in keys]
    keys += [("FILTER", dataset.where), ("GROUP_BY", dataset.group_by)]
    return {
        "fields": {
            c.name: {
                "inputFields": _fields(dataset, c.expression, "DIRECT", c.flow_type, c.expression)
            }
            for c in dataset.columns
        },
        "dataset": [x for kind, sql in keys for x in _fields(dataset, sql, "INDIRECT", kind, sql)],
    }


def _described(name: str, dataset: Dataset) -> Json:
    tags = [{"key": "pii", "value": "true", "field": column} for column in dataset.personal]
    fields = [{"name": column.name, "type": column.type} for column in dataset.columns]
    is_stored = dataset.kind in ("TABLE", "VOLUME")
    sources = [{"type": "DATASET", **_named(source)} for source in dataset.reads]
    facets = _facets(
        schema={"fields": fields} if fields else None,
        datasetType={"datasetType": dataset.kind},
        documentation={"description": dataset.about},
        ownership={"owners": [{"name": dataset.owner}]},
        tags={"tags": tags} if tags else None,
        storage={"storageLayer": dataset.format} if is_stored else None,
        columnLineage=_column_lineage(dataset) if dataset.source and is_stored else None,
        lineage={"inputs": sources} if sources else None,
    )
    return {**_named(name), "facets": facets}


def _run_id(job: str, night: datetime) -> str:
    return str(uuid5(NAMESPACE_URL, f"{PRODUCER}:{job}:{night.date()}"))


def _job(workspace: str, name: str, about: str, kind: str, sql: str = "") -> Json:
    facets = _facets(
        jobType={"processingType": "BATCH", "integration": "SPARK", "jobType": kind},
        documentation={"description": about},
        sql={"query": sql, "dialect": "databricks"} if sql else None,
    )
    return {"namespace": workspace, "name": name, "facets": facets}


def _job_run(
    name: str, job: Job, night: datetime, datasets: Datasets, *, is_latest: bool
) -> Iterator[Json]:
    # The failure belongs to a run of its own, so that a later load cannot contradict it.
    fails = is_latest and any(task.error for task in job.tasks.values())
    run = {"runId": _run_id(f"{name}:{fails}", night)}
    whole = {"run": run, "job": _job(job.workspace, name, job.about, "JOB")}
    time = night + timedelta(minutes=job.starts_at_minute + (0 if fails else 1))
    yield _event(time, eventType="START", **whole)
    parent = {"run": run, "job": {"namespace": job.workspace, "name": name}}
    for label, task in job.tasks.items():
        error = task.error if fails else ""
        run_id = _run_id(f"{name}.{label}:{fails}", night)
        parts = _task_run(f"{name}.{label}", job, task, datasets, run_id, parent, error)
        yield _event(time, eventType="START", **{**parts, "outputs": [], "inputs": []})
        time += timedelta(seconds=round(task.seconds * Random(run_id).uniform(0.8, 1.3)))
        yield _event(time, eventType="FAIL" if error else "COMPLETE", **parts)
    yield _event(time, eventType="FAIL" if fails else "COMPLETE", **whole)


def _task_run(
    name: str, job: Job, task: Task, datasets: Datasets, run_id: str, parent: Json, error: str
) -> Json:
    sql = ";\n\n".join(datasets[x].sql(x) for x in task.writes if datasets[x].source)
    inputs = {source for output in task.writes for source in datasets[output].inputs}
    facets = _facets(
        parent=parent,
        processing_engine={"name": "Spark", "version": "3.5.6"},
        spark_properties={
            "properties": {"spark.databricks.clusterUsageTags.clusterName": job.cluster}
        },
        errorMessage={"message": error, "programmingLanguage": "SQL"} if error else None,
    )
    return {
        "run": {"runId": run_id, "facets": facets},
        "job": _job(job.workspace, name, task.about, task.type, sql),
        "inputs": [_named(source) for source in sorted(inputs)],
        "outputs": [_described(output, datasets[output]) for output in task.writes],
    }
