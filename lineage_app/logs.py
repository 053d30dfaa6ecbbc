"""Formats of the log. Neither lets a password, a token, a one-time link or a row through."""

import json
import logging
import re
from datetime import UTC, datetime

from catalog.readers.redact import MASK, redact_message

OUR_SECRETS = re.compile(r"(/sign-in/\d+/|\bhw_(?=[\w-]{40}))[\w-]+")


def _scrubbed(text: str) -> str:
    return redact_message(OUR_SECRETS.sub(rf"\1{MASK}", text))


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return _scrubbed(super().format(record))


class JsonFormatter(logging.Formatter):
    """One object a line, with whatever was logged as `extra={"fields": ...}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _scrubbed(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = _scrubbed(self.formatException(record.exc_info))
        return json.dumps(line)
