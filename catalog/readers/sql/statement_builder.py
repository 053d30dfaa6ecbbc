"""Gathers the answer for one statement."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sqlglot import exp
from sqlglot.errors import ErrorLevel
from sqlglot.generator import Generator
from sqlglot.tokenizer_core import Token

from catalog.readers.sql.checks import Checks
from catalog.readers.sql.frames import without_frames
from catalog.readers.sql.model import (
    Change,
    Column,
    Flow,
    Gap,
    GapKind,
    ObjectKind,
    RefKind,
    StatementKind,
    Write,
)
from catalog.readers.sql.query.stored_structs import filled_fields
from catalog.readers.sql.query.values import (
    FLOW_TYPES,
    Field,
    Relation,
    Rows,
    Table,
    Value,
    Wildcard,
)
from catalog.readers.sql.session import Session
from catalog.readers.sql.state import HOLE, Temporary, setting_key
from catalog.readers.sql.syntax.cursor import Cursor, Name, Part, SqlSyntaxError, split_name
from catalog.readers.sql.syntax.routines import Header
from catalog.readers.sql.syntax.source import Source
from catalog.readers.sql.syntax.split import Piece
from catalog.readers.unknowns import is_only_unknown, no_value_messages

if TYPE_CHECKING:
    from catalog.readers.sql.query.scope import Scope

_LONGEST_EXPRESSION = 2000
_MAX_GAPS = 100
_WHOLE_ROWS = (exp.Star, exp.SetOperation)
_VARIABLE = re.compile(r"\$\{([^{}]+)\}")
_AFTER_DOT = re.compile(r"""\.\s*["`\[]?(\w+)""")


class AbandonedError(Exception):
    """The statement cannot be read further, and a gap already says why."""


@dataclass(frozen=True, slots=True)
class Argument:
    #: The parameter's, if the call names it.
    name: str | None
    value: Value
    rows: Rows
    #: The caller's variable, which an OUT parameter fills.
    variable: str | None = None
    #: The strings that it can be, if they are known.
    texts: Sequence[str] = ()
    #: A table variable that is passed whole.
    table: Table | None = None


@dataclass(frozen=True, slots=True)
class Readers:
    """Expressions hold queries and queries hold statements, so these are passed down."""

    query: Callable[[exp.Expr, "Scope"], Relation]
    modification: Callable[[exp.Expr, "Scope"], Relation]
    pieces: Callable[[Session, Iterable[Piece], Header | None], "list[Reading]"]
    call: Callable[["Reading", Name, Sequence[Argument], bool], Relation | None]
    execute: Callable[["Reading", Cursor], Relation]
    texts: Callable[["Reading", list[Token]], list[str]]


