"""ALTER and COMMENT ON: changes to a table's columns, and moves of its rows."""

from dataclasses import dataclass, field

from sqlglot.tokenizer_core import Token

from catalog.readers.sql.model import Alter, Column, Create, GapKind, ObjectKind, StatementKind
from catalog.readers.sql.query.expressions import evaluate
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.stars import without
from catalog.readers.sql.query.values import CONSTANT, Entry, Field, Relation, Table
from catalog.readers.sql.state import Layout
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.statements.containers import move_container
from catalog.readers.sql.statements.create import note_other_object
from catalog.readers.sql.statements.create_table import create_table, feed_history, with_last
from catalog.readers.sql.statements.formulas import add_formulas, parsed_formulas
from catalog.readers.sql.statements.moves import rename, swap
from catalog.readers.sql.statements.partitions import move_rows, note_action
from catalog.readers.sql.statements.queries import read_rows
from catalog.readers.sql.statements.targets import store
from catalog.readers.sql.syntax.columns import comment_in, is_constraint, read_column, read_columns
from catalog.readers.sql.syntax.cursor import Cursor, Name, Part
from catalog.readers.sql.syntax.idle import is_idle_action
from catalog.readers.sql.syntax.objects import CONTAINERS, object_kind
from catalog.readers.sql.syntax.parse import parse_value
from catalog.readers.sql.syntax.rewrite import mutation_as_statement

