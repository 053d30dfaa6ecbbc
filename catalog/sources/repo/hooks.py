"""Registers the background task that records a repository's scripts."""

from typing import Any

from catalog.access import Access
from catalog.runtime.background_tasks import Commit, Progress, kind

TASK_KIND = "repository"


@kind(TASK_KIND)
def record_repository(arguments: Any, access: Access, progress: Progress) -> Commit:
    # Hooks are imported at every start, and most starts need no reader.
    from catalog.sources.repo import requests

    return requests.run_task(arguments, access, progress)