class Reading:
    def __init__(self, session: Session, piece: Piece, readers: Readers) -> None:
        self.session = session
        self.source = piece.source
        self.grammar = piece.source.grammar
        self.tokens = piece.tokens
        self.role, self.routine, self.branch = piece.role, piece.routine, piece.branch
        self.readers = readers
        self.start = piece.source.position(piece.tokens[0].start)
        self.kind = StatementKind.OTHER
        # It is one step of DataFrame code, and only counts if it reads a dataset.
        self.is_frame = False
        self.reads: dict[Table, None] = {}
        # With each, the temporary table that it touches: if that is read later, it is left out.
        self.writes: list[tuple[Write, Temporary | None]] = []
        # The writes that hold a `*` over unknown columns, by their places in `writes`.
        self.open_writes: list[tuple[int, Table, Relation]] = []
        self.changes: list[tuple[Change, Temporary | None]] = []
        self.result: tuple[Flow, ...] = ()
        self.result_columns: tuple[Column, ...] = ()
        self.gaps: dict[str, Gap] = {}
        # Each `${x}` in a table's name, which is filled in or has a gap of its own.
        self.name_variables: set[str] = set()
        # Gaps about a `*` that a temporary table takes in whole: its reader reports those.
        self.passed_on: dict[str, Temporary] = {}
        # The statements that it holds as a string, and whether it was itself built from strings.
        self.inner: list[Reading] = []
        self.is_built = False
        self.is_inner = False
        # For whoever called its routine: what it selects or returns, and the rows that it writes.
        self.selects: Relation | None = None
        self.returns: Relation | None = None
        self.written_rows: list[Rows] = []
        self.checks = Checks(session.terms, self._line_of) if session.terms else None
        self._described: dict[int, tuple[str, int, exp.Expr]] = {}
        self._generator: Generator | None = None

    def release_trees(self) -> None:
        """Only the answer is kept until the script ends."""
        self._described, self._generator = {}, None
        if not (self.session.calls or self.session.dynamic_depth or self.session.bi_connection):
            self.selects, self.returns, self.written_rows = None, None, []

    @cached_property
    def qualified_names(self) -> set[str]:
        """Each word that follows a dot somewhere in the statement, in lower case."""
        return set(_AFTER_DOT.findall(self.source.span(self.tokens).lower()))

    def begins(self, phrase: str) -> bool:
        return bool(Cursor(self.source, self.tokens).take(phrase))

    def gap(
        self, kind: GapKind, message: str, at: exp.Expr | None = None, lacking: Iterable[Table] = ()
    ) -> None:
        """`lacking` are the tables whose columns would have closed the gap."""
        missing = self.session.missing
        for table in lacking:
            if table not in missing and table.ref.kind is RefKind.TABLE:
                missing[table] = None
        message = without_frames(message)
        if message not in self.gaps and len(self.gaps) < _MAX_GAPS:
            self.gaps[message] = Gap(kind, message, *self._position(at))

    def no_value(self, text: str, cost: str, at: exp.Expr | None = None) -> None:
        """Reports each variable in `text`."""
        for message in no_value_messages(text, cost):
            self.gap(GapKind.VARIABLE, message, at)

    def unresolved(
        self, wildcard: Wildcard, at: exp.Expr | None = None, holder: Temporary | None = None
    ) -> None:
        if is_only_unknown(wildcard.label) and not wildcard.tables:
            # It is a select list's variable, which has its gap.
            return
        message = f"Cannot expand *: the columns of {wildcard.label} are not known."
        if holder and message not in self.gaps:
            self.passed_on[message] = holder
        self.gap(GapKind.UNRESOLVED_STAR, message, at, wildcard.tables)

    def _position(self, node: exp.Expr | None) -> tuple[int, int]:
        placed = _first_placed(node) if node else None
        return self.source.position(placed.meta["start"]) if placed else self.start

    def _line_of(self, at: exp.Expr | str | None) -> int:
        if not isinstance(at, str):
            return self._position(at)[0]
        return self.source.position(self._starts.get(at.lower(), self.tokens[0].start))[0]

    @cached_property
    def _starts(self) -> dict[str, int]:
        return {token.text.lower(): token.start for token in reversed(self.tokens)}

    def named_by_variable(self, name: Name) -> Name:
        """Fills in `IDENTIFIER($source)` and Hive's `${db}.orders`, if the values are known."""
        if not any("${" in part.text for part in name):
            return name
        parts: list[Part] = []
        for part in name:
            text = _VARIABLE.sub(self._variable_text, part.text)
            parts += [part] if text == part.text else split_name(text, self.grammar.family)
        return tuple(parts)

    def _variable_text(self, found: re.Match[str]) -> str:
        self.name_variables.add(found[0])
        setting, known = setting_key(found[1]), self.session.locals
        if setting in known.texts:
            texts = known.texts_at(setting, self.branch)
        elif self.grammar.family in {"snowflake", "spark", "duckdb"}:
            texts = self.readers.texts(self, Source(found[1], self.grammar).tokens())
        else:
            texts = []
        return texts[0] if len(set(texts)) == 1 and HOLE not in texts[0] else found[0]

    def is_dynamic(self, name: str, at: exp.Expr | None = None) -> bool:
        """Whether the name is all a variable, which is reported as a gap."""
        if found := name.startswith("${") and name.endswith("}"):
            self.gap(GapKind.DYNAMIC_SQL, f"The name {name[2:-1]} is only known at run time.", at)
        return found

    def table(self, name: Name, at: exp.Expr | None = None, *, is_new: bool = False) -> Table:
        """Raises AbandonedError if the name is a variable."""
        if self.session.dynamic_depth and any(HOLE in part.text for part in name):
            raise AbandonedError
        name = self.named_by_variable(name)
        if self.is_dynamic(name[-1].text, at):
            raise AbandonedError
        if not name[-1].text:
            raise SqlSyntaxError("A table's name is empty.", *self._position(at))
        if len(name) == 2 and name[0].text.lower() == "delta" and "/" in name[1].text:
            return self.session.place(name[1].text)
        table = self.session.table(name, is_new=is_new)
        if len(name) == 1 and not is_new and self.session.search:
            self._note_search(name[0], table, at)
        if "${" in table.ref.name:
            message = f"{table.ref.name} holds a variable, and is reported as it is written."
            self.gap(GapKind.DYNAMIC_SQL, message, at)
        return table

    def _note_search(self, name: Part, table: Table, at: exp.Expr | None) -> None:
        session = self.session
        others = [
            x.text for x in session.search[1:] if x.text.lower() not in {"public", "dbo", "main"}
        ]
        is_known = table.ref.temporary or table.ref.system or self.grammar.family == "tsql"
        # A view's own schema comes before the default one, and is no search path.
        is_known |= session.search[0] != session.schema
        if others and not is_known and not session.on_search_path(name):
            message = (
                f"{name.text} is taken to be {table.ref.name}, and not in {' or '.join(others)}."
            )
            self.gap(GapKind.ASSUMPTION, message, at, [table])

    def read(self, table: Table) -> Relation:
        table = table.parent or table
        if self.routine and table.ref.temporary and table not in self.session.temporaries:
            # Its caller makes it, and it must not join this routine to any other.
            self.session.make_temporary(table, Relation([Wildcard(table.ref.name)], Rows()))
            message = f"{table.ref.parts[-1]} is filled outside {self.routine.name}."
            self.gap(GapKind.UNSUPPORTED, message)
        if temporary := self.session.temporaries.get(table):
            temporary.was_read = True
            self.depend_on(temporary.content.rows)
        else:
            self.reads[table] = None
        return self.session.relation(table)

    def depend_on(self, rows: Rows) -> None:
        self.reads.update((each.table, None) for each in rows.ancestry() if each.table)

    def change(self, change: Change, table: Table | None = None) -> None:
        if table and table.parent:
            return
        self.changes.append((change, self.session.temporaries.get(table) if table else None))

    def write(
        self,
        target: Table,
        content: Relation,
        *,
        kind: ObjectKind = ObjectKind.TABLE,
        replaces: bool = False,
    ) -> None:
        """Reports that the named fields of `content` are written to `target`."""
        fields = [field for field in content.fields if field.name]
        if target.ref.kind is not RefKind.TABLE:
            kind = ObjectKind.VOLUME
        if target.ref.kind is RefKind.STAGE:
            fields = []
        flows, inputs = self.flows(fields, content.rows)
        self.reads.update(inputs)
        self.written_rows.append(content.rows)
        if self.checks:
            self.checks.outline(target.ref, content)
        columns = tuple({f.name: Column(f.name, f.value.type) for f in fields if f.name}.values())
        refs = tuple(table.ref for table in inputs)
        write = Write(target.ref, kind, refs, flows, replaces, columns)
        if content.wildcards and self.session.is_spark_code:
            self.open_writes.append((len(self.writes), target, content))
        self.writes.append((write, self.session.temporaries.get(target)))

    def flows(self, fields: list[Field], rows: Rows) -> tuple[tuple[Flow, ...], dict[Table, None]]:
        """The flows into `fields` and the influences on `rows`, and the tables behind them."""
        flows: list[Flow] = []
        inputs: dict[Table, None] = {}
        ancestry = list(rows.ancestry())
        inputs.update((each.table, None) for each in ancestry if each.table)
        for field in fields:
            for wildcard in field.value.shape.wildcards if field.value.shape else ():
                self.unresolved(wildcard)
            filled = filled_fields(field.value) if field.value.shape else {}
            for origin, (rank, site, mask) in field.value.sources.items():
                table, column, path = origin
                text, line = self._describe(site, column)
                inputs[table], into = None, tuple(filled.get(origin, ()))
                how = FLOW_TYPES[rank], text, line
                flows.append(Flow(table.ref, column, field.name, *how, path, into, mask))
        seen = set()
        for each in ancestry:
            for kind, sources, clause in each.influences:
                for origin in sources:
                    if (origin, kind) not in seen:
                        seen.add((origin, kind))
                        table, column, path = origin
                        text, line = self._describe(clause, column)
                        inputs[table] = None
                        flows.append(Flow(table.ref, column, None, kind, text, line, path))
        return tuple(flows), inputs

    def _describe(self, site: exp.Expr | None, column: str) -> tuple[str, int]:
        if site is None:
            return column, self.start[0]
        known = self._described.get(id(site))
        if known is None:
            placed = _first_placed(site)
            line = placed.meta["line"] if placed else self.start[0]
            known = self._described[id(site)] = self._text(site), line, site
        return known[0] or column, known[1]

    def _text(self, site: exp.Expr) -> str:
        """Nothing where the column's own name says more."""
        if isinstance(site, _WHOLE_ROWS) or site.is_star:
            return ""
        return self.sql_of(site)

    def sql_of(self, site: exp.Expr) -> str:
        self._generator = self._generator or self.grammar.dialect.generator(
            comments=False, unsupported_level=ErrorLevel.IGNORE
        )
        try:
            text = self._generator.sql(site)
        except (AttributeError, KeyError, TypeError, ValueError):
            # A relative's parser can build what this dialect's generator cannot write.
            text = site.sql(comments=False, unsupported_level=ErrorLevel.IGNORE)
        text = without_frames(text)
        return text if len(text) <= _LONGEST_EXPRESSION else text[:_LONGEST_EXPRESSION] + "…"


def _first_placed(node: exp.Expr) -> exp.Expr | None:
    """The leftmost part of `node` whose place the parser kept."""
    stack = [node]
    while stack:
        node = stack.pop()
        if node.meta_get("line") is not None:
            return node
        if type(node) is exp.Column:
            is_bare = node.args.get("table") is None
            stack.append(node.this if is_bare else node.parts[0])
        else:
            stack.extend(node.iter_expressions(reverse=True))
    return None
