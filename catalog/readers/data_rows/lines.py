"""Keeps the lines of what is left out."""

import re

#: The first word of a statement or a client's command.
STATEMENT_START = (
    r"(?:alter|analyze|begin|call|cluster|comment|commit|copy|create|declare|delete|do|drop|end"
    r"|exec|execute|explain|go|grant|if|insert|lock|merge|refresh|reindex|reset|revoke|rollback"
    r"|select|set|start|truncate|update|use|vacuum|with)(?![^ ;\r\n])"
)
_TEXT = re.compile(r"[^\r\n]+")


def line_breaks(text: str) -> str:
    return _TEXT.sub("", text) if "\r" in text else "\n" * text.count("\n")
