"""A compute's Spark configuration."""

import re
from collections.abc import Mapping

from catalog.facts import BadInputError
from catalog.readers.redact import MASK, SECRET_KEY, redact_text
from catalog.readers.spark.properties import read_properties

SWITCHES = ("spark.aidp.lineage.enabled", "spark.headwater.lineage.enabled")
DISABLED = "spark.openlineage.disabled"
KEY = re.compile(r"[\w-]+(\.[^\s.=]+)+")
# These say where a secret is kept: Spark's own form, and Databricks'.
REFERENCE = re.compile(r"\$\{(env|system):\w[\w.]*\}|\{\{secrets/[^{}]+\}\}")
# Spark's own idea of a secret, and keys that no usual word gives away.
SPARK_SECRET = re.compile(r"secret|password|(\.|private)key$|\.key\.(b64|base64)$", re.IGNORECASE)
NOT_SECRET = re.compile(r"\.(file|provider|type|path|endpoint|enabled)$", re.IGNORECASE)
MAX_CHARACTERS = 100_000


def checked(given: str | Mapping[str, str]) -> dict[str, str]:
    """What is kept of it. Secrets are masked."""
    values = read_properties(given) if isinstance(given, str) else given
    conf = {key.strip(): value.strip() for key, value in values.items()}
    if sum(map(len, (*conf, *conf.values()))) > MAX_CHARACTERS:
        raise BadInputError(f"A Spark configuration has at most {MAX_CHARACTERS} characters.")
    for key, value in conf.items():
        if not KEY.fullmatch(key):
            raise BadInputError(
                f"{key[:60]!r} is no Spark property. Write one a line, as in `{SWITCHES[0]} false`."
            )
        if "\0" in key + value:
            raise BadInputError(f"{key!r} holds a NUL character.")
        if key in SWITCHES and value.lower() not in ("true", "false"):
            raise BadInputError(f"{key} is true or false, not {value[:60]!r}.")
    if DISABLED in conf:
        raise BadInputError(f"{DISABLED} follows {SWITCHES[0]}. Set that instead.")
    if len({conf[key].lower() for key in SWITCHES if key in conf}) > 1:
        raise BadInputError(f"{' and '.join(SWITCHES)} are one switch, and disagree. Keep one.")
    return {key: _masked(key, value) for key, value in conf.items()}


def _masked(key: str, value: str) -> str:
    if not value or value.lower() in ("true", "false") or REFERENCE.fullmatch(value):
        return value
    is_secret = SECRET_KEY.search(key) or (SPARK_SECRET.search(key) and not NOT_SECRET.search(key))
    return MASK if is_secret else redact_text(value)


def changed(conf: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    """None removes a key. Either name of the switch replaces the other."""
    replaced = SWITCHES if changes.keys() & SWITCHES else ()
    merged = {key: value for key, value in conf.items() if key not in replaced} | dict(changes)
    return {key: value for key, value in merged.items() if value is not None}


def withheld(conf: Mapping[str, str]) -> list[str]:
    """The keys whose values held a secret, and so cannot be used."""
    return sorted(key for key, value in conf.items() if MASK in value)


def usable(conf: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in sorted(conf.items()) if MASK not in value}


def is_capturing(conf: Mapping[str, str]) -> bool:
    return all(conf.get(key, "").lower() != "false" for key in SWITCHES)
