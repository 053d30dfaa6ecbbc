"""The fields that a view offers: one for each timeframe of a dimension group."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from catalog.readers.lookml.blocks import Block

KINDS = ("dimension", "dimension_group", "measure", "filter", "parameter")
#: Those of a group that lists none.
TIMEFRAMES = """raw time time_of_day minute hour hour_of_day date day_of_week day_of_week_index
    day_of_month day_of_year week week_of_year month month_num month_name quarter quarter_of_year
    year""".split()  # noqa: SIM905
#: Such a group has these too, if the project names them.
RARE_TIMEFRAMES = """second millisecond microsecond fiscal_month_num fiscal_quarter fiscal_year
    fiscal_quarter_of_year hour2 hour3 hour4 hour6 hour8 hour12 minute2 minute3 minute4 minute5
    minute6 minute10 minute12 minute15 minute20 minute30""".split()  # noqa: SIM905
INTERVALS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")


class ViewField(NamedTuple):
    name: str
    block: Block
    #: Its timeframe or interval, if it is one of a group.
    part: str = ""

    @property
    def is_column(self) -> bool:
        """A parameter, or a filter with no SQL, only takes a value from the user."""
        kind = self.block.kind
        return kind != "parameter" and (kind != "filter" or bool(self.block.text("sql")))


def fields_of(view: Block, words: Container[str]) -> dict[str, ViewField]:
    """By name in lower case. `words` are all those of the project's files."""
    return {x.name.lower(): x for block in view.blocks(*KINDS) for x in _offered(block, words)}


def _offered(block: Block, words: Container[str]) -> Iterator[ViewField]:
    name, type_ = block.name, block.text("type")
    is_group = block.kind == "dimension_group"
    if is_group and (type_ == "duration" or block.value("sql_start")):
        for interval in block.texts("intervals") or INTERVALS:
            yield ViewField(f"{interval}s_{name}", block, interval)
    elif is_group or (block.kind == "dimension" and type_ == "time"):
        listed = block.texts("timeframes") + block.texts("custom_timeframes")
        for part in listed or TIMEFRAMES:
            yield ViewField(name if part == "yesno" else f"{name}_{part}", block, part)
        for part in ["raw"] if listed else RARE_TIMEFRAMES:
            if f"{name}_{part}" in words:
                yield ViewField(f"{name}_{part}", block, part)
    else:
        yield ViewField(name, block)
