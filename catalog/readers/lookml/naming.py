"""Which views and explores of a project's models are datasets, and under which names.

Models that agree on one share its dataset. If they differ, each has `name (model)`.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from catalog.readers.bi.model import Name, Relation, Sibling, Table, Tool
from catalog.readers.lookml.models import Explore, Model, View, is_abstract
from catalog.readers.repo.model import BiConnection

Thing = View | Explore
VIEWS, DERIVED_TABLES, EXPLORES, DASHBOARDS = "Views", "Derived tables", "Explores", "Dashboards"
OUTSIDE = BiConnection("other LookML projects", platform=Tool.LOOKER.value)


def outside(model: Model | None, sort: str, name: str) -> Table:
    """What the folder lacks, with its project if only one can have it."""
    projects = (model.lacks or [model.project.name]) if model and model.name else []
    return Table(OUTSIDE, (*(() if projects[1:] else projects), sort, name))


def _origin(thing: Thing) -> Hashable:
    return thing.block.kind, thing.name, thing.block.file


def _content(thing: Thing) -> Hashable:
    join = thing.nested_by if isinstance(thing, View) else None
    own = tuple(thing.block.walk()), tuple(thing.block.items)
    return _origin(thing), thing.model.connection, own, join and join.block.text("sql")


class Names:
    def __init__(self, project: str, models: list[Model]) -> None:
        self._project = project
        #: Those that are recorded, each with what it reads.
        self._needs: dict[Thing, list[Thing]] = {}
        self._first: dict[Hashable, Thing] = {}
        self._names: dict[Thing, str] = {}
        #: The datasets to make, in the order in which they were asked for.
        self.wanted: list[tuple[str, Thing]] = []
        self._asked = set[Name]()
        self._add([x for model in models if model.name for x in model.explores], is_used=True)
        self._add([x for model in models for x in model.explores], is_used=False)
        parents = {y for x in models for z in x.included.values() for y in z.texts("extends")}
        views = (x.view(name) for x in models for kind, name in x.included if kind == "view")
        self._add([x for x in views if _stands_alone(x, parents)], is_used=False)
        self._name()
        for thing in self._needs:
            self.relation(thing)

    def _add(self, things: Iterable[Thing], *, is_used: bool) -> None:
        """What no explore uses is recorded once, as the first model that includes it has it."""
        waiting = list(things)
        for thing in waiting:
            is_known = thing in self._needs or (not is_used and _origin(thing) in self._first)
            if thing.block.file and not is_known:
                self._first.setdefault(_origin(thing), thing)
                self._needs[thing] = list(thing.needs())
                waiting += self._needs[thing]

    def _classes(self) -> dict[Thing, int]:
        """Two are of one class if they say the same, and all that they read is of one class."""
        keys: dict[Thing, Hashable] = {x: _content(x) for x in self._needs}
        count = 0
        while True:
            numbers = {key: number for number, key in enumerate(dict.fromkeys(keys.values()))}
            classes = {thing: numbers[key] for thing, key in keys.items()}
            if len(numbers) == count:
                return classes
            count = len(numbers)
            keys = {
                thing: (classes[thing], frozenset(classes.get(self._kept(x)) for x in needs))
                for thing, needs in self._needs.items()
            }

    def _name(self) -> None:
        classes: dict[int, list[Thing]] = defaultdict(list)
        for thing, number in self._classes().items():
            classes[number].append(thing)
        counts = Counter((x.block.kind, x.name.lower()) for x, *_ in classes.values())
        taken = set[tuple[str, str]]()
        for same in classes.values():
            first = same[0]
            kind, name = first.block.kind, first.name
            if counts[kind, name.lower()] > 1:
                name = f"{first.name} ({first.model.name or first.block.file})"
            if (kind, name.lower()) in taken:
                name = f"{first.name} ({first.block.file}:{first.block.line})"
            taken.add((kind, name.lower()))
            self._names |= dict.fromkeys(same, name)

    def _kept(self, thing: Thing) -> Thing:
        return thing if thing in self._needs else self._first.get(_origin(thing), thing)

    def name(self, thing: Thing, sort: str | None = None) -> Name:
        sort = sort or (VIEWS if isinstance(thing, View) else EXPLORES)
        return self._project, sort, self._names.get(self._kept(thing), thing.name)

    def relation(self, thing: Thing, sort: str | None = None) -> Relation:
        """Its dataset, which is thereby `wanted`."""
        name = self.name(thing, sort)
        if not thing.block.file:
            return outside(thing.model, *name[1:])
        if name not in self._asked:
            self._asked.add(name)
            self.wanted.append((name[1], self._kept(thing)))
        return Sibling(name)


def _stands_alone(view: View, parents: set[str]) -> bool:
    """Not if it only lends its fields to others, or each of its joins made a view of its own."""
    if is_abstract(view.block):
        return False
    return view.has_table or not (view.name in parents or view.model.is_split(view))
