"""Gathers what the explorer asks about, as the caller would be told it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from catalog.access import Access
from catalog.facts import Origin, to_time
from catalog.graph import columns, gaps
from catalog.graph.dataset_walk import Anchor
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Flow, Gap, ManualLink
from catalog.models import Dataset, Process, Statement, bulk
from catalog.questions import datasets, edges, runs
from catalog.questions.code import listings
from catalog.questions.export.scope import Scope
from catalog.questions.export.shapes import (
    HeldDataset,
    HeldFlow,
    HeldLink,
    HeldProcess,
    HeldStatement,
    Snapshot,
)
from catalog.questions.labels import labels
from catalog.questions.overview.graph import overview
from catalog.readers.source_labels import label_sources
from catalog.readers.sql.collector import collector_paused
from catalog.readers.struct_fields import written_fields
from catalog.sources.manual import present

#: The messages of other gaps may quote the code.
WITHOUT_CODE = gaps.ABOUT_COLUMNS | {"hidden"}
NOT_FOLLOWED = "Part of its code was not followed. The details come with the SQL."


@collector_paused()
def snapshot(access: Access, anchor: Anchor | None, depth: int | None, *, sql: bool) -> Snapshot:
    return _Gatherer(access, anchor, depth, sql).snapshot()


def _fixed(links: list[ManualLink]) -> list[ManualLink]:
    return [{**link, "can_remove": False} for link in links]


class _Gatherer:
    def __init__(self, access: Access, anchor: Anchor | None, depth: int | None, sql: bool) -> None:
        self._lineage = lineage = Lineage(access, external=True)
        self._anchor, self._has_sql = anchor, sql
        self._scope = scope = Scope(lineage, anchor, depth)
        ends = {end for link in scope.links for end in (link.source, link.target) if end}
        self._places = {pk: at for at, pk in enumerate(sorted(scope.datasets | ends))}
        self._processes = {pk: at for at, pk in enumerate(sorted(scope.processes))}
        self._rows = Dataset.objects.filter(pk__in=bulk.among(scope.datasets)).in_bulk()
        self._unread = {x: at for at, x in enumerate(sorted(lineage.unread(scope.datasets)))}
        #: By dataset and key, each column as the dataset's list spells it.
        self._names = {
            (pk, lineage.columns.key(pk, column["name"])): column["name"]
            for pk, known in columns.known_columns(lineage, scope.datasets).items()
            for column in known
        }

    def snapshot(self) -> Snapshot:
        lineage, anchor, access = self._lineage, self._anchor, self._lineage.access
        held = list(self._datasets())
        sources = {x.detail["source"]["name"] for x in held if x.detail}
        drawn = [x for x in present.in_force(lineage) if {x.source, x.target} <= self._rows.keys()]
        return Snapshot(
            made_at=datetime.now(UTC),
            anchor=anchor.uid if anchor else None,
            title=f"Lineage of {anchor.name}" if anchor else "Lineage",
            has_sql=self._has_sql,
            datasets=held,
            processes=list(self._held_processes()),
            statements=list(self._statements()),
            unread=[gaps.of_unread([x])[0] for x in self._unread],
            manual_links=_fixed(present.present(lineage, drawn)),
            sources=label_sources(sorted(sources)),
            overview=None
            if anchor
            else overview(access, None, set(access.schemas().values_list("uid", flat=True))),
        )

    def _datasets(self) -> Iterator[HeldDataset]:
        lineage, rows = self._lineage, self._rows
        labelled = labels(lineage, {pk: row.uid for pk, row in rows.items()})["labels"]
        external = Lineage(lineage.access).external(set(rows))
        declared = columns.schemas(lineage, rows)
        for pk in self._places:
            if pk not in rows:
                yield HeldDataset(lineage.access.masked_id(pk))
                continue
            detail: dict[str, Any] = {**datasets.detail(lineage, rows[pk])}
            yield HeldDataset(
                rows[pk].uid,
                detail | {"properties": {}, "last_read_at": None, "can_modify": False},
                len(declared.get(pk, ())),
                pk in external,
                labelled.get(rows[pk].uid),
                sorted(self._scope.cut.get(pk, ())),
                sorted(self._unread[x] for x in lineage.unread([pk])),
            )

    def _held_processes(self) -> Iterator[HeldProcess]:
        for row in Process.objects.filter(pk__in=bulk.among(self._processes)).order_by("pk"):
            detail: dict[str, Any] = {**runs.process_detail(self._lineage, row)}
            # An engine's error often quotes the statement.
            error = detail["error"] if self._has_sql else None
            detail |= {"sql": None, "error": error, "can_modify": False}
            yield HeldProcess(detail, row.pk in self._scope.cut_processes)

    def _statements(self) -> Iterator[HeldStatement]:
        lineage, links = self._lineage, defaultdict(list)
        for link in self._scope.links:
            links[link.statement].append(link)
        flows = columns.flows_on(lineage, self._scope.links)
        seen = [x for x in flows if x.source in self._rows and x.target in self._rows]
        presented = dict(zip(seen, columns.present_flows(lineage, seen), strict=True))
        for row in Statement.objects.filter(pk__in=bulk.among(links)).order_by("pk").iterator():
            own = [link for link in links[row.pk] if self._is_told(link)]
            if own:
                yield self._statement(row, own, presented)

    def _is_told(self, link: Link) -> bool:
        """No answer tells that a hidden process reads a dataset, or joins two hidden ones."""
        is_seen = link.source in self._rows or link.target in self._rows
        return link.process in self._processes or (is_seen and link.target is not None)

    def _statement(
        self, row: Statement, links: list[Link], presented: dict[columns.LinkedFlow, Flow]
    ) -> HeldStatement:
        lineage, target = self._lineage, links[0].target
        claim, is_open = lineage.claims([row.pk])[row.pk], target is None or target in self._rows
        all_flows = [flow for feed in claim.feeds for flow in feed.flows]
        held = HeldStatement(
            row.pk,
            self._processes.get(row.process_id),
            Origin(row.origin),
            row.stale,
            to_time(row.valid_from),
            bool(all_flows),
            written_fields(all_flows) if is_open else {},
            list(map(self._gap, gaps.of_claim(lineage, claim))) if is_open else [],
        )
        flows: dict[columns.LinkedFlow, HeldFlow] = {}
        for link in links:
            own = {x: self._flow(x, presented.get(x)) for x in columns.flows_on(lineage, [link])}
            drawn = present.behind(lineage, row, link.source, link.target)
            ends = self._places.get(link.source or 0), self._places.get(link.target or 0)
            manual = _fixed(present.present(lineage, drawn)) if drawn else []
            held.links.append(HeldLink(*ends, list(own.values()), manual))
            flows |= own
            if link.source in self._rows and target in self._rows:
                held.file = held.file or present.file_behind(lineage, row)
        if self._has_sql and is_open:
            seen = {x: presented[x] for x in flows if x in presented}
            code = listings.of_statement(lineage, row, list(seen.values()))
            places = {id(flow): flows[linked] for linked, flow in seen.items()}
            for at, listing in enumerate(code.listings):
                held.listings.append({**listing, "process": None, "flows": []})
                for x in listing["flows"]:
                    places[id(x["flow"])].lit = at, x["first_line"], x["last_line"]
            held.code_gaps = code.gaps
            held.sql = edges.shown_sql(lineage, row) if held.process is not None else None
        elif self._has_sql:
            held.code_gaps = [listings.WITHHELD]
        return held

    def _flow(self, linked: columns.LinkedFlow, presented: Flow | None) -> HeldFlow:
        """Of a flow with a hidden end, only what a walk needs to count that end."""
        _, source, target, flow = linked
        key = self._lineage.columns.key
        return HeldFlow(
            self._names.get((source, key(source, flow.source_column)), ""),
            flow.target_column and self._names.get((target, key(target, flow.target_column)), ""),
            flow.type,
            presented["expression"] if presented and self._has_sql else None,
            flow.line if presented else None,
            flow.masking if presented else False,
            flow.source_fields if source in self._rows else (),
            flow.target_fields if target in self._rows else (),
        )

    def _gap(self, gap: Gap) -> Gap:
        is_kept = self._has_sql or gap["kind"] in WITHOUT_CODE
        return gap if is_kept else {**gap, "message": NOT_FOLLOWED}
