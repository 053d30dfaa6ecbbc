"""Records a batch of observations: evidence first, then the lineage derived from it."""

from collections.abc import Sequence

import msgspec

from catalog import models
from catalog.facts import Observation, RunState
from catalog.ingest import aliases, reports, work
from catalog.ingest.derive import Derivation
from catalog.ingest.identity import Identifiers
from catalog.ingest.listing import relist
from catalog.models import Alias, Report, bulk


def record(observations: Sequence[Observation]) -> None:
    if not observations:
        return
    digests = [reports.report_digest(observation) for observation in observations]
    with bulk.write_lock():
        processes = work.store_processes(observations)
        runs = work.store_runs(observations, processes)
        report_ids = reports.known_digests(Report, set(digests))
        new = {d: o for d, o in zip(digests, observations, strict=True) if d not in report_ids}
        pairs = {pair for observation in observations for pair in observation.aliases}
        wanted = {name for pair in pairs for name in pair}
        identifiers = Identifiers(wanted.union(*map(reports.mentioned_names, new.values())))
        ids = identifiers.ids

        derivation = Derivation()
        regrouped = aliases.add_reported((ids[first], ids[second]) for first, second in pairs)
        for digest, (pk, body) in reports.store_reports(new, ids, processes).items():
            report_ids[digest] = pk
            derivation.evidence.remember(pk, digest, body)

        texts = {o.sql: msgspec.json.encode(o.sql) for o in observations if o.sql}
        documents = reports.store_documents(texts.values())
        rows = []
        for observation, digest in zip(observations, digests, strict=True):
            process, moment = processes[observation.process.name], observation.moment
            run = runs[process, observation.run.key] if observation.run else None
            state = observation.run.state if observation.run else RunState.SUCCEEDED
            sql = documents[texts[observation.sql]] if observation.sql else None
            rows.append((report_ids[digest], process, run and run.pk, moment, int(state), sql))
            affected = moment if run is None or run.affected_from is None else run.affected_from
            derivation.observed(process, report_ids[digest], moment, affected)
        bulk.insert(models.Observation, "report_id process_id run_id moment state sql_id", rows)

        derivation.regrouped(regrouped)
        relist(derivation.run() | regrouped | identifiers.respelled)


def set_alias(first: int, second: int, *, removed: bool) -> Alias:
    """Joins two identifiers, or parts them, in the past too."""
    with bulk.write_lock():
        alias, _ = Alias.objects.update_or_create(
            first_id=min(first, second), second_id=max(first, second), defaults={"removed": removed}
        )
        regrouped = aliases.regroup({first, second})
        derivation = Derivation()
        derivation.regrouped(regrouped)
        relist(derivation.run() | regrouped)
    return alias
