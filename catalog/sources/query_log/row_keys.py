"""Finds the rows that an earlier release stored, whose keys do not start with their time."""

from collections.abc import Sequence

from msgspec.structs import replace

from catalog.ingest.scripts.dated_keys import run_of, undated
from catalog.ingest.scripts.reading import Reading
from catalog.models import bulk


def take_earlier_keys(readings: Sequence[Reading]) -> None:
    """Such a row keeps its key, and so its run and its queries. Callers must hold the lock."""
    stored = bulk.fetch(
        "SELECT s.key FROM {keys} k CROSS JOIN catalog_script s WHERE s.key = k.value",
        keys=bulk.texts(undated(x.script.key) for x in readings),
    )
    keys = {key for (key,) in stored}
    for reading in readings if keys else ():
        if (key := undated(reading.script.key)) in keys:
            reading.script.key = key
            reading.observations = [
                replace(x, run=x.run and replace(x.run, key=run_of(key)))
                for x in reading.observations
            ]
