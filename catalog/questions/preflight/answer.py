"""Builds a preflight's answer from its findings, as far as the caller may see them."""

from collections.abc import Collection, Iterator

import msgspec

from catalog.facts import FlowType, Origin, ProcessType, TraitKey
from catalog.graph import gaps, summaries, visible_text
from catalog.graph.shapes import Gap
from catalog.models import Process, Trait, bulk
from catalog.models.base import FOREVER
from catalog.questions.preflight.definitions import Definition
from catalog.questions.preflight.downstream import ChangeWalk, Consequence, Hit, Place
from catalog.questions.preflight.proposal import Change, Proposal
from catalog.questions.preflight.shapes import Finding, Preflight, Stop, Subject
from catalog.questions.preflight.uses import MISSING
from catalog.text.plurals import counted

CLAUSES = {
    FlowType.FILTER: "A filter",
    FlowType.JOIN: "A join",
    FlowType.GROUP_BY: "A grouping",
    FlowType.SORT: "The sort order",
}
PASTED = "The proposed SQL"


def _process_of(proposal: Proposal, consumer: Definition) -> int | None:
    earlier = proposal.definitions.get(consumer) or [consumer]
    return earlier[0].process


def _dataset_owners(datasets: Collection[int]) -> dict[int, list[str]]:
    rows = Trait.objects.filter(
        dataset__in=bulk.among(datasets), key=TraitKey.OWNERS, valid_to=FOREVER
    )
    bodies = rows.values_list("dataset", "document__body")
    return {pk: msgspec.json.decode(body, type=list[str]) for pk, body in bodies}


