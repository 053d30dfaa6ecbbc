"""An explore as a data source, with a column `alias.field` for each field that it offers."""

from collections.abc import Iterable, Iterator

from catalog.facts import FlowType
from catalog.readers.bi.model import DataSource, Field, Influence, Use
from catalog.readers.lookml.blocks import Block, Text
from catalog.readers.lookml.context import Context
from catalog.readers.lookml.expressions import Expressions, Site, Uses, retyped
from catalog.readers.lookml.models import Explore, Join
from catalog.readers.lookml.naming import Names

_CONDITIONS = {
    "sql_on": FlowType.JOIN,
    "sql_foreign_key": FlowType.JOIN,
    "sql_where": FlowType.FILTER,
    "sql_always_where": FlowType.FILTER,
    "sql_always_having": FlowType.FILTER,
    "sql_always_filter": FlowType.FILTER,
}


def _meant(names: Iterable[str], join: Join, every: set[str], sets: set[str]) -> set[str]:
    """The `alias.field`s of a `fields` list. `sets` are those that it is within."""
    added, removed = set[str](), set[str]()
    for name in names:
        alias, _, own = name.lstrip("-").rstrip("*").rpartition(".")
        owner = join.explore.joins.get(alias, join)
        prefix, fields = f"{owner.alias}.", owner.view.fields
        if alias and alias not in (owner.alias, owner.view.block.name):
            found = set()
        elif own == "ALL_FIELDS":
            found = {x for x in every if x.startswith(prefix) or not alias}
        elif not name.endswith("*"):
            found = {prefix + k for k, x in fields.items() if own.lower() in (k, x.block.name)}
        elif not alias and own in join.explore.joins and f"set {own}" not in owner.view.block.items:
            found = {x for x in every if x.startswith(f"{own}.")}
        else:
            listed = (x.texts("fields") for x in owner.view.block.blocks("set") if x.name == own)
            inner = [] if prefix + own in sets else next(listed, [])
            found = _meant(inner, owner, every, sets | {prefix + own})
        (removed if name.startswith("-") else added).update(found)
    return (added if added or not removed else every) - removed


def _offered(explore: Explore) -> set[str]:
    own = {x: {f"{x.alias}.{y}" for y in x.view.fields} for x in explore.joins.values()}
    every = found = set[str]().union(*own.values())
    for join in (x for x in own if "fields" in x.block.items):
        listed = _meant(join.block.texts("fields"), join, every, set())
        found = found & listed if join is explore.base else found - (own[join] - listed)
    return found


def _primary_key(join: Join) -> Iterator[str]:
    found = (x for x in join.view.fields.values() if x.block.text("primary_key") == "yes")
    return (f"{join.alias}.{x.name}" for x in found)


def _influences(join: Join, context: Context, expressions: Expressions) -> Iterator[Influence]:
    block, explore = join.block, join.explore
    site = Site(join.view, f"{block.kind} {block.name}", explore)
    base = Site(explore.base.view, site.label, explore)

    def influence(uses: Uses, type_: FlowType, written: str, place: Text | Block) -> Influence:
        return Influence(retyped(uses, type_), written, context.line(place))

    def keys(place: Text) -> Uses:
        return tuple(y for x in _primary_key(join) for y in expressions.field(x, place, site))

    for key, type_ in _CONDITIONS.items():
        if sql := block.value(key):
            more = keys(sql) if key == "sql_foreign_key" else ()
            yield influence(expressions.uses(sql, site) + more, type_, sql.text, sql)
    if sql := block.value("sql"):
        versions = context.versions(sql, join.view, site.label)
        uses = tuple(y for x in versions for y in expressions.of_join(x, sql, site))
        yield influence(uses, FlowType.JOIN, sql.text, sql)
    if name := block.value("foreign_key"):
        uses = expressions.field(name.text, name, base) + keys(name)
        yield influence(uses, FlowType.JOIN, f"foreign_key: {name.text}", name)
    for group in block.blocks("always_filter", "conditionally_filter", "access_filter"):
        for name in filter(None, (x.value("field") for x in (group, *group.blocks("filters")))):
            uses = expressions.field(name.text, name, base)
            yield influence(uses, FlowType.FILTER, f"{group.kind}: {name.text}", name)


def explore_source(explore: Explore, names: Names, named: Iterable[str]) -> DataSource:
    """`named` has each `alias.field` in the project's files, for views that are not known whole."""
    context, block = Context(explore, names), explore.block
    context.check_whole(block)
    expressions, offered = Expressions(context), _offered(explore)
    fields, influences = list[Field](), list[Influence]()
    for join in explore.joins.values():
        view, prefix, line = join.view, f"{join.alias}.", context.line(join.block)
        own = {
            x.name: x.block
            for key, x in view.fields.items()
            if x.is_column and prefix + key in offered
        }
        if not context.check_whole(view.block, join.block):
            others = (x.removeprefix(prefix) for x in sorted(named) if x.startswith(prefix))
            own |= {x: Block("", x, "", 1) for x in others if x.lower() not in view.fields}
        fields += (
            Field(
                prefix + name,
                (Use(name, (names.relation(view),)),),
                type=x.text("type") or None,
                description=x.text("description") or None,
                line=line,
            )
            for name, x in own.items()
        )
        influences += _influences(join, context, expressions)
    return DataSource(
        names.name(explore),
        block.file,
        tuple(fields),
        tuple(map(names.relation, explore.needs())),
        tuple(influences),
        description=block.text("description") or None,
        gaps=tuple(context.gaps),
        line=block.line,
    )
