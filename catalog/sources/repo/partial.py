"""Keeps what was read in part from replacing what was read more fully."""

from collections.abc import Iterable

from msgspec.structs import replace

from catalog.facts import Gap
from catalog.ingest.scripts import receipts
from catalog.readers.repo.model import FoundScript
from catalog.sources.repo.shapes import RepoRequest
from catalog.sources.sql.record import SQL_WORKSPACE
from catalog.summary.causes import NO_ADDRESS, NOT_FETCHED


def _lacks(gaps: Iterable[Gap]) -> set[str]:
    return {x.message for x in gaps if x.kind in {NOT_FETCHED, NO_ADDRESS}}


def without_partial(request: RepoRequest) -> RepoRequest:
    """Leaves as they are the files of which an earlier import got more."""
    if not any(_lacks(x.gaps) for x in request.scripts):
        return request
    stored = receipts.load((request.workspace or "").strip() or SQL_WORKSPACE)
    earlier = {x.file: _lacks(x.gaps) for x in stored.values()}

    def is_less(script: FoundScript) -> bool:
        return script.file in earlier and not _lacks(script.gaps) <= earlier[script.file]

    kept = {x.file for x in request.scripts if is_less(x)}
    scripts = [x for x in request.scripts if x.file not in kept]
    return replace(request, scripts=scripts, keeps=[*request.keeps, *sorted(kept)])
