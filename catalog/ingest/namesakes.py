"""Notes which processes are named after their datasets, as `load_salaries` is."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from catalog.facts import DatasetName, Observation, ProcessName
from catalog.ingest.reports import mentioned_names
from catalog.models import Namesake, bulk
from catalog.readers import names
from catalog.readers.generated_names import lasting_job_name

WORD = re.compile(r"[^\W_]+")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _words(text: str) -> str:
    return f" {' '.join(WORD.findall(CAMEL_HUMP.sub(' ', text).lower()))} "


@lru_cache(maxsize=65536)
def _labels(name: DatasetName) -> frozenset[str]:
    """As it is, and as it is in a job's folded name."""
    label = names.place(name, names.default_kind(name)).label
    stem = (label.partition(".")[0] or label) if name.is_path else label
    return frozenset(map(_words, {stem, lasting_job_name(stem)}))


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
            named = (x for x in mentioned for label in _labels(x) if label in words)
            found |= {(processes[owner], datasets[x]) for x in named}
    if found:
        known = Namesake.objects.filter(process__in=bulk.among({pk for pk, _ in found}))
        new = found - set(known.values_list("process", "dataset"))
        bulk.insert(Namesake, "process_id dataset_id", sorted(new))
