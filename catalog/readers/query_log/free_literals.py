"""Finds the literals of a query whose values cannot bear on its lineage.

Many can: a path, a table's name, dynamic SQL, a key in JSON, a position in GROUP BY. So a literal
is free only if each node between it and its statement is listed here.
"""

from collections.abc import Sequence

from sqlglot import exp

from catalog.readers.sql.dialects import grammar_of_script
from catalog.readers.sql.syntax.source import script_source

_OPERANDS = {"this", "expression"}
_OPERATORS = (
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ),
    *(exp.Like, exp.ILike, exp.And, exp.Or, exp.Not, exp.Is, exp.Paren, exp.Neg),
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.DPipe, exp.Nullif, exp.Filter, exp.Exists),
    *(exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Count, exp.CountIf, exp.Lower, exp.Upper),
)
#: A word in these may be a unit or a format.
_OF_DATES = (
    *(exp.Date, exp.DateAdd, exp.DateSub, exp.DateDiff, exp.DateTrunc, exp.Interval),
    *(exp.Timestamp, exp.TimestampAdd, exp.TimestampSub, exp.TimestampTrunc),
    *(exp.TsOrDsAdd, exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.StrToDate, exp.StrToTime),
)
_CLAUSES = {"with_", "where", "limit", "offset"}
#: By the type of a node, those of its arguments in which a value is only a value.
_WAYS: dict[type[exp.Expr], set[str]] = {
    **dict.fromkeys((*_OPERATORS, *_OF_DATES), _OPERANDS),
    **{x: {"this"} for x in (exp.Cast, exp.TryCast, exp.Alias, exp.Round, exp.Window)},
    **{x: {"this"} for x in (exp.Where, exp.Having, exp.Qualify, exp.From, exp.Subquery, exp.CTE)},
    **{x: {"expressions"} for x in (exp.With, exp.Tuple, exp.Values, exp.Whens, exp.Distinct)},
    **{x: {"expression"} for x in (exp.Limit, exp.Offset, exp.Create)},
    **dict.fromkeys((exp.Union, exp.Intersect, exp.Except), _OPERANDS | _CLAUSES),
    exp.Between: {"this", "low", "high"},
    exp.In: {"this", "expressions", "query"},
    exp.Case: {"this", "ifs", "default"},
    exp.If: {"this", "true", "false"},
    exp.Coalesce: {"this", "expressions"},
    exp.Join: {"this", "on"},
    exp.Select: {"expressions", "from_", "joins", "having", "qualify"} | _CLAUSES,
    exp.Insert: {"expression", "with_"},
    exp.Update: {"expressions", "from_"} | _CLAUSES,
    exp.Delete: _CLAUSES,
    exp.Merge: {"using", "on", "whens", "with_"},
    exp.When: {"condition", "then"},
}
_HOLD_QUERIES = (exp.From, exp.Subquery, exp.CTE, exp.Join, exp.Merge)
_CASTS = (exp.Cast, exp.TryCast)
_STATEMENTS = (
    *(exp.Query, exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create),
    *(exp.Drop, exp.TruncateTable, exp.Use, exp.Set, exp.Transaction, exp.Commit),
)
#: Through these, one statement may hand a value to the next.
_VARIABLES = (exp.Parameter, exp.Placeholder, exp.SessionParameter, exp.PropertyEQ, exp.Into)


def free_literals(
    sql: str, dialect: str | None, marks: Sequence[str], lists: Sequence[int]
) -> frozenset[int]:
    """The numbers of the free marks. Those in `lists` stand for all the values of an IN."""
    grammar = grammar_of_script(sql, dialect)
    text = script_source(sql, grammar).text
    try:
        parsed = grammar.dialect.parser().parse(grammar.tokenizer().tokenize(text), text)
    # Besides its own errors, sqlglot raises whatever a function with odd arguments leads to.
    except Exception:
        return frozenset()
    trees = [x for x in parsed if x and not isinstance(x, exp.Semicolon)]
    if not all(map(_is_plain, trees)) or (trees[1:] and any(x.find(*_VARIABLES) for x in trees)):
        return frozenset()
    numbers = {mark.strip("'"): number for number, mark in enumerate(marks)}
    free, bound = set[int](), set[int]()
    for literal in (x for tree in trees for x in tree.find_all(exp.Literal)):
        if (number := numbers.get(literal.name)) is not None:
            fits = number not in lists or isinstance(literal.parent, exp.In)
            (free if fits and _is_free(literal) else bound).add(number)
    return frozenset(free - bound)


def _is_plain(tree: exp.Expr) -> bool:
    return isinstance(tree, _STATEMENTS) and (type(tree) is not exp.Create or tree.kind == "TABLE")


def _is_free(literal: exp.Literal) -> bool:
    is_word = literal.is_string and not literal.name[:1].isdigit()
    # In T-SQL, `'total' = a + b` names a column.
    if type(literal.parent) is exp.EQ and literal.arg_key == "this" and literal.is_string:
        return False
    node: exp.Expr = literal
    is_bare = True
    while parent := node.parent:
        if node.arg_key not in _WAYS.get(type(parent), ()) or _chooses_columns(parent):
            return False
        is_table = isinstance(parent, _HOLD_QUERIES) and node.arg_key in ("this", "using")
        if is_table and not isinstance(node, exp.Query | exp.Values):
            return False
        if is_word and is_bare and _takes_words(parent):
            return False
        is_unnamed = node.arg_key == "expressions" and not isinstance(node, exp.Alias)
        # The text of such a column may be its name.
        is_name = is_word and is_bare
        if is_unnamed and type(parent) is exp.Select and (is_name or _is_read(parent)):
            return False
        is_bare = is_bare and isinstance(parent, (exp.Paren, *_CASTS))
        node = parent
    return True


def _chooses_columns(node: exp.Expr) -> bool:
    return isinstance(node, exp.Like | exp.ILike) and node.this.is_star


def _takes_words(node: exp.Expr) -> bool:
    if isinstance(node, _CASTS):
        return not node.to.is_type(*exp.DataType.TEXT_TYPES, "uuid")
    return isinstance(node, _OF_DATES)


def _is_read(query: exp.Expr) -> bool:
    """Whether another query may name its columns."""
    while isinstance(query.parent, exp.SetOperation | exp.Subquery):
        query = query.parent
    return not isinstance(query.parent, exp.Insert | exp.In | exp.Exists | None)
