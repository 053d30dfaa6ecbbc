"""Takes back the typos and drops of scripts that have been corrected, or are gone."""

from collections.abc import Collection, Iterable

from catalog.facts import DatasetName, Origin
from catalog.ingest.context import ImportContext
from catalog.ingest.leftovers import Leftovers, take_back
from catalog.ingest.scripts.reader import Reading
from catalog.ingest.scripts.receipts import Receipt
from catalog.readers.names import lookup_of


def _may_name_more(reading: Reading) -> bool:
    return any(
        gap.kind in ("unresolved_name", "variable") or not (x.reads or x.writes)
        for x in reading.touched
        for gap in x.gaps
    )


def take_back_earlier(
    context: ImportContext, recorded: Iterable[Reading], skipped: Collection[Receipt] = ()
) -> Leftovers:
    """A script that was not wholly understood takes nothing back."""
    readings = [x for x in recorded if not _may_name_more(x)]
    read = {lookup_of(name) for x in readings for y in x.touched for name in y.reads}
    written = {lookup_of(name) for x in readings for y in x.touched for name in y.writes}
    read.update(lookup_of(name) for x in skipped for name in x.datasets)
    written.update(lookup_of(name) for x in skipped for name in x.written)
    # A schema that is dropped again has no tables left to name.
    places = {place for x in readings if x.pins.contents for place in x.containers}

    def is_written(name: DatasetName) -> bool:
        return lookup_of(name) in written or any(place.holds(name) for place in places)

    processes = [y.process.name for x in readings for y in x.observations]
    # The import that recorded them may have been stopped before it came here.
    processes += (name for x in skipped if not x.gaps for name in x.processes)
    return take_back(context, processes, Origin.SQL, lambda x: lookup_of(x) in read, is_written)
