"""What the property tests of ingestion share."""

from catalog.access import Access
from catalog.graph import columns
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import Dataset, Process, Statement
from tests.support.events import dataset, renamed, symlink

TABLES = list("abcdef")


def random_output(rng, inputs, *, aliases=True):
    name, roll = rng.choice(TABLES), rng.random()
    if roll < 0.1:
        return dataset(name, change="DROP")
    if roll < 0.22:
        return renamed(name, rng.choice([other for other in TABLES if other != name]))
    if roll < 0.3 and aliases:
        return dataset(rng.choice("pq"), namespace="s3://lake", symlinks=symlink(name))
    if roll < 0.36:
        return dataset(rng.choice("pq"), namespace="s3://lake")
    flows = {rng.choice("xy"): f"{source}.{rng.choice('xy')}" for source in inputs[:2]}
    return dataset(
        name,
        rng.choice([None, "x:int", "x:int y:text", "x y"]),
        rng.choice([None, flows]),
        change=rng.choice([None, None, "OVERWRITE", "CREATE"]),
    )


def graph_at(moment):
    """By names, as IDs and row numbers depend on the order of arrival."""
    names = dict(Dataset.objects.values_list("pk", "name")) | {None: None}
    processes = dict(Process.objects.values_list("pk", "name"))
    stale = dict(Statement.objects.values_list("pk", "stale"))
    standing = list(Access().datasets().values_list("pk", flat=True))
    lineage = Lineage(Access(), moment)
    links = {link for side in Direction for link in lineage.links(standing, side)}
    flows = columns.flows_on(lineage, links)
    return {
        "edges": {
            (names[x.source], names[x.target], processes[x.process], stale[x.statement])
            for x in links
        },
        "flows": {(names[x.source], names[x.target], x.flow) for x in flows},
        "schemas": {names[pk]: x for pk, x in columns.schemas(lineage, standing).items()},
        "dropped": {names[pk] for pk in lineage.dropped(standing)},
    }
