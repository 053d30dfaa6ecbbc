"""What the rules on aggregates prove about a name."""

from sqlglot import exp

from catalog.readers.sql.query.values import AGGREGATION, Value


def nests_aggregates(alias: Value, site: exp.Expr) -> bool:
    """In `sum(a) AS b, avg(b)`, `b` is a column: only a window can aggregate an aggregate."""
    call = site.find_ancestor(exp.AggFunc, exp.Select)
    if not isinstance(call, exp.AggFunc):
        return False
    whole: exp.Expr = call
    while isinstance(whole.parent, exp.Filter | exp.IgnoreNulls | exp.RespectNulls):
        whole = whole.parent
    if isinstance(whole.parent, exp.Window) and whole.arg_key == "this":
        return False
    return any(
        rank == AGGREGATION and step is not None and step.parent_select is site.parent_select
        for rank, step, _ in alias.sources.values()
    )
