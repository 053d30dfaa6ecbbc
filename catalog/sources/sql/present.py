"""The lineage of one recorded script, as a graph of its own."""

from catalog.facts import Origin, ProcessType
from catalog.graph import columns, shapes, summaries
from catalog.graph.diagram import CENTRE, Diagram
from catalog.graph.gaps import completeness
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction
from catalog.models import Observation, Query, QueryUse, Script, Statement, bulk


def _links(lineage: Lineage, script: Script) -> list[Link]:
    processes = set(Observation.objects.filter(script=script).values_list("process", flat=True))
    links = lineage.links_of_processes(processes)
    own = Statement.objects.filter(pk__in=bulk.among(x.statement for x in links), origin=Origin.SQL)
    statements = set(own.values_list("pk", flat=True))
    return [link for link in links if link.statement in statements]


def _diagram(lineage: Lineage, links: list[Link], datasets: list[int]) -> Diagram:
    """Anchored on the last of `datasets`, with all else upstream as far as the links say.

    It places every end of the script's own links, hidden or external, so it is no `Traversal`.
    """
    diagram = Diagram(lineage)
    diagram.links.update(links)
    distances, frontier = {datasets[-1]: 0}, {datasets[-1]}
    while frontier:
        level = 1 + max(distances.values())
        frontier = {x.source for x in links if x.target in frontier and x.source} - distances.keys()
        distances |= dict.fromkeys(frontier, level)
    others = dict.fromkeys((*datasets, *(end for x in links for end in x[1:3] if end)), 1)
    diagram.place(diagram.datasets, Direction.UPSTREAM, others | distances)
    diagram.datasets[datasets[-1]] = CENTRE
    return diagram


def result(lineage: Lineage, script: Script, gaps: list[shapes.Gap]) -> shapes.SqlResult:
    rows = QueryUse.objects.filter(query__script=script).order_by("pk")
    uses = [
        (role == QueryUse.Role.WRITES, lineage.current(merged or pk))
        for role, pk, merged in rows.values_list("role", "dataset", "dataset__merged_into")
    ]
    cards = summaries.datasets(lineage, {pk for _, pk in uses})
    reads, writes = (
        list(dict.fromkeys(pk for is_write, pk in uses if is_write is side and pk in cards))
        for side in (False, True)
    )
    links = _links(lineage, script)
    queries = Query.objects.filter(script=script)
    owners = summaries.processes(
        lineage, {pk for pk in queries.values_list("process", flat=True) if pk}
    )
    process = next((x for x in owners.values() if x["type"] is not ProcessType.DEFINITION), None)
    answer: shapes.SqlResult = {
        "recorded": True,
        "process": {"id": process["id"], "name": process["name"]} if process else None,
        "statements": queries.count(),
        "reads": [cards[pk] for pk in reads],
        "writes": [cards[pk] for pk in writes],
        "gaps": gaps,
        "graph": None,
        "columns": {"columns": {}, "flows": []},
    }
    if cards:
        targets = {link.target for link in links}
        shown = sorted([*reads, *writes], key=lambda pk: pk in targets)
        nodes, edges = _diagram(lineage, links, shown).present()
        answer["graph"] = {
            "anchor": cards[shown[-1]]["id"],
            "nodes": nodes,
            "edges": edges,
            "hidden": sum(node["kind"] == "restricted" for node in nodes),
            "truncated": False,
            **completeness(gaps),
        }
        known = columns.known_columns(lineage, cards)
        answer["columns"] = {
            "columns": {card["id"]: known[pk] for pk, card in cards.items()},
            "flows": columns.present_flows(lineage, list(columns.flows_on(lineage, links))),
        }
    return answer
