"""Runs a query with no data: through its steps, parameters, other queries and functions."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from catalog.facts import FlowType, Gap
from catalog.readers.powerbi.m.access import either, field_of, item_of
from catalog.readers.powerbi.m.columns import select_columns
from catalog.readers.powerbi.m.connectors import Server
from catalog.readers.powerbi.m.library import call_builtin
from catalog.readers.powerbi.m.operators import operated
from catalog.readers.powerbi.m.shown import shown
from catalog.readers.powerbi.m.steps import rows_of
from catalog.readers.powerbi.m.syntax import parse
from catalog.readers.powerbi.m.values import Builtin, Call, Computed, Function, Rows, computed
from catalog.readers.powerbi.tokens import FormulaError, Node
from catalog.readers.unknowns import unknown, variables_in

CONSTANTS = {"null": None, "true": True, "false": False}
MAX_EVALUATIONS = 300_000


class Queries(NamedTuple):
    """What the M of one model can name."""

    texts: Mapping[str, str]
    servers: Mapping[str, Server]
    #: What the user has given for parameters.
    variables: Mapping[str, object]


class _TooLongError(Exception):
    pass


class _Later:
    """Worked out once, when it is first needed. A value that needs itself is not known."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._work: Callable[[], object] | None = work
        self._value: object = Computed()

    def value(self) -> object:
        if work := self._work:
            self._work = None
            self._value = work()
        return self._value


@dataclass(frozen=True)
class _Scope:
    text: str
    #: The file's line at which the text starts, if its lines are the file's.
    first_line: int | None
    names: ChainMap[str, object]


