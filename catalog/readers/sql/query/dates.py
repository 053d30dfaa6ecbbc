"""Tells the unit of a date function, as in `dateadd(day, 1, due)`, from a column."""

import re

from sqlglot import exp

from catalog.readers.sql.query.scope import Scope

_UNITS = frozenset(
    """year quarter month week day hour minute second millisecond microsecond nanosecond years
    quarters months weeks days hours minutes seconds milliseconds microseconds dayofweek dayofyear
    weekday isoweek isoyear iso_week decade century millennium epoch dow doy yyyy yy yr qq qtr mm
    mon wk ww dd dy dw hh hr mi ss sec ms mcs ns yrs qtrs mons hrs mins secs msec usec nsec
    dayofmonth dayofweekiso weekofyear weekiso yearofweek isodow epoch_second epoch_millisecond
    epoch_microsecond epoch_nanosecond""".split()  # noqa: SIM905
)
# Too likely to be columns, unless only a unit can stand there.
_SHORT_UNITS = frozenset({"y", "q", "m", "w", "d", "h", "n", "s", "min"})
_DATED = r"(?:date|datetime|time|timestamp)_?"
# The calls that take a unit first or last, by their number of arguments.
_WITH_UNIT = {
    2: re.compile(rf"{_DATED}(?:trunc|part|name)|trunc|last_day"),
    3: re.compile(rf"{_DATED}(?:add|sub|diff|diff_big|trunc|bucket|part)"),
    4: re.compile(rf"{_DATED}(?:diff|bucket)"),
}


def without_unit(name: str, arguments: list[exp.Expr], scope: Scope) -> list[exp.Expr]:
    pattern = _WITH_UNIT.get(len(arguments))
    if not pattern or not pattern.fullmatch(name):
        return arguments
    if any(each.is_string and names_unit(each.name) for each in arguments):
        return arguments
    if arguments[0].is_string and arguments[0].name.isidentifier():
        # A word is no date, so it is a unit, listed here or not.
        return arguments
    first, last = 0, len(arguments) - 1
    places = [last] if name in {"trunc", "last_day"} else [first, last]
    if name.endswith("_trunc"):
        places = [1, first]
    # Of `date_trunc(month, day)`, either may be the column: one that is known to be is.
    places.sort(key=lambda place: scope.knows(arguments[place].name))
    for units in (_UNITS, _SHORT_UNITS):
        for place in places:
            if _bare_name(arguments[place]) in units and (units is _UNITS or place == first):
                return arguments[:place] + arguments[place + 1 :]
    return arguments


def names_unit(text: str) -> bool:
    return text.lower() in _UNITS


def is_unit(node: exp.Expr | None, scope: Scope) -> bool:
    name = _bare_name(node)
    return name in _UNITS and not scope.knows(name)


def _bare_name(node: exp.Expr | None) -> str:
    if isinstance(node, exp.Week) and node.this.name.lower() in {"monday", "saturday", "sunday"}:
        return "week"
    if type(node) is not exp.Column or node.table or node.this.args.get("quoted"):
        return ""
    return node.name.lower()
