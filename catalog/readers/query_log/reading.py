"""Reads each row of a log in the shape that its columns show."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from catalog.facts import BadInputError
from catalog.readers.query_log.engines import ENGINES, ClickHouse
from catalog.readers.query_log.model import Answers, Entry, LeftOut, Row
from catalog.readers.query_log.records import Record, key_of, read_records
from catalog.readers.query_log.shape import Shape
from catalog.text.encoding import Encoding


@lru_cache(maxsize=256)
def _shape_of(keys: frozenset[str]) -> type[Shape]:
    return next((engine for engine in ENGINES if engine.fits(keys)), Shape)


def _is_header(cells: Sequence[str]) -> bool:
    keys = frozenset(map(key_of, cells))
    shape = _shape_of(keys)
    return shape is not Shape or all(keys & set(x.split()) for x in (shape.text, shape.time))


class LogReader:
    """Make one for all the files of an import, as a connection may span several."""

    def __init__(self, answers: Answers | None = None) -> None:
        shapes: list[type[Shape]] = [Shape, *ENGINES]
        self._shapes = {shape: shape(answers or Answers()) for shape in shapes}

    def rows(self, lines: Iterator[str], encoding: Encoding | None = None) -> Iterator[Row]:
        """Holds one row at a time, unless the file is a JSON array."""
        for line, record in read_records(lines, _is_header, encoding):
            yield Row(line, self._read(record) if isinstance(record, Record) else record)

    def _read(self, record: Record) -> Entry | LeftOut | BadInputError:
        # Many logs have a `type`, so its value is what shows that it is ClickHouse's.
        shape = ClickHouse if ClickHouse.has_own_type(record) else _shape_of(record.keys)
        try:
            return self._shapes[shape].read(record)
        except BadInputError as error:
            return error
