"""The steps of one part of a file that is recorded in several."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from catalog.ingest.derive.runs import RunTotal, Written, add_up
from catalog.ingest.derive.steps import End, Execution, Phase, Sighting, Trim, Write


class Part(Execution):
    """Each output has a claim under its identifier, since two parts may name one dataset."""

    def __init__(
        self, process: int, sightings: Sequence[Sighting], standing: Mapping[int, int]
    ) -> None:
        super().__init__(process, (), standing)
        self.sightings = sorted(sightings, key=lambda sighting: sighting[:4])
        for sighting in self.sightings:
            total = RunTotal(standing)
            total.add(replace(sighting.report, outputs=()))
            self._emit(sighting, Phase.FILE_CHANGE, total.changes(as_reported=True))
            outputs: dict[int, Written] = {}
            for output in sighting.report.outputs:
                add_up(outputs, {output.dataset: total.written(output)})
            for identifier, written in outputs.items():
                dataset, own = standing.get(identifier, identifier), (identifier,)
                # What a report of the whole file said of it.
                self._emit(sighting, Phase.TRIM, [End(dataset)])
                if written.feeds or written.gaps:
                    self._emit(sighting, Phase.WRITE, [Write(dataset, written, True)], own)
                    self._emit(sighting, Phase.TRIM, [Trim(dataset, written)], own)
                else:
                    self._emit(sighting, Phase.TRIM, [End(dataset)], own)

    def changed_since(self, affected_from: int) -> int:
        return self.sightings[0].moment
