"""Which files of an import must run again with those that have changed.

The aim is the result of running them all. Files are related by the labels of their tables.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from catalog.readers.scripts.batches import Labels


class Bearing:
    def __init__(self, labels: Mapping[str, Labels]) -> None:
        """`labels` has the files in running order."""
        self._labels, self._places = labels, {name: x for x, name in enumerate(labels)}
        self._naming: dict[str, list[str]] = defaultdict(list)
        self._defining: dict[str, list[str]] = defaultdict(list)
        #: By label, in running order.
        self.writing: dict[str, list[str]] = defaultdict(list)
        for name, own in labels.items():
            for files, of in (
                (self._naming, own.named),
                (self.writing, own.written),
                (self._defining, own.defined),
            ):
                for label in of:
                    files[label].append(name)
        self.due = set[str]()

    def start(self, changed: set[str]) -> None:
        """A file that needs earlier ones cannot wait to see whether a change reaches it."""
        reached, waiting, labels = set(changed), list(changed), set[str]()
        needing = set[str]()
        while waiting:
            name = waiting.pop()
            makers = set(self._makers(name))
            needing |= makers and {name}
            new = self._labels[name].written - labels
            labels |= new
            more = makers.union(*(self._naming[label] for label in new)) - reached
            reached |= more
            waiting += more
        self._add(changed | needing)

    def gave_anew(self, labels: Iterable[str]) -> None:
        """A file that has just run gives these tables other columns than it did."""
        self._add(name for label in labels for name in self._naming[label])

    def _makers(self, name: str) -> Iterator[str]:
        """The files that make and change a table, if this one meets it half way through them."""
        own, place = self._labels[name], self._places[name]
        for label in own.named:
            files = self._defining.get(label)
            if files and files != [name] and place <= self._places[files[-1]]:
                yield from files

    def _add(self, names: Iterable[str]) -> None:
        waiting = list(names)
        while waiting:
            if (name := waiting.pop()) not in self.due:
                self.due.add(name)
                writers = (x for label in self._labels[name].written for x in self.writing[label])
                # It may replace or empty what later files have put in its tables.
                later = (x for x in writers if self._places[x] > self._places[name])
                waiting += (x for x in (*later, *self._makers(name)) if x not in self.due)
