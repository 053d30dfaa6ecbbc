"""The lineage of BI files as short texts, with no database.

A BI dataset goes by its own name, without what holds it. A table goes by its whole name.
"""

from catalog.readers.names import SIBLING_MARK
from catalog.readers.unknowns import readable
from tests.support.folders import lineage_of


def _name(ref):
    is_bi = ref.link and ref.link[0].startswith(SIBLING_MARK)
    return readable(ref.link[-1] if is_bi else ".".join(ref.link[1:] or ref.parts))


class Read:
    """`tables` has the columns of the warehouse's tables, by their whole names."""

    def __init__(self, scripts, tables=None):
        self.scripts = list(scripts)
        made = {x.makes.parts: x.makes.columns for x in self.scripts if x.is_bi}
        #: By dataset and then by name: each with its `formula`, `charts` and `description`.
        self.columns = {k[-1]: {x.name: x for x in own} for k, own in made.items()}
        self.connections = {x.name: x for script in self.scripts for x in script.connections}

        def schemas(parts):
            sibling = made.get((parts[0].removeprefix("reference:"), *parts[1:]))
            names = [x.name for x in sibling or ()] or (tables or {}).get(".".join(parts[1:]))
            return dict.fromkeys(names) if names else None

        read = [(x, lineage_of(x, schemas)) for x in self.scripts]
        writes = [y for _, x in read for statement in x.statements for y in statement.writes]
        flows = [
            (f"{_name(y.source)}.{y.source_column} > {_name(x.target)}", y)
            for x in writes
            for y in x.flows
        ]
        #: Like {"dw.raw.a > Orders"}.
        self.edges = {f"{_name(y)} > {_name(x.target)}" for x in writes for y in x.inputs}
        #: Like {"dw.raw.a.x > Orders.Total AGGREGATION"}.
        self.flows = {f"{text}.{x.target_column} {x.type}" for text, x in flows if x.target_column}
        #: Like {"dw.raw.a.x > Orders FILTER"}.
        self.influences = {f"{text} {x.type}" for text, x in flows if not x.target_column}
        self.gaps = [x.message for script, lineage in read for x in (*script.gaps, *lineage.gaps)]
