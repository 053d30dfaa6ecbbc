"""A project's dashboards, and the explore that each tile means."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import Dashboard, Influence, Table
from catalog.readers.lookml.dashboard_files import PLACE, Entry, Written, text_of, whole
from catalog.readers.lookml.expressions import retyped
from catalog.readers.lookml.models import Model
from catalog.readers.lookml.naming import DASHBOARDS, EXPLORES, OUTSIDE, Names, outside
from catalog.readers.lookml.projects import Project
from catalog.readers.lookml.tiles import Target, chart_of, explore_uses

#: Looker's own model of its usage, which no project defines.
SYSTEM_ACTIVITY = "system__activity"


class Resolved(NamedTuple):
    project: Project
    models: list[Model]
    names: Names
    dashboards: list[Written]


class _Explores:
    def __init__(self, written: Written, own: Resolved, every: Sequence[Resolved]) -> None:
        self._written, self._own, self._every = written, own, every
        self.gaps: list[Gap] = []

    def targets(self, entry: Entry) -> list[Target]:
        name, given = text_of(entry, "explore"), text_of(entry, "model")
        if given == SYSTEM_ACTIVITY:
            return [(Table(OUTSIDE, (given, EXPLORES, name)), None)]
        models = [(x, each.names) for each in (self._own, *self._every) for x in each.models]
        named = [x for x in models if given and x[0].name == given][:1]
        own = [(x, self._own.names) for x in self._own.models]
        chosen = named or [x for x in own if self._written.file in x[0].paths] or own
        having = [x for x in chosen if ("explore", name) in x[0].included]
        explores = ((x.explore(name), names) for x, names in having or chosen)
        found = {names.relation(x): x for x, names in explores if x}
        if not found:
            self._gap("missing_file", f"The explore {name} is not defined in the folder.")
            return [(outside(named[0][0] if named else None, EXPLORES, name), None)]
        if len(found) > 1:
            self._gap("assumption", f"Several models have an explore {name}, and each is taken.")
        elif given and not named and "@{" not in given and (taken := (having or chosen)[0][0].name):
            self._gap("assumption", f"The model {given} is taken to be {taken}, which has {name}.")
        return list(found.items())

    def _gap(self, kind: str, message: str) -> None:
        self.gaps.append(Gap(kind, message, self._written.line))


def titles(dashboards: Sequence[Written]) -> Iterator[tuple[Written, str]]:
    """Those of one title also have their names, or else their files."""
    own = [x for x in dashboards if text_of(x.entry, "extension") != "required"]
    wanted = [text_of(x.entry, "title") or x.name for x in own]
    counts = Counter(x.lower() for x in wanted)
    names = Counter(x.name.lower() for x in own)
    for written, title in zip(own, wanted, strict=True):
        apart = written.name if names[written.name.lower()] == 1 else written.file
        yield written, title if counts[title.lower()] == 1 else f"{title} ({apart})"


def dashboard_of(
    written: Written, title: str, own: Resolved, every: Sequence[Resolved]
) -> Dashboard:
    others: Mapping[str, Written] = {y.name: y for x in (*every, own) for y in x.dashboards}
    entry, missing = whole(written, others)
    explores = _Explores(written, own, every)
    gaps = explores.gaps
    for name in missing:
        message = f"It extends the dashboard {name}, which was not read."
        gaps.append(Gap("missing_file", message, written.line))

    def line(each: Entry) -> int:
        return int(each[PLACE][1]) if each[PLACE][0] == written.file else written.line

    charts = [chart_of(x, line(x), explores.targets, gaps) for x in entry["elements"]]
    filters = []
    for each in entry["filters"]:
        if text_of(each, "explore") and (name := text_of(each, "field")):
            uses = retyped(explore_uses(name, explores.targets(each)), FlowType.FILTER)
            filters.append(Influence(uses, name, line(each)))
    return Dashboard(
        (own.project.name, DASHBOARDS, title),
        written.file,
        tuple(filter(None, charts)),
        tuple(filters),
        text_of(entry, "description") or None,
        tuple(gaps),
        written.line,
    )
