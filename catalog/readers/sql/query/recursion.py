"""CTEs that read themselves."""

from sqlglot import exp

from catalog.facts import Mask
from catalog.readers.sql.query.joins import renamed
from catalog.readers.sql.query.names import alias_columns, output_name
from catalog.readers.sql.query.scope import Cte, Scope
from catalog.readers.sql.query.set_operations import branches_of, combined
from catalog.readers.sql.query.values import Entry, Relation, Wildcard


def recursive_relation(node: exp.CTE, outer: Scope, scope: Scope) -> Relation:
    """Reads the recursive branches again until no column gains a source.

    The CTE is known in `outer`; `scope` also has the CTEs that its body begins with.
    """
    name, read = node.alias.lower(), scope.reading.readers.query
    first, operations = branches_of(node.this.unnest())
    anchor = _later_anchor(node, first, operations, scope)
    names = alias_columns(node)
    relation = renamed(read(anchor or first, scope), names or _names(first, anchor), scope)
    while True:
        cte = outer.ctes[name] = Cte(relation)
        start = renamed(read(first, scope), names, scope) if anchor else relation
        relation = combined(start, operations, scope)
        if not cte.was_read or _weight(relation.entries) <= _weight(cte.relation.entries):
            return relation


def _later_anchor(
    node: exp.CTE, first: exp.Expr, operations: list[exp.SetOperation], scope: Scope
) -> exp.Expr | None:
    """The branch that starts the recursion, where the first branch is a recursive one."""
    name, family = node.alias.lower(), scope.reading.grammar.family
    is_asked = node.parent is not None and node.parent.args.get("recursive")
    # Elsewhere, the name in a first branch is that of a table which the CTE goes on to hide.
    means_itself = is_asked or family in {"tsql", "sqlite"}
    means_itself = means_itself or (family == "oracle" and alias_columns(node))
    if not means_itself or not _reads(first, name):
        return None
    later = (operation.expression for operation in operations)
    return next((branch for branch in later if not _reads(branch, name)), None)


def _reads(branch: exp.Expr, name: str) -> bool:
    return any(not table.db and table.name.lower() == name for table in branch.find_all(exp.Table))


def _names(first: exp.Expr, anchor: exp.Expr | None) -> list[str]:
    """The first branch names the columns, though a later one is read before it."""
    items = first.unnest().expressions if anchor else []
    return [] if any(item.is_star for item in items) else [output_name(i) or "" for i in items]


def _weight(entries: list[Entry]) -> int:
    """Grows when a column gains a source, a rank or a weaker mask.

    Paths are left out: they can grow for ever.
    """
    weight = sum(len(entry.tables) for entry in entries if isinstance(entry, Wildcard))
    for entry in entries:
        steps = {(*origin[:2], x[0], x[2]) for origin, x in entry.value.sources.items()}
        weight += sum((rank + 1) * len(Mask) - mask for _, _, rank, mask in steps)
    return weight
