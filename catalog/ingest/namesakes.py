"""Notes which processes are named after their datasets, as `load_salaries` is."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from catalog.facts import DatasetName, Observation, ProcessName
from catalog.ingest.reports import mentioned_names
from catalog.models import Namesake, bulk
from catalog.readers import names

WORD = re.compile(r"[^\W_]+")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _words(text: str) -> str:
    return f" {' '.join(WORD.findall(CAMEL_HUMP.sub(' ', text).lower()))} "


@lru_cache(maxsize=65536)
def _label(name: DatasetName) -> str:
    label = names.place(name, names.default_kind(name)).label
    return _words((label.partition(".")[0] or label) if name.is_path else label)


def store_namesakes(
    observations: Iterable[Observation],
    datasets: Mapping[DatasetName, int],
    processes: Mapping[ProcessName, int],
) -> None:
    found = set()
    for observation in observations:
        process, mentioned = observation.process, mentioned_names(observation)
        for owner in (process.name, *process.ancestors):
            words = _words(owner.name)
            found |= {(processes[owner], datasets[x]) for x in mentioned if _label(x) in words}
    if found:
        known = Namesake.objects.filter(process__in=bulk.among({pk for pk, _ in found}))
        new = found - set(known.values_list("process", "dataset"))
        bulk.insert(Namesake, "process_id dataset_id", sorted(new))
