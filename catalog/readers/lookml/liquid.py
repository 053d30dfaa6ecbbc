"""Renders the Liquid in LookML's SQL, by rewriting it as Jinja. Every branch is kept."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from catalog.facts import Gap
from catalog.readers.lookml.blocks import Block
from catalog.readers.templates.branches import ways
from catalog.readers.templates.lenient import Lenient
from catalog.readers.templates.model import Rendered, TemplateError
from catalog.readers.templates.unknown_values import Unknown
from catalog.readers.unknowns import unknown

_TAG = re.compile(r"\{%-?\s*(\w*)(.*?)-?%\}|\{\{-?(.*?)-?\}\}|\{#", re.DOTALL)
_COMMENT = re.compile(r"\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}", re.DOTALL)
_RAW = re.compile(r"\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}", re.DOTALL)
_ENVIRONMENT = re.compile(r"--[ \t]*if[ \t]+(?:prod[ \t]*--|dev[ \t]*--.*)", re.IGNORECASE)
_TERM = re.compile(
    r"""('[^']*'|"[^"]*")|\|\s*(\w+)\s*:?|([A-Za-z_][\w-]*(?:\.\w+|\[\s*['"][^'"]*['"]\s*\])*)"""
    r"|(-?\d+(?:\.\d+)?|[=!<>]=|<>|[<>,]|\[\d+\])"
)
_WORDS = {"and": "and", "or": "or", "true": "true", "false": "false", "<>": "!="}
_WORDS |= {"nil": "none", "null": "none", "blank": "''", "empty": "''", "contains": "is having"}
#: A templated filter tests its body against what the user gives.
_FIXED = {
    "condition": "((",
    "incrementcondition": "((",
    "endcondition": ") IS NOT NULL)",
    "endincrementcondition": ") IS NOT NULL)",
    "date_start": "CURRENT_TIMESTAMP",
    "date_end": "CURRENT_TIMESTAMP",
    "else": "{% else %}",
    "endif": "{% endif %}",
    "endunless": "{% endif %}",
    "endcase": "{% endif %}",
    "endfor": "{% endfor %}",
    "break": "",
    "continue": "",
    "": "",
}
_FILTERS: dict[str, Callable[..., Any]] = {
    "append": lambda x, y: f"{x}{y}",
    "prepend": lambda x, y: f"{y}{x}",
    "downcase": str.lower,
    "upcase": str.upper,
    "strip": str.strip,
    "remove": lambda x, y: x.replace(str(y), ""),
    "replace": lambda x, y, z="": x.replace(str(y), str(z)),
    "split": lambda x, y: x.split(y) if y else list(x),
    "sql_quote": lambda _: "''",
}
_ASSIGNED = re.compile(r"""\{%-?\s*assign\s+(\w+)\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)')\s*-?%\}""")
_LITERALS = {"number": "1", "yesno": "TRUE"}


def _expression(text: str) -> str:
    found, is_in_filter = [], False
    for string, filter_, name, other in _TERM.findall(re.sub(r"\$\{([\w.]+)\}", r"\1", text)):
        if filter_:
            found.append(f"{')' * is_in_filter} | liquid({filter_!r},")
            is_in_filter = True
        elif string:
            found.append(repr(string[1:-1]))
        elif name and name not in _WORDS:
            found.append(f"value({'.'.join(re.findall(r'[-_A-Za-z0-9]+', name))!r})")
        else:
            found.append(_WORDS.get(name or other, other))
    return " ".join(found) + ")" * is_in_filter or "''"


def as_jinja(text: str) -> str:
    """Lines are kept."""
    subjects, captures = ["none"], [""]

    def tag(found: re.Match[str]) -> str:
        word, rest = found[1], (found[2] or "").strip()
        lines = "{#" + "\n" * found[0].count("\n") + "#}" if "\n" in found[0] else ""
        name, _, value = (x.strip() for x in re.sub(r"\sin\s", "=", rest, count=1).partition("="))
        match word:
            case None:
                own = "{ #" if found[3] is None else f"{{{{ shown({_expression(found[3])}) }}}}"
            case "if" | "elsif":
                own = f"{{% {'if' if word == 'if' else 'elif'} {_expression(rest)} %}}"
            case "unless":
                own = f"{{% if not ({_expression(rest)}) %}}"
            case "case":
                subjects.append(_expression(rest))
                own = "{% if false %}"
            case "when":
                values = _expression(re.sub(r"\sor\s", ",", rest))
                own = f"{{% elif ({subjects[-1]}) is among({values}) %}}"
            case "parameter":
                own = f"{{{{ shown({_expression(rest.strip('${}') + '._parameter_value')}) }}}}"
            case "assign":
                own = f"{{{{ assign({name!r}, {_expression(rest.partition('=')[2])}) }}}}"
            case "for":
                ends = re.match(r"\((.+)\.\.(.+)\)", value)
                items = f"[{_expression(ends[1])}]" if ends else _expression(value.split(" ")[0])
                own = f"{{% for item in {items} %}}{{{{ step({name!r}, item, loop) }}}}"
            case "capture":
                captures.append(rest)
                own = "{% set captured %}"
            case "endcapture":
                own = f"{{% endset %}}{{{{ assign({captures[-1]!r}, captured) }}}}"
            case _ if word in _FIXED:
                own = _FIXED[word]
            case _:
                raise TemplateError(f"the tag {word} is not known")
        for ending, stack in (("endcase", subjects), ("endcapture", captures)):
            del stack[max(1, len(stack) - (word == ending)) :]
        return own + lines

    text = _RAW.sub(lambda x: re.sub(r"\{(?=[{%])", "{ ", x[1]), text)
    return _TAG.sub(tag, _COMMENT.sub(lambda x: "\n" * x[0].count("\n"), text))


