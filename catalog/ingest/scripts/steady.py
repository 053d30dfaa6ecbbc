"""The stretch of time in which a script would be read just as it was at its own moment."""

from collections.abc import Iterable

from catalog.models.base import BEGINNING, FOREVER

#: A reading looks a microsecond before and after its moment.
MARGIN = 2


class Steady:
    def __init__(self, moment: int) -> None:
        self.moment, self._start, self._end = moment, BEGINNING, FOREVER
        #: The reading holds for no other moment, nor for other literals.
        self.has_ended = False

    def note(self, changes: Iterable[int]) -> None:
        """Takes the moments at which something that the reading looked at began or ended."""
        for change in changes:
            if change <= self.moment:
                self._start = max(self._start, change)
            else:
                self._end = min(self._end, change)

    def holds_at(self, moment: int) -> bool:
        start, end = self._start + MARGIN, self._end - MARGIN
        return not self.has_ended and start < moment < end and start < self.moment < end

    def moved(self, until: int, moment: int) -> int:
        """A time that the reading gave, as it would be at this other moment."""
        return until + moment - self.moment if abs(until - self.moment) < MARGIN else until
