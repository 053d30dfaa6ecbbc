"""Tasks that put several inputs together."""

import re
from collections.abc import Iterator, Sequence

from catalog.facts import FlowType
from catalog.readers.pipelines import spec
from catalog.readers.pipelines.expressions import SIDES, uses
from catalog.readers.pipelines.frames import Frame, Opening, Work
from catalog.readers.pipelines.spec import listed

COMPARISON = re.compile(r"[=<>(]|\s(?:like|between)\s", re.IGNORECASE)
TWO_NAMES = re.compile(r"\s*(\w+)\s*==?\s*(\w+)\s*")
#: The steps that a column of the result is a copy of, by its name.
Sources = dict[str, list[int]]


def side_by_side(frames: Sequence[Frame]) -> Frame:
    """All their columns. Of two with one name, the first stands."""
    columns: dict[str, int] = {}
    for frame in frames:
        columns |= {key: step for key, step in frame.columns.items() if key not in columns}
    return Frame(
        columns,
        _fewest([opening for frame in frames for opening in frame.openings]),
        {key: name for frame in frames for key, name in frame.suffixed.items()},
        any(frame.is_broken for frame in frames),
    )


def _fewest(openings: Sequence[Opening]) -> tuple[Opening, ...]:
    without: dict[frozenset[str], frozenset[str]] = {}
    for origins, names in openings:
        without[origins] = without.get(origins, names) & names
    return tuple(Opening(*pair) for pair in without.items())


def _criteria(work: Work, task: spec.Join) -> Iterator[str | tuple[str, str]]:
    """Conditions, and pairs of a left and a right column."""
    left, right = listed(task.left_on), listed(task.right_on)
    if len(left) != len(right):
        work.refuse("`left_on` and `right_on` must list as many columns.")
    yield from zip(left, right, strict=False)
    given = task.on if isinstance(task.on, list) else [task.on]
    for item in filter(None, (*given, task.condition)):
        if isinstance(item, dict):
            is_sided = set(item) == set(SIDES)
            yield from [(item["left"], item["right"])] if is_sided else item.items()
        elif (same := TWO_NAMES.fullmatch(item)) and same[1] == same[2]:
            yield same[1], same[2]
        elif item is task.condition or COMPARISON.search(item):
            yield item
        else:
            yield item, item


def _match(work: Work, task: spec.Join) -> set[str]:
    """Notes what decides which rows meet. Returns the keys that all inputs call alike."""
    entry, (first, *others), shared = work.entry, work.inputs, set()
    line = entry.line(next((x for x in ("on", "left_on", "condition") if getattr(task, x)), "id"))
    criteria = list(_criteria(work, task))
    if not criteria and task.how != "cross":
        work.refuse("A join needs `on`, unless it has `how: cross`.")
    both = side_by_side(work.inputs)
    sides = dict(zip(SIDES, work.inputs, strict=False))
    sides |= zip(entry.inputs, work.inputs, strict=True)
    for criterion in criteria:
        if isinstance(criterion, str):
            text = criterion
            steps = [
                work.column(sides.get(use.within or "", both), use.column, line, use.within)
                for use in uses(work, criterion, line, both)
            ]
        else:
            left, right = criterion
            text = left if left == right else f"{left} = {right}"
            steps = [work.column(first, left, line), *(work.column(x, right, line) for x in others)]
        names = {work.name(step).lower() for step in steps}
        if len(names) == 1 and len(steps) > 1 and not re.search("[<>!]", text):
            shared |= names
        for step in steps:
            work.influence(step, FlowType.JOIN, text, line)
    return shared


def join(work: Work, task: spec.Join) -> Frame:
    shared, frames = _match(work, task), work.inputs
    if task.how in ("semi", "anti"):
        return work.passed(frames[0])
    both, columns = side_by_side(frames), dict[str, int]()
    for place, (id, frame) in enumerate(zip(work.entry.inputs, frames, strict=True)):
        for key, step in frame.columns.items():
            name, sources = work.name(step), [x.columns[key] for x in frames if key in x.columns]
            if key in shared:
                if key in columns:
                    continue
                by_kind = {"right": sources[-1:], "full": sources, "outer": sources}
                sources = by_kind.get(task.how, sources[:1])
            else:
                if len(sources) > 1:
                    name += task.suffixes[min(place, 1)]
                if name.lower() in columns:
                    name = f"{work.name(step)}_{id}"
                if name.lower() != key:
                    both.suffixed[id, key] = name.lower()
                sources = [step]
            columns[name.lower()] = work.step(name, dict.fromkeys(sources))
    return Frame(columns, both.openings, both.suffixed, both.is_broken)


def _by_position(work: Work) -> Sources:
    rows = [list(frame.columns.values()) for frame in work.inputs]
    if len(set(map(len, rows))) > 1 and not any(frame.is_broken for frame in work.inputs):
        counts = " and ".join(str(len(row)) for row in rows)
        work.refuse(f"Its inputs have {counts} columns, so they cannot be matched by position.")
    return {work.name(steps[0]): list(steps) for steps in zip(*rows, strict=False)}


def _by_name(work: Work, both: Frame) -> Sources:
    found: Sources = {}
    for key, step in both.columns.items():
        name = work.name(step)
        found[name] = [
            work.column(frame, name, work.entry.node.line)
            for frame in work.inputs
            if key in frame.columns
            or (work.tracing.is_open(frame) and any(key not in x.without for x in frame.openings))
        ]
    return found


def union(work: Work, task: spec.UnionTask) -> Frame:
    both = side_by_side(work.inputs)
    if task.by == "position" and work.tracing.is_open(both):
        reason = "Columns are matched by position, and those of an input are not all known."
        work.gap("unknown_columns", reason)
        names = [*map(work.name, work.inputs[0].columns.values()), *work.assumed()]
        return Frame({x.lower(): work.step(x, stop=reason) for x in names}, (work.opening(),))
    sources = _by_position(work) if task.by == "position" else _by_name(work, both)
    columns = {x.lower(): work.step(x, dict.fromkeys(steps)) for x, steps in sources.items()}
    openings = both.openings
    if openings and all(len(frame.openings) <= 1 for frame in work.inputs):
        # An unlisted column comes from all of them, not from one or the other.
        origins = frozenset[str]().union(*(x.origins for x in openings))
        openings = (Opening(origins, frozenset.intersection(*(x.without for x in openings))),)
    return Frame(columns, openings, is_broken=both.is_broken)
