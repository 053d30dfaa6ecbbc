"""The details of an edge: its process, its SQL and its column mappings."""

from collections.abc import Sequence

from django.db.models import Q

from catalog.facts import FlowType, Origin, to_time
from catalog.graph import columns, gaps, summaries, visible_text
from catalog.graph.dataset_walk import with_tasks
from catalog.graph.diagram import edge_id
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import EdgeDetail
from catalog.graph.traversal import Omissions
from catalog.models import Dataset, Mention, Observation, Process, Statement, bulk
from catalog.names.lookup import NotFoundError
from catalog.questions import runs
from catalog.sources.manual import present


def sql_behind(lineage: Lineage, statement: Statement, moment: int) -> str | None:
    claim = statement.claim
    if not gaps.sees_sources(lineage, claim):
        return None
    if claim.sql or not runs.may_read_text(lineage.access, statement.process_id):
        return claim.sql
    observations = Observation.objects.filter(
        process=statement.process_id, moment__lt=min(statement.valid_to, moment + 1)
    )
    if statement.target_id:
        names = Dataset.objects.filter(Q(pk=claim.written_as) | Q(merged_into=claim.written_as))
        writes = Mention.objects.filter(
            dataset__in=names, writes=True, process=statement.process_id
        )
        # The SQL may be on one event of a run, and the output on another.
        writing = observations.filter(report__in=writes.values("report"))
        observations = observations.filter(Q(pk__in=writing) | Q(run__in=writing.values("run")))
    if claim.variant and claim.feeds and statement.origin == Origin.EVENT:
        # The other runs of a folded job may be another's.
        source = claim.feeds[0].source
        names = Dataset.objects.filter(Q(pk=source) | Q(merged_into=source))
        reading = Observation.objects.filter(
            process=statement.process_id, report__mentions__dataset__in=names
        )
        observations = observations.filter(run__in=reading.values("run"))
    return runs.latest_sql(observations)


def shown_sql(lineage: Lineage, statement: Statement) -> str | None:
    return visible_text.shown(lineage.access, sql_behind(lineage, statement, lineage.moment))


def details(lineage: Lineage, links: Sequence[Link]) -> list[EdgeDetail]:
    ends = summaries.datasets(lineage, {end for link in links for end in link[1:3] if end})
    processes = summaries.processes(lineage, {link.process for link in links})
    statements = Statement.objects.filter(pk__in=bulk.among(x.statement for x in links)).in_bulk()
    sql = {pk: shown_sql(lineage, statement) for pk, statement in statements.items()}
    found: list[EdgeDetail] = []
    for link in links:
        if (statement := statements.get(link.statement)) is None:
            continue
        source, target = ends.get(link.source or 0), ends.get(link.target or 0)
        is_open = target is not None or link.target is None
        drawn = present.behind(lineage, statement, link.source, link.target)
        hidden = {end for end in link[1:3] if end} - ends.keys()
        found.append(
            {
                "id": _id(lineage, link, source["id"] if source else None),
                "source": source,
                "target": target,
                "process": processes.get(link.process),
                "origin": Origin(statement.origin),
                "stale": statement.stale,
                "since": to_time(statement.valid_from),
                "sql": sql[link.statement] if is_open and link.process in processes else None,
                "manual_links": present.present(lineage, drawn),
                "file": present.file_behind(lineage, statement) if source and target else None,
                "flows": columns.present_flows(lineage, list(columns.flows_on(lineage, [link]))),
                "hidden": len(hidden),
                **gaps.completeness(
                    gaps.of_omissions(Omissions(hidden=hidden)),
                    gaps.of_claim(lineage, statement.claim) if is_open else [],
                ),
            }
        )
    return found


def _id(lineage: Lineage, link: Link, source: str | None) -> str:
    masked = lineage.access.masked_id(link.source) if link.source else None
    return edge_id(link.statement, source or masked)


def find(lineage: Lineage, wanted: str) -> EdgeDetail:
    return details(lineage, [link_of(lineage, wanted)])[0]


def link_of(lineage: Lineage, wanted: str) -> Link:
    number = wanted.partition("-")[0]
    is_number = number.isascii() and number.isdecimal() and len(number) < 18
    links = lineage.links_of_statement(int(number)) if is_number else []
    ends = summaries.datasets(lineage, {end for link in links for end in link[1:3] if end})
    for link in links:
        source = ends.get(link.source or 0)
        is_seen = source is not None or link.target in ends
        if is_seen and _id(lineage, link, source["id"] if source else None) == wanted:
            return link
    raise NotFoundError("No edge has this ID. Its lineage may have changed since it was drawn.")


def of_process(
    lineage: Lineage, process: Process, words: str, flow_type: FlowType | None
) -> list[Link]:
    """The links of a process and its tasks, sorted. `words` match datasets and columns."""
    links = lineage.links_of_processes(with_tasks(lineage, process.pk))
    ends = summaries.datasets(lineage, {end for link in links for end in link[1:3] if end})
    names = {pk: end["name"] for pk, end in ends.items()}

    def text(link: Link) -> tuple[str, str]:
        return names.get(link.target or 0, ""), names.get(link.source or 0, "")

    def matches(link: Link) -> bool:
        is_seen = link.source in ends and link.target in ends
        flows = [x.flow for x in columns.flows_on(lineage, [link])] if is_seen else []
        flows = [flow for flow in flows if flow_type in (None, flow.type)]
        mapped = (f"{flow.source_column} {flow.target_column or ''}" for flow in flows)
        haystack = " ".join((*text(link), *mapped)).lower()
        return bool(flows or not flow_type) and all(w in haystack for w in words.lower().split())

    links = [link for link in links if any(text(link))]
    if words or flow_type:
        lineage.claims(link.statement for link in links)
        links = list(filter(matches, links))
    return sorted(links, key=lambda link: (text(link), link.statement))
