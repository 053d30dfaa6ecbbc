"""The estate's nights as files, and the time that `json.loads` takes for an event."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median

from msgspec.json import encode

from benchmarks import estate
from benchmarks.scale.measuring import seconds

FLOOR_EVENTS = 10_000


class Workload:
    def __init__(self, tables: int, folder: Path, nights: int = 2) -> None:
        self.tables, self.inputs = tables, dict[int, list[int]]()
        self.nights = [folder / f"night-{night}.jsonl" for night in range(nights)]
        with ExitStack() as stack:
            files = [stack.enter_context(file.open("wb")) for file in self.nights]
            for job in estate.jobs(tables):
                self.inputs |= job.inputs
                for night, file in enumerate(files):
                    file.writelines(encode(x) + b"\n" for x in estate.events(job, night))
        self.count = 2 * len(self.inputs)

    def floor(self) -> float:
        """Seconds an event. A shared machine's speed drifts, so ask beside what it is to scale."""
        with self.nights[0].open() as file:
            lines = list(islice(file, FLOOR_EVENTS))
        passes = (seconds(lambda: sum(1 for line in lines if json.loads(line))) for _ in range(5))
        return median(passes) / len(lines)

    def next_door(self, catalog: str, night: int, most: int) -> Iterator[bytes]:
        """The same estate's first events, for another catalog and workspace."""
        with self.nights[night].open("rb") as lines:
            for line in islice(lines, most):
                line = line.replace(b'"dw.', f'"{catalog}.'.encode())
                yield line.replace(b'"nightly"', f'"{catalog}"'.encode()).rstrip()
