"""The views and explores as one model sees them, with their extensions and refinements."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

from catalog.readers.lookml.blocks import Block, Text, merged
from catalog.readers.lookml.fields import ViewField, fields_of
from catalog.readers.lookml.projects import Project
from catalog.readers.repo.model import BiConnection

UNNESTS = re.compile(r"\b(?:UNNEST|FLATTEN|(?:POS)?EXPLODE\w*|OPENJSON|JSONB?_\w+)\s*\(", re.I)
_QUALIFIER = re.compile(r"\b(\w+)\.(?=\w)")
Key = tuple[str, str]


@dataclass(eq=False)
class View:
    name: str
    #: Has `missing` for what it builds on and the folder lacks, and `unread` for such files.
    block: Block
    model: "Model"
    #: Where it is joined.
    joins: list["Join"] = field(default_factory=list)
    #: The join whose own SQL brings its rows, as by UNNEST. That is empty if it has no rows.
    nested_by: "Join | None" = None

    @cached_property
    def fields(self) -> dict[str, ViewField]:
        return fields_of(self.block, self.model.words)

    @property
    def has_table(self) -> bool:
        return "sql_table_name" in self.block.items or "derived_table" in self.block.items

    @property
    def is_outside(self) -> bool:
        return not self.block.file

    def meant_by(self, alias: str, *, only_joined: bool = False) -> list["View"]:
        """In its own SQL: the views that have this alias in the explores that it is part of."""
        if alias == self.block.name:
            return [self]
        found = [x.explore.joins[alias].view for x in self.joins if alias in x.explore.joins]
        if found or only_joined:
            return list(dict.fromkeys(found))
        return [self if alias in self.block.texts("extends") else self.model.view(alias)]

    def needs(self) -> Iterator["View | Explore"]:
        blocks = [self.block, *([self.nested_by.block] if self.nested_by else [])]
        texts = (x.text for y in blocks for k, x in y.walk() if k.startswith(("sql", "field")))
        for alias in dict.fromkeys(x for text in texts for x in _QUALIFIER.findall(text)):
            if self.meant_by(alias, only_joined=True) or ("view", alias) in self.model.defined:
                yield from self.meant_by(alias)
        table = self.block.block("derived_table")
        for source in table.blocks("explore_source") if table else ():
            yield from filter(None, [self.model.explore(source.name)])


@dataclass(eq=False)
class Join:
    """Also an explore's own view, whose block is the explore's."""

    alias: str
    block: Block
    view: View
    explore: "Explore"


@dataclass(eq=False)
class Explore:
    name: str
    block: Block
    model: "Model"
    #: By alias. The first is its own view.
    joins: dict[str, Join] = field(default_factory=dict)

    @property
    def base(self) -> Join:
        return next(iter(self.joins.values()))

    def takes_input(self, name: str) -> bool:
        """Whether `alias.field` is a parameter or a templated filter, and so no column."""
        alias, _, own = name.partition(".")
        found = self.joins[alias].view.fields.get(own.lower()) if alias in self.joins else None
        return found is not None and not found.is_column

    def needs(self) -> Iterator[View]:
        return (x.view for x in self.joins.values())


class Model:
    """Also stands for the files that no model includes, and then has no name."""

    def __init__(
        self,
        name: str,
        project: Project,
        files: list[Block],
        connection: BiConnection,
        words: Container[str],
    ) -> None:
        self.name, self.project, self.connection, self.words = name, project, connection, words
        self.paths = {x.file for x in files}
        self.included: dict[Key, Block] = {}
        self._refinements: dict[Key, list[Block]] = defaultdict(list)
        for block in (x for file in files for x in file.blocks("view", "explore")):
            key = block.kind, block.name.removeprefix("+")
            if block.name.startswith("+"):
                self._refinements[key].append(block)
            else:
                self.included[key] = block
        includes = (y.strip() for x in files for y in x.texts("include"))
        imports = {x[2:].partition("/")[0] for x in includes if x.startswith("//")}
        #: The projects that it imports from and the folder lacks.
        self.lacks = sorted(imports - project.others.keys())
        # What it does not include is more likely to come from those than from another model.
        self.defined = ({} if self.lacks else project.definitions) | self.included
        for key, refinements in self._refinements.items():
            if key not in self.defined:
                first = refinements[0]
                lacking: list[Text | Block] = [Text(key[1], first.file, first.line)]
                self.included[key] = Block(*key, first.file, first.line, {"missing": lacking})
        self.defined |= self.included
        self._merged: dict[Key, Block] = {}
        self._views: dict[str, View] = {}
        self._explores: dict[str, Explore] = {}
        self._placed: dict[tuple[str, object], View] = {}
        explores = [self._whole(x) for x in self.included if x[0] == "explore"]
        self.explores = [self._explore(x) for x in explores if not is_abstract(x)]
        self._place(self.explores)

    def _whole(self, key: Key) -> Block:
        """Its parents in their order, then itself, then its refinements."""
        if key not in self._merged:
            kind, name = key
            # Also what a circle of extensions finds.
            self._merged[key] = Block(kind, name, "", 1, {"missing": [Text(name, "", 1)]})
            if first := self.defined.get(key):
                own = reduce(merged, self._refinements.get(key, ()), first)
                parents = [
                    self._whole((kind, x)).without("extension") for x in own.texts("extends")
                ]
                whole = reduce(merged, [*parents, own])
                self._merged[key] = replace(whole, name=name, file=first.file, line=first.line)
        return self._merged[key]

    def view(self, name: str) -> View:
        if name not in self._views:
            self._views[name] = View(name, self._whole(("view", name)), self)
        return self._views[name]

    def explore(self, name: str) -> Explore | None:
        if name not in self._explores and ("explore", name) in self.defined:
            self._place([self._explore(self._whole(("explore", name)))])
        return self._explores.get(name)

    def is_split(self, view: View) -> bool:
        return any(name == view.name and x is not view for (name, _), x in self._placed.items())

    def _explore(self, block: Block) -> Explore:
        explore = self._explores[block.name] = Explore(block.name, block, self)
        alias = block.text("view_name") or block.name
        own = block.text("from") or alias
        if ("view", own) not in self.defined and own == block.name:
            named = (x for x in reversed(block.texts("extends")) if ("view", x) in self.defined)
            own = alias = next(named, own)
        explore.joins[alias] = Join(alias, block, self.view(own), explore)
        for join in block.blocks("join"):
            view = self.view(join.text("from") or join.text("view_name") or join.name)
            explore.joins.setdefault(join.name, Join(join.name, join, view, explore))
        return explore

    def _place(self, explores: list[Explore]) -> None:
        """A view whose joins give it different rows is a view of its own for each of those."""
        joins = [x for explore in explores for x in explore.joins.values()]
        rows = {x: _rows_of(x) for x in joins}
        ways: dict[View, set[object]] = defaultdict(set)
        for join in joins:
            ways[join.view].add(rows[join])
        for join in joins:
            view, key = join.view, (join.view.name, rows[join])
            if rows[join] is not None and key not in self._placed:
                if len(ways[view]) > 1 or view.joins:
                    view = View(f"{view.name} ({join.explore.name}.{join.alias})", view.block, self)
                if table := join.block.value("sql_table_name"):
                    own = replace(view.block, items={"sql_table_name": [table]})
                    view.block = merged(view.block, own)
                else:
                    view.nested_by = join
                self._placed[key] = view
            join.view = self._placed.get(key, view)
            join.view.joins.append(join)


def _rows_of(join: Join) -> object:
    """Equal for joins that give a view the same rows. None if they are the view's own."""
    if table := join.block.text("sql_table_name"):
        return table
    sql = join.block.value("sql")
    if sql is None or f"{join.view.name}.SQL_TABLE_NAME" in sql.text:
        return None
    if join.view.has_table and not UNNESTS.search(sql.text):
        return None
    joins = join.explore.joins
    read = re.findall(r"\$\{(\w+)\.(\w+)\}", sql.text)
    views = frozenset((joins[x].view.block.name if x in joins else x, name) for x, name in read)
    return views or " ".join(sql.text.split())


def is_abstract(block: Block) -> bool:
    return block.text("extension") == "required"
