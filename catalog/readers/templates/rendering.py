"""Turns a template of any syntax into SQL."""

import posixpath
import re
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

from catalog.readers.repo.folder import Folder
from catalog.readers.templates.branches import each_way
from catalog.readers.templates.go import IS_GO, with_jinja_actions
from catalog.readers.templates.lenient import Lenient
from catalog.readers.templates.model import Includes, Rendered, Syntax
from catalog.readers.templates.places import Place, Places
from catalog.readers.templates.sqlrender import with_jinja_conditions
from catalog.readers.templates.substitution import substituted
from catalog.readers.templates.unknown_values import given
from catalog.readers.templates.uses import PATTERNS
from catalog.readers.templates.values import as_text, flat, nested, typed, without_secrets

INCLUDED = "included template"
_TAG = re.compile(
    r"""\{\{[-+]?\s*(?:[A-Za-z_(\[]|(?<=\s)\{|\d+\s|'[^'\n]*'(?!\s*:)|"[^"\n]*"(?!\s*:))|\{#"""
    r"|\{%[-+]?\s*(?:if|for|set|include|import|from|macro|raw|extends|block|with|do|call|filter)\b"
)


def render(
    text: str,
    values: Mapping[str, Any] | None = None,
    *,
    defaults: Mapping[str, Any] | None = None,
    syntaxes: Syntax = Syntax.ALL,
    includes: Includes | None = None,
    dialect: str | None = None,
    filters: Mapping[str, Callable[..., Any]] | None = None,
) -> Rendered:
    """The SQL of a template. Text that is no template comes back as it is.

    `values` are the user's, and go before the `defaults` that the calling code sets. Both take
    dotted names and nested mappings. If a condition has no value, the SQL holds the script once
    for each way that it can go. `filters` are a tool's own, for Jinja. Raises `TemplateError`.
    """
    values, defaults = without_secrets(values or {}), without_secrets(defaults or {})
    text = with_jinja_actions(text) if syntaxes is Syntax.ALL else text
    if Syntax.AT in syntaxes and "@" in text and "{" in text:
        text, stated = with_jinja_conditions(text)
        defaults = nested(typed(stated), defaults)
    texts = as_text(values), as_text(defaults)

    def finished(script: Rendered) -> Rendered:
        return substituted(script, *texts, syntaxes, dialect)

    if Syntax.JINJA not in syntaxes or not _TAG.search(text):
        return finished(Rendered(text))
    sandbox, known = _prepared(values, defaults, includes)
    if syntaxes is not Syntax.JINJA and not _is_jinja(text, known):
        return finished(Rendered(text))
    sandbox.filters.update(filters or {})
    template = sandbox.compiled(text)
    return each_way(lambda: finished(sandbox.render(template, _context(known))))


def may_be_template(text: str) -> bool:
    """A quick look, which runs nothing. If not, `render` gives the text back as it is."""
    return any(pattern.search(text) for pattern in (_TAG, IS_GO, *PATTERNS.values()))


def _context(known: Mapping[str, Any]) -> dict[str, object]:
    """A template may change a list or a mapping, so each rendering gets its own."""
    return {name: given(name, value) for name, value in known.items()}


def _prepared(
    values: Mapping[str, Any], defaults: Mapping[str, Any], includes: Includes | None
) -> tuple[Lenient, dict[str, Any]]:
    own = typed(values)
    return Lenient(includes, flat(own)), nested(defaults, own)


def _is_jinja(text: str, known: Container[str]) -> bool:
    """A tag that is wholly inside a string or a comment may be data, unless it has a value."""
    places = Places(text)
    for tag in _TAG.finditer(text):
        place, span = places.at(tag.start()), places.span_at(tag.start())
        if span is None or place in {Place.NAME, Place.PATH}:
            return True
        name = re.match(r"\{\{[-+]?\s*(\w+)", text[tag.start() : span.end])
        if name and name[1] in known and place is Place.STRING:
            return True
        is_cut = tag[0].startswith("{{") and "}" not in text[tag.start() : span.end]
        starts_path = re.match(r"\{\{[^{}]*\}\}/", text[span.start + 1 : span.end])
        if place is Place.STRING and (starts_path or (is_cut and "}}" in text[span.end :])):
            return True
    return False


def render_value(
    text: str,
    values: Mapping[str, Any] | None = None,
    *,
    defaults: Mapping[str, Any] | None = None,
    syntaxes: Syntax = Syntax.JINJA,
) -> str:
    """For a template that is no SQL, such as a table's name. An open condition counts as true."""
    values, defaults, found = values or {}, defaults or {}, Rendered(text)
    if Syntax.JINJA in syntaxes and _TAG.search(text):
        sandbox, known = _prepared(values, defaults, None)
        found = sandbox.render(text, _context(known))
    return substituted(found, as_text(values), as_text(defaults), syntaxes, None).sql


def includes_in(folder: Folder, path: str, search: Iterable[str] = ()) -> Includes:
    """Looks in the folders of `search`, then beside the file `path`, then in each folder above."""
    parts = path.split("/")[:-1]
    places = [*search, *("/".join(parts[:end]) for end in range(len(parts), -1, -1))]

    def text(name: str) -> str | None:
        paths = (posixpath.normpath(posixpath.join(x, name.lstrip("/"))) for x in places)
        found = next(filter(folder.has, paths), None)
        if found and found != path:
            folder.take(found, INCLUDED)
        return found and folder.text(found)

    return text