def _filtered(value: Any, name: str, *arguments: Any) -> Any:
    if isinstance(value, Unknown) and name not in {"append", "prepend", "sql_quote"}:
        return value
    if name in {"first", "last", "size"}:
        return len(value) if name == "size" else value[-(name == "last")]
    return _FILTERS[name](str(value), *arguments) if name in _FILTERS else Unknown(name=name)


@cache
def _sandbox() -> Lenient:
    sandbox = Lenient(None, {})
    sandbox.filters["liquid"] = _filtered
    sandbox.tests["having"] = lambda x, y: bool(y) if isinstance(y, Unknown) else y in (x or "")
    sandbox.tests["among"] = lambda x, *values: any(x == y for y in values)
    return sandbox


class Known(NamedTuple):
    given: Mapping[str, str]
    parameter: Callable[[str], Block | None]
    #: The names of the explores in which the SQL may run.
    explores: Sequence[str] = ()


def _each_of(value: Unknown, values: Sequence[str]) -> str:
    """Another one in each rendering."""
    return next((x for x in values[:-1] if value == x), values[-1])


class _Values:
    def __init__(self, known: Known) -> None:
        self._known: dict[str, Any] = dict(known.given)
        self._parameter, self._explores = known.parameter, known.explores

    def value(self, name: str) -> Any:
        owner, _, member = name.rpartition(".")
        if name in self._known:
            return self._known[name]
        if name == "_explore._name" and self._explores:
            return _each_of(Unknown(name=name), self._explores)
        if member == "_sql":
            return f"${{{owner}}}"
        if member in {"first", "last", "size"} and owner in self._known:
            return _filtered(self._known[owner], member)
        return Unknown(name=name)

    def assign(self, name: str, value: Any) -> str:
        self._known[name] = value
        return ""

    def step(self, name: str, item: Any, loop: Any) -> str:
        self._known |= {f"forloop.{x}": getattr(loop, x) for x in ("first", "last", "index")}
        return self.assign(name, item)

    def shown(self, value: Any) -> Any:
        """What the user picks is a literal, unless it is an unquoted parameter's value."""
        if not isinstance(value, Unknown):
            return "" if value is None else value
        name = value._undefined_name or ""
        owner, _, member = name.rpartition(".")
        if member in {"_in_query", "_is_selected", "_is_filtered"}:
            return "TRUE"
        if name.startswith("_filters."):
            return "NULL"
        parameter = self._parameter(owner) if member == "_parameter_value" else None
        if parameter is None:
            return value
        if parameter.text("type") != "unquoted":
            return _LITERALS.get(parameter.text("type"), "NULL")
        allowed = [x.text("value") for x in parameter.blocks("allowed_value")]
        allowed = allowed or parameter.texts("suggestions")
        if not allowed and (default := parameter.text("default_value")):
            message = f"The parameter {owner} is taken to have its default value."
            _sandbox().gap("assumption", message)
            return default
        if not allowed:
            return Unknown(name=owner)
        return _each_of(value, allowed)


def _on_its_lines(found: Rendered) -> str:
    """Blank lines stand for those of the branches that were not taken."""
    lines: list[str] = []
    for text, line in zip(found.sql.split("\n"), found.line_map(), strict=False):
        lines += [""] * (line - 1 - len(lines)) + [text]
    return "\n".join(lines)


def versions(text: str, known: Known) -> tuple[list[str], list[Gap]]:
    """The SQL for each way that its conditions can go, in production. Raises `TemplateError`."""
    text = _ENVIRONMENT.sub(" ", text)
    if "{%" not in text and "{{" not in text:
        return [text], []
    sandbox = _sandbox()
    template = sandbox.compiled(as_jinja(text))

    def render() -> Rendered:
        own = _Values(known)
        calls = {x.__name__: x for x in (own.value, own.assign, own.step, own.shown)}
        return sandbox.render(template, calls)

    found, gaps = ways(render)
    gaps += (gap for x in found for gap in x.gaps)
    texts = list(map(_on_its_lines, found))
    # Where `elsif` covers all that can happen, the way past it leaves a variable unset.
    for name, double, single in _ASSIGNED.findall(text):
        texts = [x.replace(unknown(name), double or single) for x in texts]
    return list(dict.fromkeys(texts)), gaps
