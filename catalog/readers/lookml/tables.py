"""The rows behind a view: a table, a derived table's SQL, or a query of an explore."""

import re

from catalog.readers.bi.model import Query, Relation, Sibling, Table, input_name
from catalog.readers.bi.sql_text import quoted
from catalog.readers.lookml.blocks import Block, Text
from catalog.readers.lookml.context import Context, Inputs
from catalog.readers.lookml.models import View
from catalog.readers.lookml.naming import DERIVED_TABLES, EXPLORES, outside

TABLE_OF = re.compile(r"[`\"]?\$\{\s*(\w+)\.SQL_TABLE_NAME\s*\}[`\"]?", re.IGNORECASE)
_NO_ALIAS = re.compile(
    r"\s*(?:[,);]|$|(?:WHERE|GROUP|ORDER|HAVING|LIMIT|QUALIFY|WINDOW|UNION|EXCEPT|INTERSECT|ON|USING"
    r"|JOIN|LEFT|RIGHT|INNER|FULL|CROSS|NATURAL)\b)",
    re.IGNORECASE,
)
_CREATE = re.compile(
    r"\bCREATE\s+(?:\w+\s+){0,3}?(?:TABLE|VIEW)\s+(?:IF\s+NOT\s+EXISTS\s+)?(?=\$\{SQL_TABLE_NAME\})",
    re.IGNORECASE,
)
_LAST_QUERY = re.compile(r"\bAS\s*(?=\(?\s*(?:SELECT|WITH)\b)", re.IGNORECASE)
_MADE = "lookml_derived_table"


def _is_stray(view: View) -> bool:
    """Looker names a nested view `parent__column`, and that is no table's name."""
    return not view.joins and "__" in view.block.name


