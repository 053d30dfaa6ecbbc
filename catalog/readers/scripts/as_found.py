"""Gives the lineage of generated SQL the lines and the table of the file that it came from."""

from dataclasses import replace

from catalog.readers.repo.model import FoundScript, Makes
from catalog.readers.scripts.as_written import AsWritten
from catalog.readers.sql.model import (
    Column,
    Create,
    GapKind,
    ScriptLineage,
    Statement,
    StatementKind,
    TableRef,
    Write,
)
from catalog.readers.sql.variants import across_branches
from catalog.readers.unknowns import has_unknown

#: After any other gap, some of a query's columns may be missing.
HARMLESS_GAPS = {GapKind.AMBIGUOUS_COLUMN, GapKind.UNKNOWN_COLUMN, GapKind.ASSUMPTION}


def as_found(
    lineage: ScriptLineage, found: FoundScript, defaults: tuple[str | None, str | None]
) -> ScriptLineage:
    """`defaults` are the catalog and the schema."""
    statements = lineage.statements
    if found.conditions:
        statements = tuple(across_branches(statements, found.conditions))
    if found.makes and not found.makes.queries:
        statements = tuple(_describing(x, found.makes) for x in statements)
        statements += _making((), found.makes, defaults) if found.makes.inputs else ()
    elif found.makes:
        statements = _making(statements, found.makes, defaults)
    if found.lines or any(has_unknown(x.text) for x in statements):
        statements = tuple(map(AsWritten(found).statement, statements))
    return replace(lineage, statements=statements)


def with_destination(
    lineage: ScriptLineage, parts: tuple[str, ...], defaults: tuple[str | None, str | None]
) -> ScriptLineage:
    """The last bare SELECT fills this table. Nothing shows that it replaces the table's rows."""
    return replace(
        lineage, statements=_making(lineage.statements, Makes(parts, appends=True), defaults)
    )


def _table(parts: tuple[str, ...], catalog: str | None, schema: str | None) -> TableRef:
    if len(parts) == 1 and schema:
        parts = (schema, *parts)
    return TableRef((catalog, *parts) if len(parts) == 2 and catalog else parts)


def _making(
    statements: tuple[Statement, ...], makes: Makes, defaults: tuple[str | None, str | None]
) -> tuple[Statement, ...]:
    target = (
        TableRef(makes.parts, link=makes.parts) if makes.is_bi else _table(makes.parts, *defaults)
    )
    listed = _listed(makes)
    create = Create(target, makes.kind, _described(listed, makes), makes.description)
    queries = [x for x in statements if x.kind is StatementKind.SELECT and not x.writes]
    queries = [x for x in queries if not any(a <= x.line <= b for a, b in makes.hooks)]
    queries = queries[-makes.queries :]
    reads = tuple(dict.fromkeys(x for query in queries for x in query.reads))
    seen = {x.name.lower() for x in reads}
    named = (_table(parts, *defaults) for parts in makes.inputs)
    reads += tuple(x for x in named if x.name.lower() not in seen)
    if not queries:
        # What was not understood may have been the query, so the table keeps what it had.
        declared = replace(create, if_not_exists=not listed)
        writes = (Write(target, makes.kind, reads, (), False),) if reads else ()
        return (*statements, Statement(1, "", StatementKind.CREATE, reads, writes, (declared,)))
    last = queries[-1]
    is_whole = all(gap.kind in HARMLESS_GAPS for query in queries for gap in query.gaps)
    selected = tuple({x.name.lower(): x for q in queries for x in q.result_columns}.values())
    selected = selected if len(queries) > 1 else last.result_columns
    known = {column.name.lower() for column in listed}
    columns = (*listed, *(x for x in selected if is_whole and x.name.lower() not in known))
    create = replace(
        create,
        columns=_described(columns, makes),
        or_replace=not makes.appends,
        if_not_exists=makes.appends,
    )
    flows = tuple(dict.fromkeys(x for query in queries for x in query.result))
    made = replace(
        last,
        kind=StatementKind.INSERT if makes.appends else StatementKind.CREATE,
        reads=reads,
        writes=(Write(target, makes.kind, reads, flows, not makes.appends, selected),),
        changes=(create,),
        result=(),
        result_columns=(),
        gaps=tuple(dict.fromkeys(x for query in queries for x in query.gaps)),
    )
    others = {id(x) for x in queries[:-1]}
    return tuple(made if x is last else x for x in statements if id(x) not in others)


def _listed(makes: Makes) -> tuple[Column, ...]:
    return tuple(
        Column(x.name, x.type, x.description, x.fields, 0, x.formula, x.charts)
        for x in makes.columns
    )


def _describing(statement: Statement, makes: Makes) -> Statement:
    """If the SQL that creates the table says which columns it has, that goes first."""

    def described(create: Create) -> Create:
        listed = {x.name.lower(): x for x in _listed(makes)}
        columns = tuple(
            replace(other, name=x.name, comment=other.comment or x.comment)
            for x in create.columns or listed.values()
            for other in [listed.get(x.name.lower(), x)]
        )
        comment = create.comment or makes.description
        return replace(create, columns=_described(columns, makes), comment=comment)

    changes = (
        described(x)
        if isinstance(x, Create) and x.table.parts[-len(makes.parts) :] == makes.parts
        else x
        for x in statement.changes
    )
    return replace(statement, changes=tuple(changes))


def _described(columns: tuple[Column, ...], makes: Makes) -> tuple[Column, ...] | None:
    notes = {name.lower(): text for name, text in makes.column_descriptions}
    return tuple(replace(x, comment=notes.get(x.name.lower(), x.comment)) for x in columns) or None
