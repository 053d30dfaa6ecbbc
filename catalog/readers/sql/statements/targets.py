"""Matches a query's columns to a target's, and stores the result."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from catalog.readers.names import is_service
from catalog.readers.sql.model import (
    Alter,
    Column,
    Create,
    GapKind,
    ObjectKind,
    RefKind,
    StatementKind,
)
from catalog.readers.sql.query.names import function_name
from catalog.readers.sql.query.stored_structs import as_declared
from catalog.readers.sql.query.values import (
    CONSTANT,
    Entry,
    Field,
    Relation,
    Rows,
    Table,
    Wildcard,
    aligned,
    by_name,
)
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.statements.formulas import with_formulas, without_ignored
from catalog.readers.unknowns import is_only_unknown

_NUMBERED = {"trino": "_col{}", "bigquery": "f{}_", "tsql": "_col_{}"}
_LONGEST_NAME = 100


def named(reading: Reading, relation: Relation) -> Relation:
    """With the names that an engine makes up for expressions that have none."""
    if all(field.name for field in relation.fields):
        return relation
    entries = [
        Field(_made_up_name(reading, entry.site, index), entry.value)
        if isinstance(entry, Field) and not entry.name
        else entry
        for index, entry in enumerate(relation.entries)
    ]
    return Relation(entries, relation.rows)


def _made_up_name(reading: Reading, site: exp.Expr | None, index: int) -> str:
    family = reading.grammar.family
    if reading.grammar.name == "hive":
        return f"_c{index}"
    if site is None or family in _NUMBERED:
        return _NUMBERED.get(family, "column{}").format(index + (family not in _NUMBERED))
    if family == "postgres" and isinstance(site, exp.Subquery) and site.named_selects:
        return site.named_selects[0]
    text = reading.sql_of(site)
    if family in {"postgres", "redshift"} and isinstance(site, exp.Func):
        return text.partition("(")[0].lower() if text.endswith(")") else function_name(site)
    return text if len(text) <= _LONGEST_NAME else f"_col_{index}"


def placed(
    reading: Reading,
    target: Table,
    content: Relation,
    names: Sequence[str] = (),
    *,
    fixed: Sequence[str] = (),
    last: Sequence[str] = (),
) -> Relation:
    """`content` by position in the listed columns, or else in all of the target's.

    The columns in `fixed` get no value from it, and those in `last` get its last values.
    """
    known = reading.session.columns(target)
    if reading.checks and reading.kind in {StatementKind.INSERT, StatementKind.MERGE}:
        _check_placed(reading, target, content, names, [*fixed, *last], len(last))
    if names:
        names = [*names, *(name for name in last if name.lower() not in map(str.lower, names))]
    elif known:
        apart = {*map(str.lower, [*fixed, *last]), *target.generated}
        names = [column.name for column in known if column.name.lower() not in apart] + [*last]
        fills_first = reading.grammar.family in {"postgres", "redshift"}
        width = len(content.entries)
        if width > len(names) or (width < len(names) and not content.wildcards and not fills_first):
            return _by_own_names(reading, target, content, last, f"has {len(names)} columns")
    else:
        return _by_own_names(reading, target, content, last, "has no known columns")
    names = _around_variables(reading, names, content)
    fields = aligned(content.entries, len(names))
    for wildcard in content.wildcards:
        reading.unresolved(wildcard)
    pairs = zip(names, fields, strict=True)
    entries: list[Entry] = [Field(spelled(reading, target, n), f.value) for n, f in pairs if f]
    return Relation(entries, content.rows)


def check_written(reading: Reading, target: Table, names: Sequence[str]) -> None:
    if reading.checks:
        reading.checks.of_table(target, reading.session.columns(target), names, is_written=True)


def _check_placed(
    reading: Reading,
    target: Table,
    content: Relation,
    names: Sequence[str],
    keys: Sequence[str],
    dynamic_keys: int,
) -> None:
    assert reading.checks
    checks, known = reading.checks, reading.session.columns(target)
    guessed = () if names or known else (x.name for x in content.fields if x.name)
    check_written(reading, target, [*names, *keys, *guessed])
    apart = {*map(str.lower, keys), *(() if names else target.generated)}
    places = names or [column.name for column in known or ()]
    width = sum(name.lower() not in apart for name in places) + dynamic_keys
    checks.is_positional |= not names
    # These fill the first columns, and give the rest their defaults.
    may_be_fewer = not names and reading.grammar.family in {"postgres", "redshift"}
    is_open = any(map(is_only_unknown, names)) or (may_be_fewer and len(content.entries) < width)
    # Elsewhere than in SQL Server, a generated column may be given DEFAULT.
    is_full = not names and len(content.entries) == len(places)
    if places and not (is_open or is_full):
        checks.width(f"The INSERT into {target.ref.name}", width, content)


def _around_variables(reading: Reading, names: Sequence[str], content: Relation) -> list[str]:
    """A variable in a list of columns may be any number of them, so the rest count from the end."""
    places = [index for index, name in enumerate(names) if is_only_unknown(name)]
    if not places:
        return list(names)
    reading.no_value(" ".join(names[x] for x in places), "the columns that it lists are not traced")
    head, tail = names[: places[0]], names[places[-1] + 1 :]
    between = max(1, len(content.entries) - len(head) - len(tail))
    return [*head, *[names[places[0]]] * between, *tail]


def _by_own_names(
    reading: Reading, target: Table, content: Relation, last: Sequence[str], reason: str
) -> Relation:
    entries = list(content.entries)
    for index, name in enumerate(reversed(last), 1):
        if index <= len(entries) and not isinstance(entries[-index], Wildcard):
            entries[-index] = Field(name, entries[-index].value)
    fed = [field for field in Relation(entries, content.rows).fields if field.value.sources]
    if any(field.name for field in fed) and target.ref.kind is RefKind.TABLE:
        message = f"{target.ref.name} {reason}: values are matched to it by name, not by position."
        reading.gap(GapKind.ASSUMPTION, message, lacking=[target])
    for field in fed:
        if not field.name:
            what = reading.sql_of(field.site)[:60] if field.site else "a value"
            message = f"{target.ref.name} {reason}: the column that gets {what} is not known."
            reading.gap(GapKind.UNKNOWN_COLUMN, message, field.site, [target])
    return matched(reading, target, Relation(entries, content.rows), only_known=False)


def matched(reading: Reading, target: Table, content: Relation, *, only_known: bool) -> Relation:
    """`content` by name. With `only_known`, the target's known columns are all that it gets."""
    known = reading.session.columns(target)
    if not (known and only_known):
        entries = [
            Field(spelled(reading, target, entry.name), entry.value)
            if isinstance(entry, Field) and entry.name
            else entry
            for entry in content.entries
        ]
        return Relation(entries, content.rows)
    fields: list[Entry] = []
    for column in known:
        if field := content.find(column.name):
            fields.append(Field(column.name, field.value))
        elif len(content.wildcards) == 1:
            value = content.wildcards[0].column(column.name, exp.column(column.name))
            fields.append(Field(column.name, value))
    unmatched = content.wildcards if len(content.wildcards) > 1 else []
    return Relation([*fields, *unmatched], content.rows)


