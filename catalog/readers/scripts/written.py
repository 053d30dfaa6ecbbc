"""The inputs and column flows that a script gives one dataset."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from catalog.facts import DatasetName, Feed, Flow, Gap, Output, WriteMode
from catalog.readers.flow_types import chained
from catalog.readers.masks import mask_of, stored_mask
from catalog.readers.struct_fields import WHOLE, downstream_part, is_copy, written_fields


def _joined(first: Flow, second: Flow) -> Flow:
    """Chains two flows, with the expression and line of the one that gives the type."""
    giver = second if chained(first.type, second.type) is second.type else first
    mask = stored_mask(giver.type, max(mask_of(first), mask_of(second)))
    return replace(
        giver,
        mask=mask if second.target_column else None,
        source_column=first.source_column,
        target_column=second.target_column,
        source_fields=first.source_fields or (second.source_fields if is_copy(first) else ()),
        target_fields=second.target_fields or (first.target_fields if is_copy(second) else ()),
    )


@dataclass
class Written:
    mode: WriteMode = WriteMode.APPEND
    is_view: bool = False
    feeds: dict[DatasetName, dict[Flow, None]] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def output(self, name: DatasetName, more_gaps: Iterable[Gap] = ()) -> Output[DatasetName]:
        return Output(
            name,
            self.mode,
            tuple(Feed(source, tuple(self.feeds[source])) for source in sorted(self.feeds)),
            exact=True,
            has_columns=True,
            gaps=tuple(dict.fromkeys([*self.gaps, *more_gaps])),
            sql=";\n\n".join(self.texts),
        )

    def see_through(self, name: DatasetName, content: "Written") -> None:
        """Replaces the input `name` with the sources of its content."""
        if name not in self.feeds:
            return
        onward: dict[str, list[Flow]] = {}
        for flow in self.feeds.pop(name):
            onward.setdefault(flow.source_column.lower(), []).append(flow)
        fields = written_fields(x for flows in content.feeds.values() for x in flows)
        for source, flows in content.feeds.items():
            into = self.feeds.setdefault(source, {})
            for flow in flows:
                if flow.target_column is None:
                    into[flow] = None
                else:
                    key = flow.target_column.lower()
                    part = downstream_part(flow, WHOLE, fields.get(key, WHOLE)) or WHOLE
                    for later in onward.get(key, ()):
                        if downstream_part(later, part, WHOLE) is not None:
                            into[_joined(flow, later)] = None
        self.gaps = [*content.gaps, *self.gaps]
        self.texts = list(dict.fromkeys([*content.texts, *self.texts]))

    def rename_sources(self, moves: Mapping[DatasetName, DatasetName]) -> None:
        before, self.feeds = self.feeds, {}
        for source, flows in before.items():
            self.feeds.setdefault(moves.get(source, source), {}).update(flows)

    def rename_columns(self, names: Mapping[str, str | None]) -> None:
        """`names` maps old names, in lower case, to new ones. None drops a column."""
        for source, flows in self.feeds.items():
            kept = self.feeds[source] = dict[Flow, None]()
            for flow in flows:
                if flow.target_column is None:
                    kept[flow] = None
                elif column := names.get(flow.target_column.lower(), flow.target_column):
                    kept[replace(flow, target_column=column)] = None
