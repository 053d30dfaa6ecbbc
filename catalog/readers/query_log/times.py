"""Reads a time as engines and spreadsheets spell it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from catalog.facts import BadInputError, parse_moment, to_time
from catalog.readers.query_log.model import Answers, QuestionError

WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
EPOCH = re.compile(r"\d{10}(?:\.\d+)?|\d{13}|\d{16}|\d{19}|\d\.\d+[eE]\+?0?9")
NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4})(?!\d),?")
YEAR_FIRST = re.compile(r"^(\d{4})/(\d\d?)/(\d\d?)")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NAMED_DATES = (
    re.compile(r"(?P<day>\d\d?)[ -](?P<month>[A-Za-z]{3})[a-z]*[ -](?P<year>\d{4})\b,?"),
    re.compile(r"(?P<month>[A-Za-z]{3})[a-z]* (?P<day>\d\d?),? (?P<year>\d{4})\b,?"),
)
CLOCK = re.compile(r"(?<=\d) +(\d\d?)(:\d\d[\d:.]*)(?: ?([AP])M\b)?", re.IGNORECASE)
ZONE_NAME = re.compile(r"(?<=\d) ?(UTC)$|(?<=\d) ([A-Za-z][\w/+-]+)$")
OFFSET = re.compile(r":\d\d(?:[.,]\d+)?(?:Z|[+-][\d:]+)|T\d+(?:Z|[+-]\d+)", re.IGNORECASE)
#: Hours from UTC. Names that mean several zones, such as CST and IST, are not here.
ABBREVIATIONS = {
    "UTC": 0,
    "GMT": 0,
    "WEST": 1,
    "BST": 1,
    "CEST": 2,
    "EEST": 3,
    "MSK": 3,
    "SAST": 2,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "AKST": -9,
    "AKDT": -8,
    "HST": -10,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "WIB": 7,
    "AWST": 8,
    "ACST": 9.5,
    "ACDT": 10.5,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}


def zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def read_time(text: str, answers: Answers) -> str:
    """In ISO 8601 and UTC."""
    if WITH_OFFSET.fullmatch(text):
        return to_time(parse_moment(text, "`time`")).isoformat()
    if EPOCH.fullmatch(text):
        number = Decimal(text)
        # Seconds have ten digits, and microseconds sixteen.
        return to_time(round(number.scaleb(15 - number.adjusted()))).isoformat()
    if re.match(r"[A-Z][a-z]{2}, \d.* (?:[+-]\d{4}|GMT)$", text):
        with suppress(ValueError, OverflowError):
            text = parsedate_to_datetime(text).isoformat()
    text = CLOCK.sub(_clock, _with_iso_date(text, answers.day_first), count=1)
    named = ZONE_NAME.search(text)
    text = re.sub(r" (?=[+-]\d\d:?\d*$|Z$)", "", text[: named.start()] if named else text)
    time = to_time(parse_moment(text, "`time`"))
    if not OFFSET.search(text):
        time = _in_zone(time, named and (named[1] or named[2]), answers.zone)
    return time.astimezone(UTC).isoformat()


def _clock(found: re.Match[str]) -> str:
    hour = int(found[1])
    if found[3]:
        hour = hour % 12 + 12 * (found[3].upper() == "P")
    return f" {hour:02}{found[2]}"


def _with_iso_date(text: str, day_first: bool | None) -> str:
    for named in filter(None, (spelling.match(text) for spelling in NAMED_DATES)):
        if (name := named["month"].lower()) in MONTHS:
            date = f"{named['year']}-{MONTHS.index(name) + 1:02}-{named['day']:0>2}"
            return date + text[named.end() :]
    found = NUMERIC_DATE.match(text)
    if not found:
        return YEAR_FIRST.sub(lambda x: f"{x[1]}-{x[2]:0>2}-{x[3]:0>2}", text)
    first, second = int(found[1]), int(found[3])
    if day_first is None:
        if found[2] != "." and first != second and max(first, second) <= 12:
            raise QuestionError(
                "A date is ambiguous, as its day or its month may come first. "
                "Give --date-order dmy or --date-order mdy."
            )
        day_first = found[2] == "." or first > 12
    day, month = (first, second) if day_first else (second, first)
    return f"{found[4]}-{month:02}-{day:02}{text[found.end() :]}"


def _in_zone(time: datetime, name: str | None, given: ZoneInfo | None) -> datetime:
    if name is None:
        return time.replace(tzinfo=given or UTC)
    zone: tzinfo | None = zone_named(name)
    if name.upper() in ABBREVIATIONS:
        zone = timezone(timedelta(hours=ABBREVIATIONS[name.upper()]))
    # When clocks go back, the name tells the two passes through an hour apart.
    passes = (time.replace(tzinfo=x, fold=fold) for x in (given, zone) if x for fold in (0, 1))
    if fitting := next((x for x in passes if x.tzname() == name), None):
        return fitting
    if zone:
        return time.replace(tzinfo=zone)
    if "/" in name:
        raise BadInputError(f"The time zone {name[:60]} is unknown.")
    raise QuestionError(
        f"The time zone {name[:60]} is unknown or ambiguous. "
        "Give the server's zone, as in --time-zone America/Chicago."
    )
