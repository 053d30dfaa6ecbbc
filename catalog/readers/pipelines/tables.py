"""Tasks with one input, whose effect on columns their definition spells out."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from catalog.facts import FlowType
from catalog.readers.pipelines import spec
from catalog.readers.pipelines.expressions import Use, made_of, uses
from catalog.readers.pipelines.frames import Frame, Work
from catalog.readers.pipelines.spec import listed

FUNCTION = re.compile(
    r"sum|avg|average|mean|median|mode|min|max|count|size|count_distinct|nunique|first|last"
    r"|std|stddev|var|variance|prod|any|all|list",
    re.IGNORECASE,
)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def impute(work: Work, task: spec.Impute) -> Frame:
    (frame,), made = work.inputs, {}
    given = task.columns
    methods = (
        given if isinstance(given, dict) else dict.fromkeys(given, task.method or task.strategy)
    )
    for name, method in methods.items():
        line = work.entry.line_of(name, "columns")
        source = work.column(frame, name, line)
        column = work.name(source)
        text = f"impute({column})" if method is None else f"impute({column}, {_text(method)})"
        made[column.lower()] = work.step(column, [source], FlowType.TRANSFORMATION, text, line)
    return work.passed(frame, made)


def expression(work: Work, task: spec.Expression) -> Frame:
    (frame,) = work.inputs
    made: dict[str, int] = {}
    for name, value in task.columns.items():
        text, line = _text(value), work.entry.line("columns", name)
        # As in a SELECT, a name means the input's column before one that was just made.
        seen = replace(frame, columns=made | frame.columns)
        parts = [
            (work.column(seen, use.column, line, use.within), use.type)
            for use in uses(work, text, line, seen)
        ]
        made[name.lower()] = made_of(work, name, parts, text, line)
    return work.passed(frame, made)


def filter_rows(work: Work, task: spec.FilterRows) -> Frame:
    (frame,), line = work.inputs, work.entry.line("condition")
    for use in uses(work, task.condition, line, frame):
        step = work.column(frame, use.column, line, use.within)
        work.influence(step, FlowType.FILTER, task.condition, line)
    return work.passed(frame, expression=task.condition)


def filter_columns(work: Work, task: spec.FilterColumns) -> Frame:
    (frame,), entry = work.inputs, work.entry

    def found(name: str, *keys: str) -> int:
        return work.column(frame, name, entry.line_of(name, *keys))

    keeps = task.keep is not None or task.columns is not None
    if not (keeps or task.drop or task.rename):
        work.refuse("It needs `keep`, `drop` or `rename`.")
    renames = {found(old, "rename"): new for old, new in task.rename.items()}
    by_new_name = {new.lower(): step for step, new in renames.items()}
    kept = [
        by_new_name[name.lower()]
        if name.lower() in by_new_name and name.lower() not in frame.columns
        else found(name, "keep", "columns")
        for name in (*listed(task.keep), *listed(task.columns))
    ]
    dropped = {found(name, "drop") for name in listed(task.drop)}
    columns = {}
    for step in dict.fromkeys([*(kept if keeps else frame.columns.values()), *renames]):
        if step not in dropped:
            name = renames.get(step) or work.name(step)
            if name.lower() in columns:
                work.refuse(f"It gives two columns called `{name}`.", entry.line("rename"))
            text = f"{work.name(step)} AS {name}" if step in renames else None
            columns[name.lower()] = work.step(name, [step], expression=text)
    if keeps:
        return Frame(columns)
    return replace(frame.closed_to([*listed(task.drop), *task.rename]), columns=columns)


def _measures(work: Work, task: spec.Aggregate) -> Iterator[tuple[str, str, list[Use], int]]:
    """Each with its name, its expression, what that uses, and its line."""
    (frame,) = work.inputs
    for key, measures in (("columns", task.columns), ("aggregations", task.aggregations)):
        for name, given in measures.items():
            line = work.entry.line(key, name)
            if isinstance(given, spec.Measure):
                calls = [(name, given.function, given.column)]
            elif isinstance(given, list):
                calls = [(f"{name}_{function}", function, name) for function in given]
            elif FUNCTION.fullmatch(given):
                calls = [(name, given, name)]
            else:
                calls = []
                yield name, given, uses(work, given, line, frame), line
            for result, function, column in calls:
                used = [] if column == "*" else [Use(column, None, FlowType.AGGREGATION)]
                yield result, f"{function}({column})", used, line


def aggregate(work: Work, task: spec.Aggregate) -> Frame:
    (frame,), columns, groups = work.inputs, {}, set()
    if not (task.group_by or task.columns or task.aggregations):
        work.refuse("It needs `group_by` or `aggregations`.")
    for name in listed(task.group_by):
        line = work.entry.line_of(name, "group_by")
        groups.add(step := work.column(frame, name, line))
        work.influence(step, FlowType.GROUP_BY, name, line)
        columns[work.name(step).lower()] = work.step(work.name(step), [step], line=line)
    for name, text, used, line in _measures(work, task):
        parts = []
        for use in used:
            step = work.column(frame, use.column, line, use.within)
            # The SQL reader cannot know every function that aggregates.
            is_folded = step not in groups and use.type is FlowType.TRANSFORMATION
            parts.append((step, FlowType.AGGREGATION if is_folded else use.type))
        columns[name.lower()] = (
            made_of(work, name, parts, text, line)
            if parts
            else work.step(name, (), FlowType.AGGREGATION, text, line)
        )
    return Frame(columns)


def model(work: Work, task: spec.Model) -> Frame:
    (frame,), entry = work.inputs, work.entry
    features, outputs = list(dict.fromkeys(listed(task.features))), listed(task.outputs)
    if not (features and outputs):
        work.refuse("A model needs at least one feature and one output.")
    steps = [work.column(frame, name, entry.line_of(name, "features")) for name in features]
    text = f"model({', '.join(features)})"
    made = {
        x.lower(): work.step(x, steps, FlowType.TRANSFORMATION, text, entry.line_of(x, "outputs"))
        for x in outputs
    }
    return work.passed(frame, made)
