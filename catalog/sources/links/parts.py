"""Divides a version of a file into reports, each small enough for one turn.

Links are added before any is ended, and a table's links change together. So after any part, a link
that both versions have is there, and none that neither has.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from catalog.facts import Change, ChangeKind, DatasetName, Origin, Output, Report, Trait
from catalog.ingest.turns import in_turns
from catalog.readers.links.contents import Key, Link, key_of, outputs_of

#: Beside a link's weight of one.
TABLE_WEIGHT = 4
Item = Change[DatasetName] | Trait | Output[DatasetName]
Part = tuple[Report[DatasetName], tuple[Trait, ...]]


def _by_dataset(items: Iterable[Trait] | Iterable[Output[DatasetName]]) -> Iterable[list[Item]]:
    grouped = defaultdict[Key, list[Item]](list)
    for item in items:
        grouped[key_of(item.dataset)].append(item)
    return grouped.values()


def _weight(items: list[Item]) -> int:
    feeds = (feed for x in items if isinstance(x, Output) for feed in x.feeds)
    return TABLE_WEIGHT + len(items) - 1 + sum(1 + len(feed.flows) for feed in feeds)


def parts_of(
    links: Iterable[Link],
    traits: Iterable[Trait],
    changes: Iterable[Change[DatasetName]],
    unlinked: Iterable[DatasetName],
) -> Iterator[Part]:
    """At least one. `unlinked` are the datasets to which no link leads any more."""
    changes = list(changes)
    groups: list[list[Item]] = [[x] for x in changes if x.kind is not ChangeKind.DROP]
    groups += [*_by_dataset(traits), *_by_dataset(outputs_of(links))]
    groups.extend([Output(name, exact=True)] for name in sorted(unlinked))
    groups.extend([x] for x in changes if x.kind is ChangeKind.DROP)
    for some in list(in_turns(groups, _weight)) or [[]]:
        items = [item for group in some for item in group]
        outputs = tuple(x for x in items if isinstance(x, Output))
        changed = tuple(x for x in items if isinstance(x, Change))
        report = Report(Origin.MANUAL, (), outputs, changed, exact=True, part=True)
        yield report, tuple(x for x in items if isinstance(x, Trait))
