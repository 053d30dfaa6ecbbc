"""Builds a preflight's answer from its findings, as far as the caller may see them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

import msgspec

from catalog.facts import DatasetKind, FlowType, Origin, ProcessType, TraitKey
from catalog.graph import gaps, summaries, visible_text
from catalog.models import Process, Trait, bulk
from catalog.models.base import FOREVER
from catalog.questions.preflight.definitions import Definition
from catalog.questions.preflight.doubts import Doubts
from catalog.questions.preflight.downstream import (
    ChangeWalk,
    Consequence,
    Hit,
    Place,
    PropagatedChange,
)
from catalog.questions.preflight.listing import Draft, Shown, in_reading_order, listed
from catalog.questions.preflight.proposal import Change, Proposal
from catalog.questions.preflight.rebuild import Failure, Rebuild
from catalog.questions.preflight.shapes import Difference, Finding, Stop, Subject
from catalog.questions.preflight.uses import Use, Uses
from catalog.text.plurals import counted

CLAUSES = {
    FlowType.FILTER: "A filter",
    FlowType.JOIN: "A join",
    FlowType.GROUP_BY: "A grouping",
    FlowType.SORT: "The sort order",
}
FAILS = Difference.RECOMPUTED, "can no longer be built"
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


class Answer:
    def __init__(self, uses: Uses, rebuild: Rebuild, changes: list[Change]) -> None:
        proposal = self._proposal = uses.consumers.proposal
        self._uses, self._changes = uses, changes
        lineage = self._lineage = proposal.tables.lineage
        walk = self.walk = ChangeWalk(uses, changes)
        self._failures = list(self._unexplained(rebuild.failures()))
        failing = {x.target for x, _ in self._failures if x.target}
        walk.follow(
            PropagatedChange.of(Change(x, None, *FAILS), Consequence.STALE) for x in sorted(failing)
        )
        rebuild.note_gaps()
        doubtful = (uses.consumers.definition_of(sql, None) for sql, _, _ in uses.doubts)
        consumers = {*walk.visited, *doubtful, *(x for x, _ in self._failures)}
        datasets = {x.dataset for x in changes} | {x.target for x in consumers if x.target}
        datasets |= {y for _, x in self._failures for y in x.step.touches}
        datasets = lineage.access.visible_datasets(datasets)
        self._datasets = summaries.datasets(lineage, {x for x in datasets if x > 0})
        processes = {pk for x in consumers if (pk := _process_of(proposal, x))}
        self._processes = summaries.processes(lineage, processes)
        self._owners = _dataset_owners(self._datasets)
        rows = Process.objects.filter(pk__in=bulk.among(self._processes))
        self._process_owners = {row.pk: row.trait("owners") for row in rows}
        self._hidden_readers: set[int | None] = set()
        self._is_admin = lineage.access.is_admin
        self._changed = {x.dataset: x for x in changes if x.is_lost}

    def _unexplained(self, failures: Iterable[Failure]) -> Iterator[tuple[Definition, Failure]]:
        """A missing column that the walk has found needs no second finding."""
        hits = (x for x in self.walk.hits if x.breaks)
        found = {(x.use.sql, (x.propagated.place[1] or "").lower()) for x in hits}
        for failure in failures:
            if not failure.fault.column or (failure.sql, failure.fault.column.lower()) not in found:
                target = next(iter(failure.step.targets), None)
                yield self._uses.consumers.definition_of(failure.sql, target), failure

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
        change, place, use = hit.propagated.change, hit.propagated.place, hit.use
        used, origin = self._spelled(place), self._spelled(hit.propagated.origin)
        clause = CLAUSES.get(use.flow.type, "") if use.flow else ""
        if use.is_writer:
            action = f"Writes {used}"
        elif place[1] is None:
            action = f"Reads {used}"
        elif use.is_bound:
            action = f"PostgreSQL binds the * of this view to {used}"
        elif not use.is_named:
            action = f"Takes {used} only through *"
        else:
            verb = "names" if hit.breaks and hit.consumer.origin is not Origin.MANUAL else "uses"
            action = f"{clause} {verb} {used}" if clause else f"{verb.title()} {used}"
        if hit.propagated.before is None:
            return f"{action}, which {change.description}."
        return f"{action}, which {hit.propagated.words} because {origin} {change.description}."

    def _expression(self, hit: Hit) -> str | None:
        claim, flow = hit.consumer.claim, hit.use.flow
        known = self._datasets.get(hit.consumer.target or 0)
        # A copy into a dashboard names its charts.
        is_plain = not (known and known["kind"] is DatasetKind.DASHBOARD)
        if not flow or (flow.type is FlowType.IDENTITY and is_plain):
            return None
        if not hit.use.is_open or (claim and not gaps.sees_sources(self._lineage, claim)):
            return None
        return visible_text.shown(self._lineage.access, flow.expression)

    def _name_of(self, consumer: Definition) -> str | None:
        if consumer.target:
            return self._spelled((consumer.target, None))
        if not (process := self._process(consumer)):
            self._hidden_readers.add(consumer.process)
        return process["name"] if process else None

    def _finding(
        self, consumer: Definition, use: Use, places: Sequence[Place], reason: str
    ) -> Finding | None:
        process, path = self._process(consumer), list(map(self._stop, places))
        sql = use.sql or consumer.script
        file = sql.file if sql and (sql.is_proposed or process or self._is_admin) else None
        if not sql and consumer.origin is Origin.DBT:
            file = consumer.file
        if consumer.target:
            subject: Subject = self._stop((consumer.target, None))
            known = self._datasets.get(consumer.target)
            kind = known["kind"].value if known else "table"
        elif process or file:
            subject, kind = process or {"id": None, "name": file or ""}, "process"
        else:
            self._hidden_readers.add(consumer.process)
            return None
        column = use.target if consumer.target else None
        if not use.is_writer:
            path.append({"id": subject["id"], "name": subject["name"], "column": column})
        owners = self._process_owners.get(_process_of(self._proposal, consumer) or 0)
        return {
            "id": subject["id"],
            "name": subject["name"],
            "kind": kind,
            "column": column or (places[-1][1] if places else None),
            "reason": reason,
            "path": path,
            "process": process,
            "file": file or None,
            "line": use.line,
            "expression": None,
            "owner": ", ".join(owners or self._owners.get(consumer.target or 0, ())) or None,
        }

    def _of_hit(self, hit: Hit) -> Draft | None:
        found = self._finding(hit.consumer, hit.use, [hit.propagated.place], self._reason(hit))
        if found is None:
            return None
        found["path"], found["expression"] = found["path"][1:], self._expression(hit)
        return Draft(found, hit.propagated)

    def _of_failure(self, consumer: Definition, failure: Failure) -> Finding | None:
        sql, step, fault, cause = failure
        if consumer.target in self.walk.hidden:
            return None
        having = (x for x, name in step.named if name == (fault.column or "").lower())
        source = cause or next(having, None) or next(iter(step.changed), None)
        places = [(source, fault.column)] if source and source != consumer.target else []
        reason = fault.message
        if not sql.is_proposed and any(x < 0 for x in step.touches):
            reason = "It no longer fits the columns of its tables."
        if cause and (changed := self._changed.get(cause)):
            reason = f"{self._spelled((cause, changed.column))} {changed.description}. {reason}"
        elif cause:
            reason = f"{self._spelled((cause, None))} gets other columns. {reason}"
        return self._finding(consumer, Use(None, None, fault.line, sql=sql), places, reason)

    def _findings(self) -> tuple[list[Draft], list[Draft]]:
        """One finding for each column of a consumer and, if it breaks, for each name to fix."""
        breaking: dict[object, Draft] = {}
        affected: dict[object, Draft] = {}
        broken: set[object] = set()
        failed = {consumer.key for consumer, _ in self._failures}
        for consumer, failure in self._failures:
            if finding := self._of_failure(consumer, failure):
                breaking.setdefault((consumer.key, failure.fault.message), Draft(finding))
        for sql, path, line in self._proposal.lost_files:
            caller = self._uses.consumers.definition_of(sql, None)
            use, reason = Use(None, None, line, sql=sql), f"Runs {path}, which is gone."
            if finding := self._finding(caller, use, [], reason):
                breaking[sql, path] = Draft(finding)
        whole = {x.consumer.key for x in self.walk.hits if x.propagated.place[1] is None}
        # If a whole consumer is affected, its columns that only go stale are not listed.
        hits = (
            x
            for x in self.walk.hits
            if not (
                x.propagated.consequence is Consequence.STALE
                and x.propagated.place[1]
                and x.consumer.key in whole
            )
        )
        for hit in sorted(hits, key=lambda x: (not x.breaks, x.use.target is None)):
            consumer, (source, used) = hit.consumer, hit.propagated.place
            who = consumer.key
            fed = (hit.use.target or "").lower() if consumer.target else ""
            if hit.breaks:
                found, key = breaking, (who, fed, source, used)
                is_reported = not fed and (who, source, used) in broken
                broken |= {(who, source, used), (who, fed)}
            else:
                found, key = affected, (who, fed, 0, None)
                is_reported = who in failed or (who, fed) in broken or (who, source, used) in broken
            if not is_reported and key not in found and (draft := self._of_hit(hit)):
                found[key] = draft
        return in_reading_order(breaking.values()), in_reading_order(affected.values())

    def page(self, shown: Shown) -> dict[str, object]:
        """A `Preflight` whose findings are iterators. Its gaps and its counts are of them all."""
        breaking, affected = self._findings()
        doubts = Doubts(self._uses, self.walk, self._spelled, self._name_of)
        lacking = gaps.capped([*doubts.of_consumers(), *self._proposal.gaps])
        limits = list(doubts.of_walk())
        if self._hidden_readers:
            readers = counted(len(self._hidden_readers), "process", "processes")
            limits.append(gaps.gap("hidden", f"You may not see {readers} that this reaches."))
        stop = cache(self._stop)
        counts = {"breaking_count": len(breaking), "affected_count": len(affected)}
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
            "breaking": listed(breaking, shown, stop),
            "affected": listed(affected, shown, stop),
            **(counts if shown.limit or shown.offset else {}),
            **gaps.completeness(limits, lacking),
        }