class Evaluator:
    """For one partition. What lies in another query stands at its `line`."""

    def __init__(self, queries: Queries, line: int) -> None:
        self._queries, self._line = queries, line
        self._shared: dict[str, _Later] = {}
        self._running: set[int] = set()
        self._expanded: set[str] = set()
        self._count = 0

    def value(self, text: str, name: str, *, spans_lines: bool = False) -> object:
        run = partial(self._query, text, name, self._line if spans_lines else None)
        try:
            found = run()
            if not self._expanded:
                return found
            # Earlier steps have passed on as plain columns what may be foreign keys.
            self._shared.clear()
            return run()
        except (RecursionError, _TooLongError):
            message = f"The query {name} is too long, or nested too deeply."
            return Rows(gaps=(Gap("unsupported", message, self._line),))

    def rows(self, value: object) -> Rows:
        call = Call("", [], self._line, str, lambda *_: None, self._expanded)
        return rows_of(call, value)

    def _query(self, text: str, name: str, first_line: int | None) -> object:
        try:
            tree = parse(text)
        except FormulaError as error:
            line = first_line + error.line - 1 if first_line else self._line
            message = f"The M of {name} cannot be read: {error}."
            return Computed(gaps=(Gap("unsupported", message, line),))
        value = self._value(tree, _Scope(text, first_line, ChainMap()))
        if tree.kind != "meta" or "IsParameterQuery" not in tree.parts[1].names:
            return value
        for key in (name, *variables_in(unknown(name))):
            if key in self._queries.variables:
                return str(self._queries.variables[key])
        is_blank = value is None or (isinstance(value, str) and not value.strip())
        return unknown(name) if is_blank else value

    def _call(
        self, node: Node, scope: _Scope, name: str = "", given: Sequence[object] = ()
    ) -> Call:
        line = self._line
        if scope.first_line:
            line = scope.first_line + scope.text.count("\n", 0, node.start)
        written, apply = partial(shown, scope.text, node), partial(self._apply, node, scope)
        return Call(name, list(given), line, written, apply, self._expanded)

    def _apply(self, node: Node, scope: _Scope, function: object, given: list[object]) -> object:
        if isinstance(function, Function):
            return function.run(given)
        call = self._call(node, scope, "", given)
        if isinstance(function, Builtin):
            return call_builtin(replace(call, name=function.name))
        if isinstance(function, Server) and given:
            return function.query(given[0], call.line)
        # A function of the database, or one that the library has made, such as a splitter.
        return function if isinstance(function, Rows) else computed([function, *given])

    def _named(self, node: Node, scope: _Scope) -> object:
        name, texts = node.text, self._queries.texts
        if name in scope.names:
            found = scope.names[name]
            return found.value() if isinstance(found, _Later) else found
        if name in CONSTANTS and not scope.text.startswith('#"', node.start):
            return CONSTANTS[name]
        if name in texts:
            later = _Later(partial(self._query, texts[name], name, None))
            return self._shared.setdefault(name, later).value()
        if name in self._queries.servers:
            return self._queries.servers[name]
        if re.fullmatch(r"#\w+|\w+\.[\w.]+", name):
            return Builtin(name)
        message = f"M uses {name}, which is no step, query or parameter of the model."
        return Computed(gaps=(self._call(node, scope).gap(message),), text=unknown(name))

    def _bound(self, node: Node, scope: _Scope) -> tuple[_Scope, dict[str, object]]:
        """In their order, so that a long chain of steps is not followed by recursion."""
        steps: dict[str, object] = {}
        for name, part in zip(node.names, node.parts, strict=False):
            # A step's own name means the one outside, unless the step is a function.
            outer = _Later(partial(self._named, part._replace(text=name), scope))
            names = scope.names.new_child(steps)
            names = names.new_child({} if part.kind == "function" else {name: outer})
            steps[name] = _Later(partial(self._value, part, replace(scope, names=names)))
        values = {name: x.value() for name, x in steps.items() if isinstance(x, _Later)}
        return replace(scope, names=scope.names.new_child(values)), values

    def _run(self, node: Node, scope: _Scope, given: list[object]) -> object:
        if id(node) in self._running:
            return computed(given)
        self._running.add(id(node))
        try:
            names = dict.fromkeys(node.names) | dict(zip(node.names, given, strict=False))
            return self._value(node.parts[0], replace(scope, names=scope.names.new_child(names)))
        finally:
            self._running.remove(id(node))

    def _branches(self, node: Node, scope: _Scope) -> Iterator[tuple[object, object]]:
        """Those that may be taken, each with its condition."""
        for test, result in zip(node.parts[:-1:2], node.parts[1::2], strict=True):
            if (condition := self._value(test, scope)) is not False:
                yield condition, self._value(result, scope)
            if condition is True:
                return
        yield True, self._value(node.parts[-1], scope)

    def _value(self, node: Node, scope: _Scope) -> object:
        self._count += 1
        if self._count > MAX_EVALUATIONS:
            raise _TooLongError
        match node.kind:
            case "text":
                return node.text
            case "number":
                return Computed() if "x" in node.text.lower() else float(node.text)
            case "name":
                return self._named(node, scope)
            case "type":
                return list(node.names) or Builtin("type")
            case "error":
                return None
            case "function":
                return Function(partial(self._run, node, scope))
            case "let":
                return self._value(node.parts[-1], self._bound(node, scope)[0])
            case "record":
                return self._bound(node, scope)[1]
            case "if":
                conditions, results = zip(*self._branches(node, scope), strict=True)
                if len(results) == 1:
                    return results[0]
                return either(self._call(node, scope), results, conditions)
        return self._of_parts(node, scope, [self._value(x, scope) for x in node.parts])

    def _of_parts(self, node: Node, scope: _Scope, parts: list[object]) -> object:
        match node.kind:
            case "list":
                return parts
            case "meta":
                return parts[0]
            case "call":
                return self._apply(node, scope, parts[0], parts[1:])
            case "field":
                return field_of(self._call(node, scope), parts[0], node.names[0])
            case "fields":
                call = self._call(node, scope, "", [parts[0], list(node.names)])
                if isinstance(parts[0], Rows):
                    return select_columns(call, parts[0])
                return {x: field_of(call, parts[0], x) for x in node.names}
            case "item":
                return item_of(self._call(node, scope), *parts)
            case "operators":
                return operated(self._call(node, scope), node.names, parts)
            case "try" if parts[1:]:
                call, other = self._call(node, scope), parts[1]
                other = call.apply(other, []) if isinstance(other, Function) else other
                is_known = isinstance(parts[0], str)
                return parts[0] if is_known else either(call, [parts[0], other])
            case "try":
                failed = computed(parts, FlowType.CONDITIONAL)
                return {"Value": parts[0], "HasError": failed, "Error": failed}
            case "unary" if node.text == "not" and isinstance(parts[0], bool):
                return not parts[0]
        return computed(parts)
