"""MATCH_RECOGNIZE."""

import re

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.query.expressions import evaluate, influence
from catalog.readers.sql.query.names import output_name
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.values import Entry, Field, Relation


def match_recognize(node: exp.MatchRecognize, scope: Scope) -> None:
    """Puts the matches in the place of the scope's items."""
    rows = Relation(list(scope.star), scope.rows)
    inner = scope.inner()
    # Each variable of the pattern is one more name for the input.
    variables = dict.fromkeys(re.findall(r"\w+", node.text("pattern").lower()))
    inner.sources = [*scope.sources, *(Source(name, rows) for name in variables)]
    keys = node.args.get("partition_by") or []
    for key in keys:
        influence(key, FlowType.GROUP_BY, scope)
    influence(node.args.get("order"), FlowType.SORT, scope)
    for definition in node.args.get("define") or ():
        influence(definition.this, FlowType.FILTER, inner)
    measures = [measure.this for measure in node.args.get("measures") or ()]
    is_every_row = node.text("rows").upper().startswith("ALL")
    entries: list[Entry] = list(rows.entries) if is_every_row else []
    for item in measures if is_every_row else keys + measures:
        entries.append(Field(output_name(item), evaluate(item, inner)))
    scope.sources = [Source(node.alias.lower() or None, Relation(entries, scope.rows))]
    scope.star = entries
