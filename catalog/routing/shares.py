"""The kinds of work that a server keeps apart, so that none can hold up another."""

from collections.abc import Callable
from enum import Enum

from django.http import QueryDict


class Share(Enum):
    """In order of precedence. Each value completes "The server is busy with other ..."."""

    EVENTS = "events"
    QUESTIONS = "questions"
    EDITS = "changes"
    WAITED_EVENTS = "batches of events"
    CONSOLE = "console queries"
    IMPORTS = "imports"
    EXPORTS = "exports"
    PREFLIGHT = "preflight checks"


#: What a route declares: its share, or how the query string decides it.
Declared = Share | Callable[[QueryDict], Share]
