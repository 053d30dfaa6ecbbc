"""Views that have no table, as their rows come from a join's own SQL, such as an UNNEST."""

import re
from typing import NamedTuple

from catalog.readers.lookml.blocks import Text
from catalog.readers.lookml.models import Explore, View

_NESTED_TABLE = re.compile(r"\s*(?:UNNEST\s*\(|LATERAL\b|TABLE\s*\(\s*FLATTEN\b)", re.IGNORECASE)
_BARE_ARRAY = re.compile(r"\bUNNEST\s*\(\s*(?=\w+\s*\))", re.IGNORECASE)
_LAST_CONDITION = re.compile(r"\sON\b(?!.*\bJOIN\b).*", re.IGNORECASE | re.DOTALL)


class Nest(NamedTuple):
    #: What follows the other tables in FROM. If it lacks the alias, the view has no rows.
    sql: Text
    alias: str
    explore: Explore | None


def _qualified(sql: Text, explore: Explore) -> Text:
    """`UNNEST(tags)` means a column of the explore's view, if no other view has a table."""
    if [x for x in explore.joins.values() if not x.view.nested_by] != [explore.base]:
        return sql
    return sql._replace(text=_BARE_ARRAY.sub(rf"\g<0>{explore.base.alias}.", sql.text, count=1))


def nest_of(view: View) -> Nest | None:
    if (join := view.nested_by) and (sql := join.block.value("sql")):
        return Nest(_qualified(sql, join.explore), join.alias, join.explore)
    table = view.block.value("sql_table_name")
    if table and _NESTED_TABLE.match(table.text):
        alias = f"view_{view.block.name}"
        return Nest(table._replace(text=f", {table.text}\n AS {alias}"), alias, None)
    return None


def without_condition(clause: str, alias: str) -> str:
    """The last ON may name the view's own fields, and gives them no value."""
    found = _LAST_CONDITION.search(clause)
    return clause[: found.start()] if found and alias in clause[: found.start()] else clause
