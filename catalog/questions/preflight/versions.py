"""Whether two versions of a dataset's definition compute the same."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from catalog.facts import Flow, FlowType
from catalog.questions.preflight.outline import Outline
from catalog.questions.preflight.proposal import Source
from catalog.readers.scripts.observations import QUOTED

TOKEN = re.compile(rf"({QUOTED})|[\w\"`]+\.(?=[^\W\d]|[\"`])|(\w+|[^\s\"`])")
INDIRECT = (FlowType.CONDITIONAL, FlowType.WINDOW)


class Side:
    """One version of how a dataset is made, with upstream names as the proposal has them."""

    def __init__(
        self,
        feeds: Mapping[int, Iterable[Flow]],
        found: Outline | None,
        renamed: Mapping[Source, str],
        names: Mapping[str, str],
    ) -> None:
        self.inputs, self.outline = set(feeds), found
        self._renamed = names
        self.flows: dict[str | None, list[tuple[Source, Flow]]] = defaultdict(list)
        for dataset, flows in feeds.items():
            for flow in flows:
                name = flow.source_column.lower()
                source = dataset, renamed.get((dataset, name), name)
                self.flows[flow.target_column and flow.target_column.lower()].append((source, flow))

    def sources(self, column: str, *, direct: bool = False) -> set[Source]:
        flows = self.flows.get(column, ())
        return {source for source, flow in flows if not (direct and flow.type in INDIRECT)}

    def row_influences(self) -> set[Source]:
        flows = self.flows.get(None, ())
        return {source for source, flow in flows if flow.type is not FlowType.SORT}

    def expressions(self, column: str | None) -> set[tuple[str, ...]]:
        flows = (flow for _, flow in self.flows.get(column, ()) if flow.type is not FlowType.SORT)
        return {self._plain(x.expression) for x in flows if x.expression}

    def _plain(self, expression: str) -> tuple[str, ...]:
        tokens = (text or word.lower() for text, word in TOKEN.findall(expression))
        return tuple(self._renamed.get(token, token) for token in tokens if token)


class Versions:
    def __init__(self, old: Side, new: Side, *, is_exact: bool) -> None:
        """Unless it `is_exact`, the old side is a producer's report, which may be incomplete."""
        self.old, self.new, self._is_exact = old, new, is_exact
        self.is_outlined = bool(old.outline and new.outline)

    def differ(self, was: str, now: str) -> bool:
        old, new = self.old, self.new
        sources = old.sources(was, direct=True)
        if not sources <= new.sources(now):
            return True
        if old.outline and new.outline:
            had, has = old.outline.columns.get(was), new.outline.columns.get(now)
            if had and has:
                return had != has
            if not (old.outline.has_star or new.outline.has_star):
                return had != has
            # A `*` over unknown columns gives the other side: a plain copy.
            flows = [
                x for side, name in ((old, was), (new, now)) for _, x in side.flows.get(name, ())
            ]
            return bool(had or has) and (
                not flows or any(x.type is not FlowType.IDENTITY for x in flows)
            )
        if self._is_exact:
            same_sources = old.sources(was) == new.sources(now)
            return not same_sources or old.expressions(was) != new.expressions(now)
        kinds = [
            {x.type is FlowType.IDENTITY for _, x in side.flows.get(name, ())}
            for side, name in ((old, was), (new, now))
        ]
        return bool(sources) and (sources != new.sources(now, direct=True) or kinds[0] != kinds[1])

    def is_renamed(self, was: str, now: str) -> bool:
        return bool(self.is_outlined or self.old.sources(was)) and not self.differ(was, now)

    def rows_differ(self) -> bool:
        old, new = self.old, self.new
        if old.inputs != new.inputs:
            return True
        if self._is_exact and not old.row_influences() <= new.row_influences():
            return True
        if old.outline and new.outline:
            return old.outline.rows != new.outline.rows
        return self._is_exact and old.expressions(None) != new.expressions(None)
