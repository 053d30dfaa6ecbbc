"""A script's effects as observations: of a file or a logged query, or of a run's `sql` facet."""

import re
from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from catalog.facts import (
    Change,
    ChangeKind,
    DatasetName,
    Feed,
    Gap,
    Observation,
    Origin,
    Output,
    Process,
    Report,
    Run,
    Trait,
    WriteMode,
)
from catalog.readers.names import name_parts
from catalog.readers.openlineage.events import definition_of
from catalog.readers.scripts.effects import Effects
from catalog.readers.scripts.written import Written

QUOTED = r"'(?:[^']|'')*'"
#: What differs between two runs of one templated query: dates, long IDs and `hour = 3`.
RUN_LITERALS = re.compile(r"'[^']*\d{4}-?\d\d[^']*'|(?<![\w.])\d{6,}\b|(?:(?<==)|(?<== ))\d+\b")
#: A long expression may be cut inside a string.
ALL_LITERALS = re.compile(rf"{QUOTED}|'[^']*(?=…$)|(?<![\w.$])\d+(?:\.\d+)?\b")
LIST_OF_MASKS = re.compile(r"\bIN \(\?(?:, \?)+\)")


def masked(output: Output[DatasetName], literals: re.Pattern[str]) -> Output[DatasetName]:
    """Masks the literals that vary from run to run, so that a new run adds no new statement."""

    def mask(expression: str | None) -> str | None:
        return expression and LIST_OF_MASKS.sub("IN (?)", literals.sub("?", expression))

    feeds = tuple(
        Feed(
            feed.source,
            tuple(dict.fromkeys(replace(x, expression=mask(x.expression)) for x in feed.flows)),
        )
        for feed in output.feeds
    )
    return replace(output, feeds=feeds, sql=None)


def has_own_work(effects: Effects) -> bool:
    """Whether the script does more than define views."""
    others = (x for x in effects.touched if not x.defines_view)
    return bool(effects.changes) or any(x.reads or x.writes for x in others)


def of_script(
    effects: Effects,
    moment: int,
    process: Process | None,
    run: Run | None,
    sql: str,
    adjust: Callable[[Output[DatasetName]], Output[DatasetName]],
) -> Iterator[Observation]:
    """The script's observations. Each view has its own; with no `process`, only they count."""
    views = {name for name, written in effects.outputs.items() if written.is_view}

    def observation(owner: Process, names: Collection[DatasetName]) -> Observation:
        outputs = tuple(
            effects.outputs[name].output(name)
            if name in views
            else adjust(effects.outputs[name].output(name, effects.loose_gaps))
            for name in sorted(names)
            if name in effects.outputs
        )
        declared = tuple(
            Change(ChangeKind.REPLACE if replaces else ChangeKind.DECLARE, name)
            for name, replaces in effects.created.items()
            if name in names
        )
        traits = tuple(
            Trait(name, key, value)
            for name in sorted(names)
            for key, value in effects.traits.get(name, {}).items()
        )
        report = Report(Origin.SQL, (), outputs, declared, exact=True, whole_file=True)
        return Observation(moment, owner, report, traits=traits)

    for name in sorted(views):
        yield observation(definition_of(name), [name])
    if process is None:
        return
    main = observation(process, {*effects.outputs, *effects.traits, *effects.created} - views)
    selects = (x for x in effects.touched if not x.writes)
    report = replace(
        main.report,
        inputs=tuple(sorted({name for touched in selects for name in touched.reads})),
        changes=(*effects.changes, *main.report.changes),
    )
    yield replace(main, report=report, run=run, sql=sql, aliases=tuple(effects.locations.items()))
    if effects.scratch_tables:
        drops = tuple(Change(ChangeKind.DROP, name) for name in effects.scratch_tables)
        yield Observation(moment, process, Report(Origin.SQL, changes=drops))


def for_run(
    effects: Effects, listed: Collection[DatasetName], *, is_borrowed: bool
) -> Iterator[Output[DatasetName]]:
    """The lineage of a run's outputs or, if it lists none, of what its SQL writes.

    With `is_borrowed`, the SQL is one of many steps towards the listed outputs.
    """
    written = dict(effects.outputs)
    for name in written.keys() - set(listed):
        if (final := _final_name(name, listed)) and final not in written:
            written[final] = written.pop(name)
    if is_borrowed:
        names = [name for name in listed if name in written]
    else:
        if len(listed) == 1 and not written.keys() & set(listed):
            written = _into_only_output(effects, list(written.items()), *listed)
        names = list(listed or written)
    # A table that the SQL makes on the way counts too, or the chain would break there.
    for name in names:
        sources = written[name].feeds if name in written else ()
        names += (source for source in sources if source in written and source not in names)
    for name in names:
        output = written.get(name, Written()).output(name, effects.loose_gaps)
        has_columns = any(feed.flows for feed in output.feeds)
        mode = WriteMode.APPEND if name in listed else output.mode
        if output.feeds or output.gaps:
            output = replace(output, mode=mode, exact=False, has_columns=has_columns)
            yield masked(output, RUN_LITERALS)


def _final_name(name: DatasetName, listed: Collection[DatasetName]) -> DatasetName | None:
    """dbt builds a model under a working name, and renames it in another statement."""
    label = name_parts(name.name.lower())[-1]
    found = (x for x in listed if f"{name_parts(x.name.lower())[-1]}__dbt_tmp" == label)
    return next(found, None)


def _into_only_output(
    effects: Effects, written: list[tuple[DatasetName, Written]], output: DatasetName
) -> dict[DatasetName, Written]:
    """A producer may report only a SELECT, or a write under some working name."""
    if len(written) == 1:
        ((name, found),) = written
        message = f"The SQL writes {name.name}, which is taken to be the run's only output."
        found.gaps.append(Gap("assumption", message))
        return {output: found}
    return {output: effects.result} if effects.result and not written else {}