def spelled(reading: Reading, target: Table, name: str) -> str:
    """A column's name as the target's schema writes it."""
    if reading.session.columns(target):
        field = reading.session.relation(target).find(name)
        return field.name if field and field.name else name
    return target.mentioned.get(name.lower(), name)


def store(
    reading: Reading,
    target: Table,
    content: Relation,
    *,
    kind: ObjectKind = ObjectKind.TABLE,
    replaces: bool = False,
) -> None:
    session = reading.session
    if target.parent:
        target, replaces = target.parent, False
    content = without_ignored(reading, target, content)
    if target.ref.temporary and target not in session.temporaries:
        # Made by whoever calls this script.
        session.make_temporary(target, Relation([], Rows()))
    for wildcard in content.wildcards if target.ref.kind is not RefKind.STAGE else ():
        reading.unresolved(wildcard, holder=session.temporaries.get(target))
    content = _with_declared_fields(reading, target, content)
    reading.write(target, content, kind=kind, replaces=replaces)
    if target.ref.uri and session.frames:
        _describe_folder(reading, target, content, replaces)
    if temporary := session.temporaries.get(target):
        kept = blank(session.columns(target) or ()) if replaces else temporary.content
        entries = by_name([kept, content]) if kept.entries else content.entries
        if checks := reading.checks:
            entries = checks.refilled(entries, [kept, content])
        held = Relation(entries, Rows(content.rows, kept.rows, holder=target))
        temporary.content = with_formulas(reading, target, held)


def _with_declared_fields(reading: Reading, target: Table, content: Relation) -> Relation:
    if not any(field.value.shape for field in content.fields):
        return content
    types = {x.name.lower(): x.type for x in reading.session.columns(target) or ()}
    family = reading.grammar.family
    entries = [
        Field(x.name, as_declared(x.value, types.get(x.name.lower()), family), x.is_placed)
        if isinstance(x, Field) and x.name
        else x
        for x in content.entries
    ]
    return Relation(entries, content.rows)


def _describe_folder(reading: Reading, target: Table, content: Relation, replaces: bool) -> None:
    """What a DataFrame is saved as has its columns, for the code that loads it again."""
    is_new = reading.kind is StatementKind.INSERT and not is_service(target.ref.name)
    if replaces or (is_new and not reading.session.columns(target)):
        columns = columns_of(content)
        if columns or target.columns:
            reading.session.define(target, columns)
            reading.change(Alter(target.ref, columns))


def blank(columns: Sequence[Column]) -> Relation:
    return Relation([Field(column.name, CONSTANT) for column in columns], Rows())


def columns_of(content: Relation) -> tuple[Column, ...] | None:
    if content.wildcards:
        return None
    return tuple(Column(field.name, field.value.type) for field in content.fields if field.name)


def declare(reading: Reading, table: Table, change: Create, *, is_temporary: bool) -> None:
    """Makes a table known to the rest of the script, and reports it."""
    session = reading.session
    if not is_temporary:
        session.unmade.discard(tuple(part.lower() for part in table.ref.parts))
    session.exists[table] = True
    if reading.checks and reading.grammar.family not in {"sqlite", "duckdb"}:
        reading.checks.unique(table.ref, (x.name for x in change.columns or ()))
    session.sinks.pop(table, None)
    if change.if_not_exists and table in session.temporaries:
        return
    earlier = session.temporaries.get(table)
    hides = earlier.hides if earlier else session.layout(table) if table.columns else None
    if not (change.if_not_exists and session.columns(table)):
        session.define(table, change.columns)
    if is_temporary or table.ref.parts[-1].startswith(("#", "@")):
        session.make_temporary(table, blank(change.columns or ())).hides = hides
    else:
        session.forget_temporary(table)
    reading.change(replace(change, table=table.ref), table)
