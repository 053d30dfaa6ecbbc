"""Tells from a row's columns whether its query succeeded."""

import re
from functools import lru_cache

from catalog.readers.query_log.model import ANY_VALUE, Answers, LeftOut, QuestionError
from catalog.readers.query_log.records import Record

STATUS = "status executionstatus"
FAILURE = re.compile(
    r"fail|error|cancel|abort|incident|denied|reject|kill|time[d _]*out|exception|unsuccess"
    r"|roll(?:ed)?[ _]?back",
    re.IGNORECASE,
)
UNFINISHED = re.compile(
    r"running|queued|pending|blocked|planning|started|starting|finishing|returning|dispatching"
    r"|compil(?:ed|ing)|executing|in[ _]progress|(?:resuming|waiting).*",
    re.IGNORECASE,
)
SUCCESS = re.compile(r"success(?:ful)?|succeeded|ok|finished|completed?|done", re.IGNORECASE)
ERROR_HEADING = re.compile(r"error|^err(?:no|msg|code|$)|exception|fail|abort|cancel|killed")
STATUS_HEADING = re.compile(
    r"status|state(?!ment)|outcome|succe|severity|(?:result|return|ret|exit|sql)code"
    r"|^(?:is|query)?(?:ok|rc|result|completed?|finished)$"
)
FAILURE_WORD = re.compile(
    r"\s*(?:fail(?:ed|ure)?|error|fatal|cancell?ed|aborted|exception|denied|killed)\s*",
    re.IGNORECASE,
)
FLAG_HEADING = re.compile(r"succe|^(?:is|query)?(?:ok|completed?|finished)$")
NO_SUCCESS = {"0", "false", "f", "no", "n"}
NO_ERROR = {"0", "false", "f", "none", "00000", "[]", "{}"}


def has_error(record: Record, keys: str) -> bool:
    return any((record.get(key) or "0").lower() not in NO_ERROR for key in keys.split())


def by_status(status: str | None) -> LeftOut | None:
    """Of a column whose words are not all known."""
    if status and FAILURE.search(status):
        return LeftOut.FAILED
    return LeftOut.UNFINISHED if status and UNFINISHED.fullmatch(status) else None


def by_word(status: str | None, success: str) -> LeftOut | None:
    """Of an engine that has one word for success. With no status, the export has chosen."""
    if status is None or status.lower() == success:
        return None
    return by_status(status) or (None if SUCCESS.fullmatch(status) else LeftOut.UNFINISHED)


def by_answers(record: Record, answers: Answers) -> LeftOut | None:
    for key, values in answers.succeeded.items():
        if values.isdisjoint((ANY_VALUE, (record.get(key) or "").lower())):
            return LeftOut.FAILED
    return None


def is_answered(record: Record, answers: Answers) -> bool:
    return not record.keys.isdisjoint(answers.succeeded)


@lru_cache(maxsize=4096)
def _may_be_outcome(key: str) -> bool:
    return bool(ERROR_HEADING.search(key) or STATUS_HEADING.search(key))


@lru_cache(maxsize=64)
def _keys_in(*lists: str) -> set[str]:
    return {key for keys in lists for key in keys.split()}


def _denies_success(record: Record, key: str) -> bool:
    value = (record.get(key) or "").lower()
    if FLAG_HEADING.search(key) and not ERROR_HEADING.search(key):
        return value in NO_SUCCESS
    return has_error(record, key) and not SUCCESS.match(value)


def ask_about_outcome(record: Record, known: str, others: str) -> None:
    """Raises if the row may have failed. `known` columns tell the outcome; `others` do not."""
    read = _keys_in(known, others)
    unread = [key for key in record.values if key not in read]
    keys = [key for key in unread if _may_be_outcome(key)]
    if record.get(known):
        keys = [key for key in keys if _denies_success(record, key)]
    keys += (key for key in STATUS.split() if not SUCCESS.match(record.get(key) or "ok"))
    # Whatever a column is called, such a word in it shows that it tells outcomes.
    words = ((key, record.values[key]) for key in unread if key not in keys)
    keys += [key for key, x in words if isinstance(x, str) and FAILURE_WORD.fullmatch(x)]
    if keys:
        headings = [record.headings[key][:60] for key in keys[:5]]
        listed = " or ".join(f"`{heading}`" for heading in headings)
        value = "" if ERROR_HEADING.search(keys[0]) else "VALUE"
        raise QuestionError(
            f"The column {listed} may tell whether a query failed. Say what it holds when one "
            f"succeeds, as in --succeeded '{headings[0]}={value}', or that any value will do, "
            f"with --succeeded '{headings[0]}={ANY_VALUE}'."
        )
