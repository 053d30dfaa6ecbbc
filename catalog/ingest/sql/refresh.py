"""Derives each view's lineage again, from its stored definition and today's schemas."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from catalog.access import Access
from catalog.facts import BadInputError, DatasetKind, DatasetName, Flow, Origin, ProcessType
from catalog.ingest.sql import marks
from catalog.ingest.sql.importing import new_script
from catalog.ingest.sql.known import lookup_of
from catalog.ingest.sql.options import Options, Pins
from catalog.ingest.sql.pending import read_pending
from catalog.ingest.sql.reading import Reader, Reading, analysed
from catalog.ingest.sql.snapshot import Snapshot
from catalog.ingest.sql.storing import store
from catalog.models import Dataset, Observation, Script, Statement, bulk
from catalog.models.base import FOREVER, now
from catalog.readers.openlineage.events import definition_of
from catalog.readers.sql.model import GapKind, StatementKind

Edges = dict[DatasetName, set[Flow]]
FAILURES = {
    GapKind.SYNTAX,
    GapKind.LIMIT,
    GapKind.INTERNAL,
    GapKind.UNKNOWN_COLUMN,
    "unresolved_name",
}


class Refreshed(NamedTuple):
    view: Dataset
    #: Entity edges: in all, new or with other columns, and gone.
    edges: int = 0
    upserts: int = 0
    deletes: int = 0
    error: str | None = None


def refresh_views(access: Access, *, dry_run: bool) -> list[Refreshed]:
    """Of the views that change or fail. One that fails keeps its lineage."""
    access.require_admin()
    views = access.datasets().filter(listed=True, kind=DatasetKind.VIEW)
    found, preambles = [], dict[int, list[tuple[str, str]]]()
    for view in views.select_related("source", "schema__catalog").order_by("name", "pk"):
        try:
            found += _refresh(view, access, preambles, dry_run=dry_run)
        except BadInputError as error:
            found.append(Refreshed(view, error=str(error)))
    if not dry_run:
        read_pending()
    return found


def _refresh(
    view: Dataset, access: Access, preambles: dict[int, list[tuple[str, str]]], *, dry_run: bool
) -> Iterator[Refreshed]:
    held = Statement.objects.filter(target=view, valid_to=FOREVER)
    statement = held.filter(origin=Origin.SQL, process__type=ProcessType.DEFINITION).first()
    if statement is None:
        # What events say of a view is their producer's to say again.
        if held.exists():
            return
        raise BadInputError("It has no lineage, and no stored definition. Import its SQL.")
    read_at = marks.watermark()
    reading = Reader(access).script(_script(view, statement, access, preambles))
    before, after = _stored_edges(statement), _read_edges(reading, access)
    upserts = sum(flows != before.get(source) for source, flows in after.items())
    deletes = len(before.keys() - after.keys())
    if upserts or deletes:
        if not dry_run:
            store([reading], read_at)
        yield Refreshed(view, len(after), upserts, deletes)


def _script(
    view: Dataset, statement: Statement, access: Access, preambles: dict[int, list[tuple[str, str]]]
) -> Script:
    definitions = Observation.objects.filter(process=statement.process_id).exclude(script=None)
    original = Script.objects.get(pk=definitions.values_list("script", flat=True).latest("moment"))
    options, sql = msgspec.json.decode(original.options, type=Options), statement.claim.sql or ""
    if original.pk not in preambles:
        preambles[original.pk] = [
            (x.kind, x.text) for x in analysed(original.text, options).statements
        ]
    # The USE statements before it give its names their defaults.
    statements = preambles[original.pk]
    end = max(
        (n for n, (_, text) in enumerate(statements) if text and sql.endswith(text)), default=0
    )
    uses = "".join(f"{text}\n;\n" for kind, text in statements[:end] if kind == StatementKind.USE)
    options = replace(
        options,
        process=definition_of(view.identifier).name,
        user=access.user.username if access.user else None,
        is_logged=False,
        preamble_lines=0,
        part=None,
        view=view.identifier,
    )
    moment = max(now(), statement.valid_from + 1)
    script = new_script([view.uid, moment], moment, uses + sql, options, access)
    script.pins = bulk.to_json(Pins(names=msgspec.json.decode(original.pins, type=Pins).names))
    return script


def _comparable(flows: Iterable[Flow]) -> set[Flow]:
    return {replace(flow, line=None) for flow in flows}


def _stored_edges(statement: Statement) -> Edges:
    feeds = statement.claim.feeds
    rows = Dataset.objects.filter(pk__in=bulk.among(feed.source for feed in feeds))
    sources = rows.select_related("source").in_bulk()
    return {sources[feed.source].identifier: _comparable(feed.flows) for feed in feeds}


def _read_edges(reading: Reading, access: Access) -> Edges:
    """By the names that stand for their sources."""
    for gap in reading.gaps:
        if gap.kind in FAILURES:
            raise BadInputError(gap.message)
    snapshot, edges = Snapshot(access), Edges()
    for output in (x for found in reading.observations for x in found.report.outputs):
        for feed in output.feeds:
            name = feed.source
            for entry in snapshot.entries(lookup_of(name)):
                if entry.name.namespace == name.namespace:
                    if not entry.is_listed:
                        raise BadInputError(f"It reads {name.name}, which was dropped or renamed.")
                    name = Dataset.objects.get(pk=entry.dataset).identifier
                    break
            edges.setdefault(name, set()).update(_comparable(feed.flows))
    return edges
