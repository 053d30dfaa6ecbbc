"""What the steps come to for each dataset that is written, as facts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from catalog.facts import DatasetName, Feed, Flow, FlowType, Gap, Mask, Output
from catalog.readers.flow_types import chained
from catalog.readers.masks import mask_in, stored_mask
from catalog.readers.pipelines.frames import Tracing
from catalog.readers.pipelines.trace import Bound

#: By a reader's step and how it bears on a column: the step that gave the flow its type, and the
#: weakest mask of all the ways.
Paths = dict[tuple[int, FlowType], tuple[int, Mask]]


def _paths(tracing: Tracing) -> list[Paths]:
    found: list[Paths] = []
    size = 0
    for number, step in enumerate(tracing.steps):
        if step.task_type == "reader":
            found.append({(number, FlowType.IDENTITY): (number, Mask.NONE)})
        elif len(step.inputs) == 1 and step.type is FlowType.IDENTITY:
            found.append(found[step.inputs[0]])
        else:
            paths: Paths = {}
            types = step.input_types or (step.type,) * len(step.inputs)
            for source, own in zip(step.inputs, types, strict=True):
                here = mask_in(step.expression, tracing.steps[source].column, own)
                for (origin, type), (giver, before) in found[source].items():
                    whole, mask = chained(type, own), max(before, here)
                    known = paths.get((origin, whole), (number if whole is own else giver, mask))
                    paths[origin, whole] = known[0], min(known[1], mask)
            found.append(paths)
            size += len(paths)
            tracing.limits.check_steps(size)
    return found


def _above(tracing: Tracing, writers: Iterable[str]) -> list[str]:
    found, waiting = set(), list(writers)
    while waiting:
        if (id := waiting.pop()) not in found:
            found.add(id)
            waiting += tracing.entries[id].inputs
    return [id for id in tracing.entries if id in found]


def writers_of(tracing: Tracing, bound: Mapping[str, Bound]) -> dict[DatasetName, list[str]]:
    writers = defaultdict(list)
    for id, entry in tracing.entries.items():
        if entry.type == "writer":
            writers[bound[id].name].append(id)
    return writers


def gaps_of(tracing: Tracing, tasks: Iterable[str]) -> tuple[Gap, ...]:
    return tuple(dict.fromkeys(gap for id in tasks for gap in tracing.gaps.get(id, ())))


def outputs_of(tracing: Tracing, bound: Mapping[str, Bound]) -> tuple[Output[DatasetName], ...]:
    """None is a whole-table write, so two pipelines that write one dataset both keep theirs."""
    steps, paths, outputs = tracing.steps, _paths(tracing), []
    for dataset, writers in sorted(writers_of(tracing, bound).items()):
        tasks = _above(tracing, writers)
        flows: dict[DatasetName, set[Flow]] = {
            bound[id].name: set() for id in tasks if tracing.entries[id].type == "reader"
        }
        for last in (x for id in writers for x in tracing.frames[id].columns.values()):
            for (origin, type), (giver, mask) in paths[last].items():
                source, how = steps[origin], steps[last if type is FlowType.IDENTITY else giver]
                ends, kept = (source.column, steps[last].column), stored_mask(type, mask)
                flow = Flow(*ends, type, how.expression, how.line, mask=kept)
                flows[bound[source.task].name].add(flow)
        for step, type, text, line in (x for id in tasks for x in tracing.influences.get(id, ())):
            for source in (steps[origin] for origin, _ in paths[step]):
                flows[bound[source.task].name].add(Flow(source.column, None, type, text, line))
        feeds = tuple(Feed(x, tuple(sorted(flows[x], key=Flow.order))) for x in sorted(flows))
        gaps = gaps_of(tracing, tasks)
        outputs.append(Output(dataset, feeds=feeds, exact=True, has_columns=True, gaps=gaps))
    return tuple(outputs)
