"""What feeds an output, from the `columnLineage` and `lineage` facets."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from catalog.facts import (
    ROW_INFLUENCES,
    BadInputError,
    DatasetName,
    Feed,
    Flow,
    FlowType,
    Gap,
    Output,
    ProcessName,
)
from catalog.readers.openlineage import spec
from catalog.readers.openlineage.datasets import identifier

FLOW_TYPES = {member.value: member for member in FlowType}
# Producers give these as the description of a plain copy; they are not expressions.
NOT_EXPRESSIONS = {"", "identical", "identity"}
#: Target, source, type, expression and masking. They sort as `Flow.order` does, and far faster.
PlainFlow = tuple[str, str, FlowType, str, bool]


class FeedBuilder:
    def __init__(self) -> None:
        self._flows: dict[DatasetName, set[PlainFlow]] = defaultdict(set)
        self.has_columns = False

    def add_source(self, source: DatasetName) -> None:
        self._flows.setdefault(source, set())

    def add_field(
        self,
        source: DatasetName,
        column: str,
        target: str | None,
        transformations: tuple[spec.Transformation, ...],
    ) -> None:
        self.has_columns = True
        flows = self._flows[source]
        for kind, is_influence, expression, masking in meanings(transformations, target is None):
            flows.add(("" if is_influence else target or "", column, kind, expression, masking))

    def feeds(self) -> tuple[Feed[DatasetName], ...]:
        return tuple(Feed(source, _in_order(self._flows[source])) for source in sorted(self._flows))


def _in_order(flows: set[PlainFlow]) -> tuple[Flow, ...]:
    return tuple(
        [
            Flow(
                column, None if kind in ROW_INFLUENCES else target, kind, text or None, None, masks
            )
            for target, column, kind, text, masks in sorted(flows)
        ]
    )


@lru_cache(maxsize=256)
def meanings(
    transformations: tuple[spec.Transformation, ...], of_rows: bool
) -> list[tuple[FlowType, bool, str, bool]]:
    """Each transformation's type, whether it is a row influence, expression and masking."""
    found = []
    for how in transformations:
        kind, description = _flow_type(how, of_rows), how.description or ""
        expression = "" if description.lower() in NOT_EXPRESSIONS else description
        found.append((kind, kind in ROW_INFLUENCES, expression, bool(how.masking)))
    return found


def _flow_type(how: spec.Transformation, of_rows: bool) -> FlowType:
    kind = FLOW_TYPES.get((how.subtype or "").upper())
    if of_rows:
        return kind if kind in ROW_INFLUENCES and kind else FlowType.FILTER
    if kind:
        return kind
    is_indirect = (how.type or "").upper() == "INDIRECT"
    return FlowType.CONDITIONAL if is_indirect else FlowType.TRANSFORMATION


UNSTATED = (spec.Transformation(),)


def _older_form(field: spec.OutputField) -> tuple[spec.Transformation]:
    """Before `transformations`, the output column itself said how it was made."""
    kind = (field.transformation_type or "").upper()
    how = spec.Transformation(
        subtype=kind, description=field.transformation_description, masking=kind == "MASKED"
    )
    return (how,)


def is_untyped(facet: spec.ColumnLineageFacet) -> bool:
    return not facet.dataset and not any(
        field.transformation_type or any(read.transformations for read in field.input_fields or ())
        for field in (facet.fields or {}).values()
    )


def from_column_lineage(target: DatasetName, facet: spec.ColumnLineageFacet) -> Output[DatasetName]:
    builder = FeedBuilder()
    for column, field in (facet.fields or {}).items():
        for read in field.input_fields or ():
            source = identifier(read.namespace, read.name)
            builder.add_field(
                source, read.field, column, read.transformations or _older_form(field)
            )
    for read in facet.dataset or ():
        source = identifier(read.namespace, read.name)
        builder.add_field(source, read.field, None, read.transformations or UNSTATED)
    return Output(target, feeds=builder.feeds(), has_columns=builder.has_columns)


class LineageFacet:
    """The entries of a `lineage` facet. A job between two datasets is replaced by its inputs."""

    def __init__(self, entries: list[spec.LineageEntry], own_job: ProcessName | None) -> None:
        self._own_job = own_job
        self._job_inputs: dict[ProcessName | None, list[spec.LineageSource]] = {}
        self._targets: dict[DatasetName, list[spec.LineageEntry]] = {}
        for entry in entries:
            if _is_job(entry):
                self._job_inputs.setdefault(self._job(entry), []).extend(entry.inputs or ())
            else:
                self._targets.setdefault(_dataset(entry), []).append(entry)

    def reads(self) -> list[DatasetName]:
        """The inputs that the facet gives for the event's own job."""
        sources = self._job_inputs.get(self._own_job, [])
        return [_dataset(source) for source in sources if not _is_job(source)]

    def outputs(self) -> Iterator[Output[DatasetName]]:
        for target, entries in self._targets.items():
            builder, gaps, exact = FeedBuilder(), dict[Gap, None](), True
            for column, source in self._sources(entries):
                if not _is_job(source):
                    if source.field:
                        how = source.transformations or UNSTATED
                        builder.add_field(_dataset(source), source.field, column, how)
                    else:
                        builder.add_source(_dataset(source))
                elif (job := self._job(source)) == self._own_job or job is None:
                    # The job's own inputs are then those of its run.
                    exact = False
                else:
                    message = f"Fed by the job {job.name}, whose inputs the event does not name."
                    gaps[Gap("unresolved_job", message)] = None
            yield Output(
                target,
                feeds=builder.feeds(),
                exact=exact,
                has_columns=builder.has_columns,
                gaps=tuple(gaps),
            )

    def _sources(
        self, entries: list[spec.LineageEntry]
    ) -> Iterator[tuple[str | None, spec.LineageSource]]:
        for entry in entries:
            yield from ((None, source) for source in self._through_jobs(entry.inputs))
            for column, field in (entry.fields or {}).items():
                yield from ((column, source) for source in self._through_jobs(field.inputs))

    def _through_jobs(self, inputs: list[spec.LineageSource] | None) -> list[spec.LineageSource]:
        found, waiting, seen = [], list(inputs or ()), set()
        while waiting:
            source = waiting.pop()
            job = self._job(source)
            if not _is_job(source) or job not in self._job_inputs:
                found.append(source)
            elif job not in seen:
                seen.add(job)
                waiting.extend(self._job_inputs[job])
        return found

    def _job(self, part: spec.LineageEntry | spec.LineageSource) -> ProcessName | None:
        named = part.namespace and part.name
        return ProcessName(str(part.namespace), str(part.name)) if named else self._own_job


def _is_job(part: spec.LineageEntry | spec.LineageSource) -> bool:
    return part.type.upper() == "JOB"


def _dataset(part: spec.LineageEntry | spec.LineageSource) -> DatasetName:
    if not part.namespace or not part.name:
        raise BadInputError("A dataset in `facets.lineage` lacks its `namespace` or `name`.")
    return identifier(part.namespace, part.name)
