"""Gives the lineage of generated SQL the lines and the table of the file that it came from."""

from dataclasses import replace

from msgspec.structs import replace as replace_fields

from catalog.facts import FlowType
from catalog.readers.repo.model import AS_WRITTEN, FoundScript, Makes
from catalog.readers.sql.model import (
    Column,
    Create,
    CreateContainer,
    DropContainer,
    Flow,
    GapKind,
    ObjectKind,
    ScriptLineage,
    Statement,
    StatementKind,
    TableRef,
    Write,
)
from catalog.readers.sql.variants import across_branches
from catalog.readers.unknowns import has_unknown, readable

#: After any other gap, some of a query's columns may be missing.
HARMLESS_GAPS = {GapKind.AMBIGUOUS_COLUMN, GapKind.UNKNOWN_COLUMN, GapKind.ASSUMPTION}
LONGEST_FORMULA = 2000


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
        ends = (line.partition(AS_WRITTEN)[2] for line in found.sql.split("\n"))
        written = {number: text for number, text in enumerate(ends, 1) if text}
        statements = tuple(_as_written(x, found.lines, written) for x in statements)
    if found.makes and found.is_bi:
        statements = tuple(
            replace(_with_formulas(x, found.makes), listing="".join(y for _, y in found.written))
            for x in statements
        )
    return replace(lineage, statements=statements)


def _with_formulas(statement: Statement, makes: Makes) -> Statement:
    """A field's flows show its own formula, and those of a dashboard's column its charts."""
    places = zip(makes.columns, makes.column_lines, strict=False)
    fields = {column.name.lower(): (column, line) for column, line in places}

    def shown(flow: Flow) -> Flow:
        column, line = fields.get((flow.target_column or "").lower(), (None, 1))
        if column is None or not (column.formula or flow.type is FlowType.IDENTITY):
            return flow
        text = column.formula or flow.source_column
        if column.charts:
            text = f"Chart{'s' * (len(column.charts) > 1)} {', '.join(column.charts)}: {text}"
        return replace_fields(flow, expression=text[:LONGEST_FORMULA], line=line)

    # Unlike a view in a database, it has the process of its file.
    writes = tuple(
        replace(x, kind=ObjectKind.TABLE, flows=tuple(dict.fromkeys(map(shown, x.flows))))
        for x in statement.writes
    )
    return replace(statement, writes=writes)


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


def _as_written(statement: Statement, lines: tuple[int, ...], written: dict[int, str]) -> Statement:
    def line(number: int) -> int:
        return max(1, lines[min(number, len(lines)) - 1]) if lines else number

    def flows(found: tuple[Flow, ...]) -> tuple[Flow, ...]:
        return tuple(
            replace_fields(
                x, line=line(x.line), expression=readable(written.get(x.line, x.expression))
            )
            for x in found
        )

    return replace(
        statement,
        line=line(statement.line),
        text=readable(statement.text),
        writes=tuple(replace(x, flows=flows(x.flows)) for x in statement.writes),
        result=flows(statement.result),
        changes=tuple(
            x
            for x in statement.changes
            if not (
                isinstance(x, CreateContainer | DropContainer) and has_unknown("".join(x.parts))
            )
        ),
        gaps=tuple(
            replace(x, line=line(x.line), message=readable(x.message)) for x in statement.gaps
        ),
    )
