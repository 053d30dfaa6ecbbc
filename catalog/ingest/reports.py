"""Stores each distinct report and document once."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from hashlib import blake2b

import msgspec
from msgspec.structs import astuple, replace

from catalog import facts
from catalog.facts import ChangeKind, DatasetName, Observation, ProcessName, TraitKey, WriteMode
from catalog.models import Column, Document, Mention, Report, bulk
from catalog.models.evidence import ReportBody, StoredTrait, decode_columns
from catalog.models.removals import RemovedReport
from catalog.readers.names import is_shards

encode = msgspec.msgpack.Encoder().encode


def digest_of(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()


def report_digest(observation: Observation) -> str:
    """Made from names, not row numbers, so that it breaks ties alike on every installation."""
    report = observation.report
    # Stored digests were made without the last two fields.
    fields = report if report.folded or report.part else astuple(report)[:-2]
    return digest_of(encode((observation.process.name, fields, observation.traits)))


def known_digests(
    model: type[Document | Report | RemovedReport], digests: Iterable[str]
) -> dict[str, int]:
    sql = f"SELECT t.digest, t.id FROM {{digests}} d CROSS JOIN {model._meta.db_table} t "
    return dict(bulk.fetch(sql + "WHERE t.digest = d.value", digests=bulk.texts(digests)))


def store_documents(bodies: Collection[bytes], schemas: Collection[bytes] = ()) -> dict[bytes, int]:
    """Returns each body's row. The columns of the bodies in `schemas` become searchable."""
    if not bodies:
        return {}
    by_digest = {digest_of(body): body for body in bodies}
    ids = known_digests(Document, by_digest)
    new = {digest: body for digest, body in by_digest.items() if digest not in ids}
    columns = {digest: decode_columns(body) for digest, body in new.items() if body in schemas}
    rows = [(digest, body, len(columns.get(digest, ()))) for digest, body in new.items()]
    ids.update(
        zip(new, bulk.insert_numbered(Document, "digest body column_count", rows), strict=True)
    )
    bulk.insert(
        Column,
        "document_id name lookup",
        [(ids[digest], c.name, c.name.lower()) for digest, found in columns.items() for c in found],
    )
    return {body: ids[digest] for digest, body in by_digest.items()}


def written_names(report: facts.Report[facts.D]) -> Iterator[facts.D]:
    yield from (output.dataset for output in report.outputs)
    for change in report.changes:
        yield change.dataset
        if change.other is not None:
            yield change.other


def mentioned_names(observation: Observation) -> set[DatasetName]:
    report = observation.report
    return {
        *report.inputs,
        *written_names(report),
        *(feed.source for output in report.outputs for feed in output.feeds),
        *(trait.dataset for trait in observation.traits),
    }


def store_reports(
    new: Mapping[str, Observation],
    datasets: Mapping[DatasetName, int],
    processes: Mapping[ProcessName, int],
) -> dict[str, tuple[int, ReportBody]]:
    traits = [trait for observation in new.values() for trait in observation.traits]
    documents = store_documents(
        {trait.value for trait in traits if trait.value},
        schemas={trait.value for trait in traits if trait.value and trait.key is TraitKey.SCHEMA},
    )
    bodies = {
        digest: (processes[x.process.name], _numbered(x, datasets, documents))
        for digest, x in new.items()
    }
    return {digest: (pk, bodies[digest][1]) for digest, pk in store_bodies(bodies).items()}


def store_bodies(new: Mapping[str, tuple[int, ReportBody]]) -> dict[str, int]:
    """Takes, by digest, a report's process and body. Returns its row."""
    rows = [(digest, encode(body)) for digest, (_, body) in new.items()]
    ids = bulk.insert_numbered(Report, "digest body", rows)
    mentions: list[bulk.Row] = []
    for pk, (process, body) in zip(ids, new.values(), strict=True):
        written = set(written_names(body.report))
        mentions.extend((dataset, pk, process, dataset in written) for dataset in body.datasets)
    bulk.insert(Mention, "dataset_id report_id process_id writes", mentions)
    return dict(zip(new, ids, strict=True))


def drop_unobserved(named: Mapping[int, tuple[int, ...]]) -> set[int]:
    """Deletes those of these reports that no observation has. Returns the datasets they named."""
    if not named:
        return set()
    rows = Report.objects.filter(pk__in=bulk.among(named), observations=None)
    gone = list(rows.values_list("pk", flat=True))
    datasets = {dataset for pk in gone for dataset in named[pk]}
    Mention.objects.filter(dataset__in=bulk.among(datasets), report__in=bulk.among(gone)).delete()
    bulk.delete(Report, gone)
    return datasets


def _with_shards_kept(report: facts.Report[DatasetName]) -> facts.Report[DatasetName]:
    """Replacing one day's shard leaves the others, and so the lineage of their writers."""
    if not any(is_shards(name) for name in written_names(report)):
        return report
    outputs = tuple(
        replace(x, mode=WriteMode.APPEND, overwrites=True)
        if is_shards(x.dataset) and x.mode > WriteMode.APPEND
        else x
        for x in report.outputs
    )
    changes = tuple(
        replace(x, kind=ChangeKind.DECLARE)
        if is_shards(x.dataset) and x.kind is ChangeKind.REPLACE
        else x
        for x in report.changes
    )
    return replace(report, outputs=outputs, changes=changes)


def _numbered(
    observation: Observation, ids: Mapping[DatasetName, int], documents: Mapping[bytes, int]
) -> ReportBody:
    traits = tuple(
        StoredTrait(ids[t.dataset], t.key, documents[t.value] if t.value else None, t.declared)
        for t in observation.traits
    )
    return ReportBody(
        facts.renamed(_with_shards_kept(observation.report), ids.__getitem__),
        traits,
        tuple({ids[name] for name in mentioned_names(observation)}),
    )