class _Answer:
    def __init__(self, proposal: Proposal, changes: list[Change]) -> None:
        self._proposal, self._changes = proposal, changes
        lineage = self._lineage = proposal.tables.lineage
        found = self._found = ChangeWalk(proposal, changes)
        consumers = {*found.visited, *(hit.consumer for hit in found.hits)}
        datasets = {x.dataset for x in changes} | {x.target for x in consumers if x.target}
        self._datasets = summaries.datasets(lineage, {x for x in datasets if x > 0})
        processes = {pk for x in consumers if (pk := _process_of(proposal, x))}
        self._processes = summaries.processes(lineage, processes)
        self._owners = _dataset_owners(self._datasets)
        rows = Process.objects.filter(pk__in=bulk.among(self._processes))
        self._process_owners = {row.pk: row.trait("owners") for row in rows}
        self._hidden_readers: set[int | None] = set()

    def _stop(self, place: Place) -> Stop:
        dataset, column = place
        if known := self._datasets.get(dataset):
            return {"id": known["id"], "name": known["name"], "column": column}
        return {
            "id": None,
            "name": self._proposal.tables.unrecorded[dataset].name,
            "column": column,
        }

    def _spelled(self, place: Place) -> str:
        return ".".join(filter(None, (self._stop(place)["name"], place[1])))

    def _process(self, consumer: Definition) -> Subject | None:
        known = self._processes.get(_process_of(self._proposal, consumer) or 0)
        is_named = known and known["type"] is not ProcessType.DEFINITION
        if consumer.file is not None and not (is_named and consumer.origin is Origin.DBT):
            return {"id": known["id"] if known else None, "name": consumer.file or PASTED}
        return {"id": known["id"], "name": known["name"]} if known else None

    def _reason(self, hit: Hit) -> str:
        (change, path, consequence), use = hit.propagated, hit.use
        used, origin = self._spelled(path[-1]), self._spelled(path[0])
        clause = CLAUSES.get(use.flow.type, "") if use.flow else ""
        if hit.is_writer:
            action = f"Writes {used}"
        elif path[-1][1] is None:
            action = f"Reads {used}"
        elif not use.is_named:
            action = f"Takes {used} only through *"
        else:
            verb = "names" if hit.breaks and hit.consumer.origin is not Origin.MANUAL else "uses"
            action = f"{clause} {verb} {used}" if clause else f"{verb.title()} {used}"
        if len(path) == 1:
            return f"{action}, which {change.description}."
        result = {
            Consequence.LOST: "came through * and goes",
            Consequence.STALE: "is no longer brought up to date",
            Consequence.DIFFERS: "changes",
        }[consequence]
        return f"{action}, which {result} because {origin} {change.description}."

    def _expression(self, hit: Hit) -> str | None:
        claim, flow = hit.consumer.claim, hit.use.flow
        if not flow or flow.type is FlowType.IDENTITY:
            return None
        if claim and not gaps.sees_sources(self._lineage, claim):
            return None
        return visible_text.shown(self._lineage.access, flow.expression)

    def _finding(self, hit: Hit) -> Finding | None:
        consumer, use, places = hit.consumer, hit.use, hit.propagated.path
        process, path = self._process(consumer), list(map(self._stop, places))
        if consumer.target:
            subject: Subject = self._stop((consumer.target, None))
            known = self._datasets.get(consumer.target)
            kind = known["kind"].value if known else "table"
        elif process:
            subject, kind = process, "process"
        else:
            self._hidden_readers.add(consumer.process)
            return None
        column = use.target if consumer.target else None
        if not hit.is_writer:
            path.append({"id": subject["id"], "name": subject["name"], "column": column})
        owners = self._process_owners.get(_process_of(self._proposal, consumer) or 0)
        return {
            "id": subject["id"],
            "name": subject["name"],
            "kind": kind,
            "column": column or places[-1][1],
            "reason": self._reason(hit),
            "path": path,
            "process": process,
            "line": use.line,
            "expression": self._expression(hit),
            "owner": ", ".join(owners or self._owners.get(consumer.target or 0, ())) or None,
        }

    def _findings(self) -> tuple[list[Finding], list[Finding]]:
        """One finding for each column of a consumer and, if it breaks, for each name to fix."""
        breaking: dict[object, Finding] = {}
        affected: dict[object, Finding] = {}
        broken = set()
        whole = {x.consumer for x in self._found.hits if x.propagated.path[-1][1] is None}
        # If a whole consumer is affected, its columns that only go stale are not listed.
        hits = (
            x
            for x in self._found.hits
            if not (
                x.propagated.consequence is Consequence.STALE
                and x.propagated.path[-1][1]
                and x.consumer in whole
            )
        )
        for hit in sorted(hits, key=lambda x: (not x.breaks, x.use.target is None)):
            consumer, (source, used) = hit.consumer, hit.propagated.path[-1]
            who = consumer.target, consumer.process or consumer.file
            fed = (hit.use.target or "").lower() if consumer.target else ""
            if hit.breaks:
                found, key = breaking, (who, fed, source, used)
                is_reported = not fed and (who, source, used) in broken
                broken |= {(who, source, used), (who, fed)}
            else:
                found, key = affected, (who, fed, 0, None)
                is_reported = (who, fed) in broken or (who, source, used) in broken
            if not is_reported and key not in found and (finding := self._finding(hit)):
                found[key] = finding
        return _in_reading_order(breaking.values()), _in_reading_order(affected.values())

    def _gaps(self) -> Iterator[Gap]:
        for consumer, source in self._found.blind:
            process = self._process(consumer)
            name = self._spelled((consumer.target, None)) if consumer.target else None
            if name := name or (process["name"] if process else None):
                message = f"{name} reads {self._spelled((source, None))} through unknown columns"
                yield gaps.gap("no_column_lineage", f"{message}, so it may be hit too.")
            else:
                self._hidden_readers.add(consumer.process)
        # Skips a gap about a missing column that is already a finding, or that a `*` will bring.
        broken = {hit.propagated.path[-1][1] for hit in self._found.hits if hit.breaks}
        reported_prefixes = tuple(
            f"{column.lower()} is " for column in broken | self._proposal.passed_by_star if column
        )
        for gap in self._proposal.gaps:
            message = gap["message"].rpartition(": ")[2].lower()
            if gap["kind"] not in MISSING or not message.startswith(reported_prefixes):
                yield gap
        for consumer in self._found.visited:
            if consumer.claim and consumer.target:
                subject = self._spelled((consumer.target, None))
                yield from gaps.of_claim(self._lineage, consumer.claim, subject)

    def whole(self) -> Preflight:
        breaking, affected = self._findings()
        lacking = gaps.capped(list(self._gaps()))
        limits = list(gaps.of_omissions(self._found.omissions))
        if self._hidden_readers:
            readers = counted(len(self._hidden_readers), "process", "processes")
            limits.append(gaps.gap("hidden", f"You may not see {readers} that this reaches."))
        return {
            "changes": [
                {
                    **self._stop((x.dataset, x.column)),
                    "kind": x.kind,
                    "description": x.description,
                    "file": x.file,
                }
                for x in self._changes
            ],
            "breaking": breaking,
            "affected": affected,
            **gaps.completeness(limits, lacking),
        }


def _in_reading_order(findings: Collection[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda x: (len(x["path"]), x["name"], x["column"] or ""))


def answer(proposal: Proposal, changes: list[Change]) -> Preflight:
    return _Answer(proposal, changes).whole()