# As the column that another follows, it stands for the last one.
_END = ""
_VERBS = ("ADD", "DROP", "MODIFY", "ALTER", "CHANGE", "RENAME", "REPLACE", "COMMENT")
_NOT_COLUMNS = frozenset(
    {"PARTITION", "PARTITIONS", "CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "PRIMARY", "FOREIGN"}
    | {"UNIQUE", "CHECK", "CLUSTERING", "SEARCH", "ROW", "PROJECTION", "TTL", "SETTING", "FEATURE"}
    | {"DISTKEY", "SORTKEY", "DISTSTYLE", "ORDER BY", "SUPPLEMENTAL", "SYSTEM", "ALL", "CLUSTER"}
    | {"DEFAULT", "PERIOD"}
)
# What is added to a table, and is no column.
_ATTACHMENTS = ("DATA METRIC FUNCTION", "STORAGE LIFECYCLE POLICY", "LOB (", "NESTED TABLE")
_NOT_TYPES = frozenset({"SET", "DROP", "UNSET", "ADD", "RESTART", "RESET", "ENCODE", "REMOVE"})


@dataclass(slots=True)
class _Edits:
    added: list[Column] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    renamed: list[tuple[str, str]] = field(default_factory=list)
    modified: list[Column] = field(default_factory=list)
    generated: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()
    # The columns that are no longer hidden.
    shown: frozenset[str] = frozenset()
    formulas: dict[str, list[Token]] = field(default_factory=dict)
    # The columns that are defined anew, and so lose their formulas.
    redefined: frozenset[str] = frozenset()
    # The columns with IF EXISTS or IF NOT EXISTS.
    optional: frozenset[str] = frozenset()
    comment: str | None = None
    replaces_columns: bool = False
    # Each column that is given a place, and the one that it follows. None puts it first.
    places: list[tuple[str, str | None]] = field(default_factory=list)


def read_alter(reading: Reading, cursor: Cursor) -> None:
    cursor.next()
    kind, _ = object_kind(cursor)
    if kind == "SCHEMA" and (ahead := cursor.fork()).seek("TRANSFER"):
        reading.kind = StatementKind.ALTER
        ahead.seek("::")
        name = ahead.name()
        rename(reading, reading.table(name), (*cursor.name(), name[-1]))
    if not kind:
        note_other_object(reading, cursor)
    elif kind in CONTAINERS and cursor.peek(1) != "SET":
        move_container(reading, cursor, CONTAINERS[kind])
    elif kind not in {"TABLE", "VIEW"} and (cursor.fork().seek("RENAME") or cursor.setting("URL")):
        reading.gap(GapKind.UNSUPPORTED, f"A {kind.lower()} that is moved is not followed.")
    if kind not in {"TABLE", "VIEW"} or cursor.take("ALL IN TABLESPACE"):
        return
    reading.kind = StatementKind.ALTER
    cursor.take_all("IF EXISTS", "ONLY")
    table = reading.table(cursor.name())
    if cursor.take("ON CLUSTER"):
        cursor.next()
    if cursor.take("SWAP WITH"):
        name = cursor.name()
        if reading.grammar.name == "starrocks" and len(name) == 1:
            name = (*map(Part, table.ref.parts[:-1], table.ref.quoted), *name)
        swap(reading, table, reading.table(name))
    elif cursor.take("REPLACE WITH TABLE"):
        *above, _ = name = tuple(map(Part, table.ref.parts, table.ref.quoted))
        other = reading.table((*above, *cursor.name()[-1:]))
        if (cursor.setting("SWAP") or "").lower() == "false":
            rename(reading, other, name)
        else:
            swap(reading, table, other)
    elif cursor.take("SET SCHEMA"):
        *above, last = map(Part, table.ref.parts, table.ref.quoted)
        rename(reading, table, (*above[:-1], *cursor.name(), last)[-3:])
    elif cursor.peek() in {"UPDATE", "DELETE"}:
        read_rows(reading, cursor.fork(mutation_as_statement(cursor)))
    elif (kind == "VIEW" and _has_query(cursor)) or cursor.take("MODIFY QUERY"):
        session = reading.session
        if cursor.peek(-1) == "QUERY" and not (session.columns(table) or table in session.sinks):
            message = f"{table.ref.name} is taken to keep its rows, and to have no TO table."
            reading.gap(GapKind.ASSUMPTION, message, lacking=[table])
        change = Create(table.ref, ObjectKind.VIEW, or_replace=True)
        create_table(reading, cursor, table, change, table.ref.temporary)
    elif not [x for x in cursor.fork().items() if move_rows(reading, table, x)]:
        if not is_idle_action(cursor):
            note_action(reading, table, cursor)
        for action in cursor.fork().items():
            _convert_column(reading, table, action)
        _alter_columns(reading, table, cursor)
        feed_history(reading, table, cursor)


def _convert_column(reading: Reading, table: Table, action: Cursor) -> None:
    """In `ALTER COLUMN a TYPE t USING b`, another column may fill it."""
    if not action.take("ALTER COLUMN", "ALTER") or not action.fork().seek("USING"):
        return
    name = action.column_name()
    if action.take("TYPE", "SET DATA TYPE") and action.seek("USING"):
        scope = Scope(reading)
        scope.add(Source(table.ref.parts[-1].lower(), reading.session.relation(table), table))
        value = evaluate(parse_value(action.source, action.rest()).expressions[0], scope)
        if any(column.lower() != name.lower() for _, column, _ in value.sources):
            store(reading, table, Relation([Field(name, value)], scope.rows))


def _has_query(cursor: Cursor) -> bool:
    ahead = cursor.fork()
    return bool(ahead.seek("AS")) and (ahead.at_query or ahead.at_string)


def _alter_columns(reading: Reading, table: Table, cursor: Cursor) -> None:
    edits, verb, new_name = _Edits(), "", None
    for item in cursor.items():
        # In `ADD a int, b int` the verb holds for both.
        verb = item.take(*_VERBS) or ("" if item.peek() in _NOT_TYPES else verb)
        if item.fork().take(*_ATTACHMENTS):
            break
        if verb == "RENAME" and (item.take("TO", "AS") or not item.fork().seek("TO")):
            new_name = item.name()
        elif verb in {"", "COMMENT"} and item.peek() != "COLUMN":
            item.index = 0
            item.take("SET")
            edits.comment = comment_in(item) or item.setting("COMMENT") or edits.comment
        else:
            _edit(edits, verb, item)
    if edits != _Edits() or not new_name:
        _apply(reading, table, edits)
    if new_name:
        rename(reading, table, new_name)


def _edit(edits: _Edits, verb: str, item: Cursor) -> None:
    is_column = bool(item.take("COLUMNS", "COLUMN"))
    is_optional = item.take("IF NOT EXISTS", "IF EXISTS")
    is_index = item.peek() in {"INDEX", "KEY"} and verb != "ADD"
    if item.done or (not is_column and (item.peek() in _NOT_COLUMNS or is_index)):
        return
    for each in item.group().items() if item.peek() == "(" else [item]:
        if is_optional and not each.done:
            edits.optional |= {each.fork().next().text.lower()}
        if verb in {"ADD", "MODIFY", "CHANGE", "ALTER"}:
            edits.places += _place(each.fork(), is_renamed=verb == "CHANGE")
        if verb in {"MODIFY", "CHANGE", "ALTER"}:
            _note_visibility(edits, each.fork(), verb)
            _note_formula(edits, each.fork(), verb)
        if verb in {"ADD", "REPLACE"}:
            edits.replaces_columns |= verb == "REPLACE"
            own = read_columns(each.fork())
            edits.generated |= own.generated
            edits.hidden |= own.hidden
            edits.formulas |= own.formulas
            edits.added += [] if is_constraint(each) and not is_column else [read_column(each)]
        elif verb == "DROP":
            edits.dropped.append(each.column_name())
        elif verb == "RENAME":
            old = each.column_name()
            each.expect("TO")
            edits.renamed.append((old, each.column_name()))
        elif verb == "COMMENT":
            edits.modified.append(Column(each.column_name(), None, each.next().text))
        elif verb == "CHANGE" and each.peek(1) not in {"TYPE", "COMMENT"}:
            old = each.column_name()
            edits.modified.append(column := read_column(each))
            edits.renamed += [(old, column.name)] if old != column.name else []
        elif each.peek(1) not in _NOT_TYPES or each.peek(2) == "DATA":
            edits.modified.append(read_column(each))


def _note_visibility(edits: _Edits, item: Cursor, verb: str) -> None:
    item.index += verb == "CHANGE" and item.peek(1) not in {"TYPE", "COMMENT"}
    name = item.next().text.lower()
    family = item.source.grammar.family
    hiding = ("MATERIALIZED", "ALIAS", "EPHEMERAL") if family == "clickhouse" else ()
    if item.seek("VISIBLE", "DROP HIDDEN", *(f"REMOVE {x}" for x in hiding)):
        edits.shown |= {name}
        # Oracle puts it last.
        edits.places += [(name, _END)] if family == "oracle" else []
    elif item.seek("INVISIBLE", "ADD HIDDEN", *hiding):
        edits.hidden |= {name}
        edits.generated |= {name}
    elif (family == "mysql" and verb != "ALTER") or (hiding and item.seek("DEFAULT")):
        # The column is defined anew.
        edits.shown |= {name}


def _note_formula(edits: _Edits, item: Cursor, verb: str) -> None:
    family, name = item.source.grammar.family, item.fork().next().text.lower()
    if family == "mysql" and verb != "ALTER":
        edits.redefined |= {name}
        item = item.fork(item.rest()[verb == "CHANGE" :])
    elif family != "clickhouse" or verb != "MODIFY" or item.peek(1) == "REMOVE":
        return
    edits.formulas |= read_columns(item).formulas


def _place(item: Cursor, is_renamed: bool) -> list[tuple[str, str | None]]:
    """A definition may end with FIRST, or with AFTER and a column."""
    words, last = item.rest(), item.fork(item.rest()[-2:])
    is_first, is_after = last.peek(1) == "FIRST", last.peek() == "AFTER" and len(words) > 2
    if not (is_first or is_after) or item.peek(1) == ".":
        return []
    has_new_name = is_renamed and item.peek(1) not in {"TYPE", "COMMENT", "FIRST", "AFTER"}
    return [(words[has_new_name].text.lower(), words[-1].text.lower() if is_after else None)]


def _check(reading: Reading, table: Table, edits: _Edits) -> None:
    """In a branch, or with IF EXISTS, the script has seen to it that the edit applies."""
    known = {column.name.lower() for column in reading.session.columns(table) or ()}
    if not (reading.checks and known) or reading.branch or reading.routine:
        return
    new = [*(x.name for x in edits.added), *(name for _, name in edits.renamed)]
    old = [*edits.dropped, *(name for name, _ in edits.renamed)]
    may_modify = known.union(map(str.lower, new))
    missing = [x for x in old if x.lower() not in may_modify]
    missing += (x.name for x in edits.modified if x.name.lower() not in may_modify)
    taken = set() if edits.replaces_columns else known.difference(map(str.lower, old))
    if reading.grammar.family == "postgres":
        taken |= {name.lower() for was, name in edits.renamed if was == name}
    for name in missing:
        if name.lower() not in edits.optional and name.lower().partition(".")[0] not in known:
            reading.checks.fault(f"{name} is not a column of {table.ref.name}.", column=name)
    for name in new:
        if name.lower() in taken and name.lower() not in edits.optional:
            reading.checks.fault(f"{table.ref.name} already has a column {name}.")


def _apply(reading: Reading, table: Table, edits: _Edits) -> None:
    if reading.checks:
        _check(reading, table, edits)
    _apply_to_one(reading, table, edits)
    is_only = reading.begins("ALTER TABLE ONLY") or reading.begins("ALTER TABLE IF EXISTS ONLY")
    if (edits.added or edits.dropped or edits.renamed) and not is_only:
        for heir in reading.session.heirs_of(table, to_change=True):
            _apply_to_one(reading, heir, edits)


def _apply_to_one(reading: Reading, table: Table, edits: _Edits) -> None:
    session = reading.session
    old = session.layout(table)
    columns = old.columns
    if edits.replaces_columns:
        columns = tuple(x for x in columns or () if x.name.lower() in old.last)
    if columns is not None:
        columns = with_last(_edited(columns, edits), old.last)
    elif edits.added or edits.dropped or edits.renamed:
        session.missing[table] = None
    generated = _edited_names(old.generated, edits) | edits.generated
    hidden = _edited_names(old.hidden, edits) | edits.hidden
    ended = {*map(str.lower, edits.dropped), *edits.redefined}
    new_names = {before.lower(): after for before, after in edits.renamed}
    formulas = {
        new_names.get(name.lower(), name): formula
        for name, formula in old.formulas.items()
        if name.lower() not in ended
    }
    session.set_layout(table, Layout(columns, generated, hidden, old.last, formulas))
    if temporary := session.temporaries.get(table):
        temporary.content = _edited_content(temporary.content, edits)
    lists = tuple(edits.added), tuple(edits.dropped), tuple(edits.renamed), tuple(edits.modified)
    add_formulas(reading, table, parsed_formulas(reading, edits.formulas))
    reading.change(Alter(table.ref, session.layout(table).with_roles, *lists, edits.comment), table)


def _edited_names(names: frozenset[str], edits: _Edits) -> frozenset[str]:
    new_names = {old.lower(): new.lower() for old, new in edits.renamed}
    kept = names.difference(map(str.lower, edits.dropped))
    return frozenset(new_names.get(name, name) for name in kept) - edits.shown


def _edited(columns: tuple[Column, ...], edits: _Edits) -> tuple[Column, ...]:
    dropped = {name.lower() for name in edits.dropped}
    new_names = {old.lower(): new for old, new in edits.renamed}
    modified = {column.name.lower(): column for column in edits.modified}
    result: dict[str, Column] = {}
    for column in (*(each for each in columns if each.name.lower() not in dropped), *edits.added):
        name = new_names.get(column.name.lower(), column.name)
        news = modified.get(name.lower(), column)
        edited = Column(name, news.type or column.type, news.comment or column.comment)
        result.setdefault(name.lower(), edited)
    order = list(result)
    for name, before in edits.places:
        before = order[-1] if before == _END and order else before
        if name in result and name != before and (before is None or before in result):
            order.remove(name)
            order.insert(order.index(before) + 1 if before else 0, name)
    return tuple(result[name] for name in order)


def _edited_content(content: Relation, edits: _Edits) -> Relation:
    new_names = {old.lower(): new for old, new in edits.renamed}
    entries: list[Entry] = [
        Field(new_names.get(entry.name.lower(), entry.name), entry.value, entry.is_placed)
        if isinstance(entry, Field) and entry.name
        else entry
        for entry in without(content.entries, {name.lower() for name in edits.dropped})
    ]
    return Relation(entries + [Field(each.name, CONSTANT) for each in edits.added], content.rows)


def read_comment(reading: Reading, cursor: Cursor) -> None:
    cursor.next()
    cursor.take_all("IF EXISTS", "ON", "MATERIALIZED", "FOREIGN")
    kind = cursor.take("TABLE", "VIEW", "COLUMN")
    if not kind:
        return
    name = cursor.name()
    cursor.take("IS", "AS")
    if not cursor.at_string or (kind == "COLUMN" and len(name) < 2):
        return
    text = cursor.next().text
    table, column = (name[:-1], name[-1].text) if kind == "COLUMN" else (name, None)
    describe(reading, table, column, text)


def describe(reading: Reading, table: Name, column: str | None, text: str) -> None:
    reading.kind = StatementKind.ALTER
    edits = _Edits(modified=[Column(column, None, text)]) if column else _Edits(comment=text)
    _apply(reading, reading.table(table), edits)


def rename_column(reading: Reading, table: Table, old: str, new: str) -> None:
    _apply(reading, table, _Edits(renamed=[(old, new)]))
