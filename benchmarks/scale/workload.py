"""The estate's nights as files, and the time that `json.loads` takes for an event."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks import estate
from benchmarks.scale.measuring import seconds

FLOOR_EVENTS = 10_000


class Workload:
    def __init__(self, tables: int, folder: Path) -> None:
        self.tables, self.estate = tables, estate.build(tables)
        self.count = 2 * len(self.estate.inputs)
        self.nights = [folder / f"night-{night}.jsonl" for night in range(2)]
        for night, file in enumerate(self.nights):
            with file.open("w") as lines:
                for event in estate.events(self.estate, night):
                    lines.write(json.dumps(event, separators=(",", ":")) + "\n")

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