class Tables:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._found: dict[View, Relation | None] = {}
        #: These keep their edges if the SQL that reads them is not understood.
        self.also_read: list[Relation] = []

    def of(self, view: View) -> Relation | None:
        """None if it has no rows of its own, or a gap says why they are not known."""
        if view not in self._found:
            self._found[view] = None
            self._found[view] = self._rows(view)
        return self._found[view]

    def is_unknown(self, view: View) -> bool:
        is_whole = self._context.check_whole(view.block)
        return (view.has_table or not is_whole or _is_stray(view)) and self.of(view) is None

    def _rows(self, view: View) -> Relation | None:
        context, block = self._context, view.block
        is_whole = context.check_whole(block)
        if table := block.value("sql_table_name"):
            return self._any_of(table, view, "SELECT * FROM {}")
        if derived := block.block("derived_table"):
            return self._derived(derived, view)
        if not is_whole:
            return None
        if _is_stray(view):
            message = f"{view.name} is named like a nested view, and no explore joins it."
            context.gap("unsupported", message, block)
            return None
        return Table(context.model.connection, (block.name,), context.line(block))

    def _any_of(self, sql: Text, view: View, form: str = "{}") -> Relation | None:
        context, found = self._context, []
        for version in context.versions(sql, view, view.name):
            inputs = Inputs()
            text = form.format(self.with_tables(version, view, inputs))
            # Looker puts the derived tables that it reads in a WITH, which its own may continue.
            text = re.sub(r"\A(\s*),", r"\1WITH ", text)
            self.also_read += (x for x in inputs if isinstance(x, Sibling))
            if odd := re.search(r"\$\{[^{}]*\}", text):
                context.gap("unsupported", f"The table of {view.name} uses {odd[0]}.", sql)
            found.append(context.query(re.sub(r"\$\{[^{}]*\}", "NULL", text), inputs, sql))
        if not (found or sql.text.strip()):
            context.gap("unsupported", f"The table of {view.name} has no SQL.", sql)
        if len(found) < 2:
            return found[0] if found else None
        selects = (f"SELECT * FROM {input_name(x)}" for x in range(len(found)))
        return Query(None, " UNION ALL BY NAME ".join(selects), tuple(found), context.line(sql))

    def with_tables(self, sql: str, view: View, inputs: Inputs) -> str:
        """With an input in place of each `${other.SQL_TABLE_NAME}`."""

        def table(found: re.Match[str]) -> str:
            model, alias = view.model, found[1]
            is_view = ("view", alias) in model.defined
            other = model.view(alias) if is_view else view.meant_by(alias)[0]
            name = inputs.name(self._read_by_name(other))
            # Looker writes a derived table as a CTE that has the view's name.
            is_named = re.search(rf"(?<![\w.{{]){alias}\.", sql)
            return f"{name} {alias}" if is_named and _NO_ALIAS.match(sql, found.end()) else name

        return TABLE_OF.sub(table, sql)

    def _read_by_name(self, view: View) -> Relation:
        context = self._context
        if view.block.block("derived_table") or view.block.values("unread"):
            context.check_whole(view.block)
            return context.names.relation(view, DERIVED_TABLES)
        return self.of(view) or outside(view.model, DERIVED_TABLES, view.name)

    def _derived(self, block: Block, view: View) -> Relation | None:
        if source := block.block("explore_source"):
            return self._native(source, view)
        process = block.block("create_process")
        steps = process.values("sql_step") if process else block.values("sql_create")
        if not steps:
            return self._any_of(block.value("sql") or Text("", block.file, block.line), view)
        text = steps[0].text
        for step in steps[1:]:
            text += "\n;" + "\n" * (step.line - steps[0].line - text.count("\n") - 1) + step.text
        text, creates = _CREATE.subn("CREATE TEMPORARY TABLE ", text)
        if creates:
            text = f"{text.replace('${SQL_TABLE_NAME}', _MADE)}\n; SELECT * FROM {_MADE}"
            return self._any_of(steps[0]._replace(text=text), view)
        message = f"The statements of {view.name} make no table, so its columns are not traced."
        self._context.gap("unsupported", message, steps[0])
        for step in steps:
            if query := _LAST_QUERY.search(step.text):
                text = "\n" * step.text.count("\n", 0, query.end()) + step.text[query.end() :]
                self.also_read += filter(None, [self._any_of(step._replace(text=text), view)])
        return None

    def _native(self, source: Block, view: View) -> Relation:
        context, line = self._context, self._context.line(source)
        explore = view.model.explore(source.name)
        if explore is None:
            message = f"The explore {source.name} is not defined in the folder."
            context.gap("missing_file", message, source)
        read = (
            context.names.relation(explore)
            if explore
            else outside(view.model, EXPLORES, source.name)
        )

        def column(name: str) -> str:
            name = (
                name if "." in name else f"{explore.base.alias if explore else source.name}.{name}"
            )
            return "NULL" if explore and explore.takes_input(name) else f"explore.{quoted(name)}"

        items = [
            f"{column(x.text('field') or x.name)} AS {quoted(x.name)}"
            for x in source.blocks("column")
        ]
        filters = [x.text("field") for x in source.blocks("filters")]
        filters += (x.text("to_field") for x in source.blocks("bind_filters"))
        filters += re.findall(r"\$\{([\w.]+)\}", source.text("expression_custom_filter"))
        where = f" WHERE condition({', '.join(map(column, filters))})" if filters else ""
        sql = f"SELECT {', '.join(items) or 1} FROM {input_name(0)} explore{where}"
        found: Relation = Query(None, sql, (read,), line, f"explore_source: {source.name}")
        for each in source.blocks("derived_column"):
            text = each.value("sql") or Text(each.name, each.file, each.line)
            own = [re.sub(r"\$\{(?:TABLE\}\.(\w+)|(\w+)\})", r"\1\2", x)
                   for x in context.versions(text, view, each.name)] or ["NULL"]  # fmt: skip
            value = f"COALESCE({', '.join(own)})" if own[1:] else own[0]
            sql = f"SELECT earlier.*, {value} AS {each.name} FROM {input_name(0)} earlier"
            found = context.query(sql, (found,), text)
        return found
