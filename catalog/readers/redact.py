"""Takes passwords, keys and rows of data out of URLs, facets and SQL."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from catalog.readers.data_rows import ROW_WORDS, without_quoted_rows, without_rows
from catalog.readers.data_rows.row import MASK as MASK

SECRET_WORD = (
    r"(?:password|passwd|passphrase|pwd|secret|token|credentials?|authorization|signature"
    r"|(?:api|access|account|secret|private|master|encryption|symmetric|sas)[._-]?key(?:[._-]?id)?"
    r"|key_id)"
)
SECRET_KEY = re.compile(
    rf"{SECRET_WORD}$|[._-]pass$|account\.key\.|\.sas\.|client\.secret\.", re.IGNORECASE
)
URL_PASSWORD = re.compile(r"(://[^\s/:@'\"]*:)[^\s/'\"]+(?=@)")
ORACLE_PASSWORD = re.compile(r"(jdbc:oracle:\w+:\w+/)[^\s@]+(?=@)")
BARE_SETTING = re.compile(
    rf"((?:{SECRET_WORD}|[?&]sig)=)(?:\{{[^}}]*\}}|[^\s&;'\"]+)", re.IGNORECASE
)
ASSIGNED_IN_QUOTES = re.compile(rf'({SECRET_WORD}\s*=\s*)"[^"]*"', re.IGNORECASE)
FLAG = re.compile(rf"(--[\w-]*{SECRET_WORD} +)[^\s-]\S*", re.IGNORECASE)
DOLLAR_QUOTED = re.compile(r"(\bpassword\s+)\$\$.*?\$\$", re.IGNORECASE)
# ClickHouse's table functions and engines take credentials by position.
POSITIONAL = re.compile(
    r"(\b(?:(?:s3|gcs)\s*\(\s*'[^']*'\s*,\s*'[A-Z0-9]{16,}'\s*,"
    r"|(?:mysql|postgresql|mongodb)\s*\((?:\s*'[^']*'\s*,){4})\s*)'[^']*'",
    re.IGNORECASE,
)
BEARER = re.compile(r"(\bBearer )[\w.~+/=-]{8,}")
QUOTED_SETTING = re.compile(
    rf"""((?:{SECRET_WORD}(?:['"]\s*[=:]\s*|['"]\s+|\s*=>?\s*|\s+N?)|identified\s+by\s+))"""
    r"""'(?:[^'\\]|''|\\.)*'""",
    re.IGNORECASE,
)
# In SQL, double quotes mostly enclose names, so only a setting in quotes itself counts.
DOUBLE_QUOTED_SETTING = re.compile(rf'({SECRET_WORD}"\s*:\s*)"(?:[^"\\]|\\.)*"', re.IGNORECASE)
SPARK_OPTION = re.compile(rf'([(,]\s*[\w.]*{SECRET_WORD}\s*=?\s*)"[^"]*"(?=\s*[,)])', re.IGNORECASE)
IDENTIFIED_BY = re.compile(r"""(\bidentified\s+by\s+)(?:"[^"]*"|[\w$#]+)""", re.IGNORECASE)
SET_COMMAND = re.compile(
    rf"((?:^|;)\s*set\s+\w+\.[\w.-]*(?:{SECRET_WORD}|account\.key\.[\w.-]+)\s*=\s*)[^\s;']+",
    re.IGNORECASE,
)
STRING_OR_COMMENT = re.compile(r"'[^']*'|--[^\n]*")
# In a program or a file of settings: a name with a secret word, and the string that it is given.
NAMED_STRING = re.compile(
    rf"""((?:{SECRET_WORD}|[._-]pass\b|account\.key|\.sas\.)[\w.-]{{0,200}}"""
    r"""(?:['"]\]?\s*[=:,]|(?:\s*:|[ \t])\s*\w+(?:\(\w+\))?\s*:?=|\s*[=:(])"""
    r"""[=>]?[\s(\\]{0,200}[nrbfu]{0,2})"""
    r"""(\"{3}|'{3}|["'])(?:\\.|(?!\2)[^\\])*(?:\2|\\?\Z)""",
    re.IGNORECASE | re.DOTALL,
)
# YAML's value needs no quotes, and goes on in the lines that are indented further.
YAML_SETTING = re.compile(
    rf"""^(([ \t]*)(?:[-#] +)?[\w.-]{{0,200}}(?:{SECRET_WORD}|\bpass\b|_pass\b)[\w.-]{{0,200}}:)"""
    r"""(?:[ \t]+[^\s'"].*|[ \t]*$)(?:\n\2[ \t]+(?![\w-]+:).*)*""",
    re.IGNORECASE | re.MULTILINE,
)
# The commands of psql, sqlcmd and SQL*Plus, whose values need no quotes.
CLIENT_SETTING = re.compile(
    rf"^([ \t]*(?:(?:\\set(?:env)?|:setvar|def(?:ine)?)[ \t]+\w{{0,99}}(?:{SECRET_WORD}|pass\b)\w*"
    r"[ \t=]+|conn(?:ect)?[ \t]+[\w$#&]+/))\S.*",
    re.IGNORECASE | re.MULTILINE,
)
KNOWN_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)"
    r"|\b(?:A[KS]IA[A-Z0-9]{16}|dapi[0-9a-f]{32}|gh[pousr]_\w{30,}|xox[abp]-[\w-]{10,})",
    re.DOTALL,
)
CODE_HINT = re.compile(
    r"pass|pwd|secret|token|credential|authorization|signature|sig=|identified|bearer |\.sas\."
    r"|(?:api|access|account|private|master|encryption|symmetric|sas).?key|key_id"
    r"|://|jdbc:|conn|(?:s3|gcs|sql|mongodb)\s*\("
)
# Text with none of these hints holds no secret. Each is listed under a character of its own,
# as looking for one character is many times faster than looking for a word.
HINTS = {
    "@": ("@",),
    "(": ("s3(", "gcs(", "sql(", "mongodb("),
    "=": ("sig=",),
    "\\": ("\\u00",),
    ".": (".sas.",),
    "b": ("bearer ",),
    "c": ("secret", "credential"),
    "f": ("identified",),
    "g": ("signature",),
    "k": ("key", "token"),
    "p": ("pass",),
    "w": ("pwd",),
    "z": ("authorization",),
}
# Masking what these hold would join two jobs or datasets.
NAME_KEYS = ("name", "namespace")


def redact_text(text: str) -> str:
    for pattern in (URL_PASSWORD, ORACLE_PASSWORD, BARE_SETTING, FLAG, BEARER):
        text = pattern.sub(rf"\1{MASK}", text)
    for pattern in (DOUBLE_QUOTED_SETTING, ASSIGNED_IN_QUOTES):
        text = pattern.sub(rf'\1"{MASK}"', text)
    return QUOTED_SETTING.sub(_masked_literal, text)


def redact_message(text: str) -> str:
    """For an error or a line of the log, which may quote a statement."""
    return redact_text(without_quoted_rows(text))


def redact_sql(sql: str) -> str:
    """Masks literals alone, so that the statement has the same lineage, on the same lines."""
    # Rows go first, as looking for secrets in them would take most of the time.
    return without_secrets(without_rows(sql))


def without_secrets(sql: str) -> str:
    may_hold_secret = _may_hold_secret(sql.encode(errors="replace"))
    if may_hold_secret or "/" in sql:
        sql = CLIENT_SETTING.sub(rf'\1"{MASK}"', sql)
    if not may_hold_secret:
        return sql
    sql = QUOTED_SETTING.sub(_masked_literal, sql)
    for pattern in (DOLLAR_QUOTED, POSITIONAL):
        sql = pattern.sub(rf"\1'{MASK}'", sql)
    sql = STRING_OR_COMMENT.sub(lambda match: redact_text(match[0]), sql)
    sql = URL_PASSWORD.sub(rf"\1{MASK}", sql)
    sql = SET_COMMAND.sub(rf"\1{MASK}", sql)
    if re.search(r"\boptions\s*\(", sql, re.IGNORECASE):
        sql = SPARK_OPTION.sub(rf'\1"{MASK}"', sql)
    return IDENTIFIED_BY.sub(rf'\1"{MASK}"', sql)


def redact_code(text: str) -> str:
    """For a file that is shown as written: SQL, Python or YAML. Each line stays where it is."""

    def masked(found: re.Match[str], shown: str) -> str:
        return shown + "\n" * (found[0].count("\n") - shown.count("\n"))

    text = KNOWN_KEY.sub(lambda x: masked(x, MASK), text)
    if not CODE_HINT.search(text.lower()):
        return text
    text = NAMED_STRING.sub(lambda x: masked(x, f"{x[1]}{x[2]}{MASK}{x[2]}"), text)
    text = YAML_SETTING.sub(lambda x: x[0] if x[0] == x[1] else masked(x, f"{x[1]} {MASK}"), text)
    text = CLIENT_SETTING.sub(rf"\1{MASK}", text)
    for pattern in (QUOTED_SETTING, POSITIONAL, SPARK_OPTION, IDENTIFIED_BY):
        text = pattern.sub(lambda x: masked(x, f"{x[1]}'{MASK}'"), text)
    lines = text.split("\n")
    return "\n".join(
        redact_text(without_secrets(x)) if CODE_HINT.search(x.lower()) else x for x in lines
    )


def redact_json(text: bytes) -> bytes:
    """The same document with no secret, no row, and no NUL, which PostgreSQL refuses."""
    if not _may_hold_secret(text, ROW_WORDS):
        return text
    # Most of an event's strings occur in it many times.
    return msgspec.json.encode(_redacted(msgspec.json.decode(text), "", cache(_redacted_string)))


def _may_hold_secret(text: bytes, or_words: tuple[str, ...] = ()) -> bool:
    lowered = text.lower().decode("latin-1")
    for character, hints in HINTS.items():
        if character in lowered:
            for hint in hints:
                if hint in lowered:
                    return True
    return any(word in lowered for word in or_words)


def _masked_literal(match: re.Match[str]) -> str:
    lines = "\n" * match[0].count("\n", len(match[1]))
    return f"{match[1]}'{MASK}{lines}'"


def _without_nul(text: str) -> str:
    return text.replace("\0", "\ufffd")


def _redacted_string(value: str, key: str) -> str:
    if SECRET_KEY.search(key):
        return MASK
    text = _without_nul(value)
    if key == "query":
        return redact_sql(text)
    if key not in NAME_KEYS:
        text = without_quoted_rows(text)
    return redact_text(text) if _may_hold_secret(text.encode()) else text


def _redacted(value: Any, key: str, redact: Callable[[str, str], str]) -> Any:
    if isinstance(value, str):
        return redact(value, key)
    if isinstance(value, list):
        # In a command's arguments, a flag says what the next one is.
        labels = [key, *(x if isinstance(x, str) and x.startswith("--") else key for x in value)]
        return [_redacted(item, label, redact) for item, label in zip(value, labels, strict=False)]
    if isinstance(value, dict):
        # In {"name": "DB_PASSWORD", "value": "..."} the sibling says what the value is.
        label = str(value.get("name") or value.get("key") or "")
        return {
            _without_nul(name): _redacted(item, label if name == "value" else name, redact)
            for name, item in value.items()
        }
    return value
