"""The details of one dataset."""

from datetime import datetime
from typing import Any

import msgspec

from catalog.facts import Origin, ProcessType, RunState, TraitKey, to_time
from catalog.graph import shapes, summaries, visible_text
from catalog.graph.columns import known_columns
from catalog.graph.descriptions import edited_description
from catalog.graph.identifiers import all_names
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import Dataset, Trait, bulk
from catalog.models.base import in_force
from catalog.questions import queries
from catalog.readers.names import full_name


def _updated_at(lineage: Lineage, identifiers: list[int]) -> datetime | None:
    """The end of the last run that wrote it or, if none succeeded, a running one's last event."""
    ((succeeded, running),) = bulk.fetch(
        "SELECT max(CASE WHEN coalesce(r.state, {succeeded}) = {succeeded} "
        "THEN coalesce(r.ended, o.moment) END), "
        "max(CASE WHEN r.state = {running} THEN o.moment END) "
        "FROM catalog_mention m CROSS JOIN catalog_observation o "
        "LEFT JOIN catalog_run r ON r.id = o.run_id WHERE m.dataset_id IN {ids} "
        "AND m.writes = {yes} AND o.report_id = m.report_id AND o.moment <= {moment} "
        # A manual link writes no data.
        "AND m.process_id NOT IN (SELECT s.process_id FROM catalog_statement s "
        "WHERE s.target_id IN {ids} AND s.origin = {manual})",
        manual=Origin.MANUAL.value,
        ids=bulk.numbers(identifiers),
        succeeded=int(RunState.SUCCEEDED),
        running=int(RunState.RUNNING),
        yes=True,
        moment=lineage.moment,
    )
    moment = running if succeeded is None else succeeded
    return None if moment is None else to_time(moment)


def detail(lineage: Lineage, dataset: Dataset) -> shapes.Dataset:
    pk = dataset.pk
    summary = summaries.datasets(lineage, [pk])[pk]
    rows = Trait.objects.filter(in_force(lineage.moment), dataset=pk).exclude(key=TraitKey.SCHEMA)
    traits: dict[str, Any] = {
        key: msgspec.json.decode(body) for key, body in rows.values_list("key", "document__body")
    }
    identifiers = all_names(lineage, pk)
    visible = lineage.access.visible_datasets({row.merged_into_id or row.pk for row in identifiers})
    others = {
        (row.source.name, full_name(row.identifier))
        for row in identifiers
        if (row.merged_into_id or row.pk) in visible
    } - {(summary["source"]["name"], summary["name"])}
    writers = {link.process for link in lineage.links([pk], Direction.UPSTREAM)}
    processes = summaries.processes(lineage, writers).values()
    edited = edited_description(pk)
    return {
        **summary,
        "description": traits.get(TraitKey.DESCRIPTION) if edited is None else edited,
        "updated_at": _updated_at(lineage, [row.pk for row in identifiers]),
        "last_read_at": queries.last_read(lineage, [row.pk for row in identifiers]),
        "owners": traits.get(TraitKey.OWNERS, []),
        "tags": traits.get(TraitKey.TAGS, []),
        "properties": {
            label: value
            for key in (TraitKey.STORAGE, TraitKey.CATALOG)
            for label, value in traits.get(key, {}).items()
            if visible_text.shown(lineage.access, f"{label} {value}")
        },
        "other_names": [{"namespace": source, "name": name} for source, name in sorted(others)],
        "columns": known_columns(lineage, [pk])[pk],
        "written_by": sorted(
            (process for process in processes if process["type"] is not ProcessType.DEFINITION),
            key=lambda process: process["name"],
        ),
        "can_modify": bool(lineage.access.modifiable([pk])),
    }
