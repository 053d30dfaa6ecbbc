"""What a script takes the place of: an earlier script of its name, and the edges that end."""

from collections.abc import Mapping
from datetime import datetime
from typing import TypedDict

import msgspec

from catalog.access import Access
from catalog.facts import to_time
from catalog.graph import summaries
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction, Ref
from catalog.ingest.scripts.options import Options
from catalog.models import Observation, Process, QueryUse, Script, bulk
from catalog.models.versions import version_of

MAX_SHOWN = 100


class EarlierScript(TypedDict):
    """Whoever may replace a process without seeing it learns only that it exists."""

    process: Ref | None
    recorded_by: str | None
    recorded_at: datetime | None
    version: str


class EndedEdge(TypedDict):
    """A name is null if there is no such end, or if the caller may not see it."""

    source: str | None
    target: str | None
    process: str | None


def _options(script: Script) -> Options:
    return msgspec.json.decode(script.options, type=Options)


def _earlier(script: Script) -> Observation | None:
    name = _options(script).process
    assert name is not None
    own = Observation.objects.filter(
        process__workspace__name=name.workspace, process__name=name.name, script__isnull=False
    )
    latest = own.select_related("script", "process").order_by("-moment").first()
    # A file that was pruned leaves an empty script.
    return latest if latest and latest.script and latest.script.text.strip() else None


def earlier_text(script: Script) -> str | None:
    found = _earlier(script)
    return found.script.text if found and found.script else None


def earlier_script(script: Script, access: Access) -> EarlierScript | None:
    """Call it before `script` is recorded."""
    found = _earlier(script)
    if not (found and found.script):
        return None
    version = version_of(found.script.text)
    if not access.visible_processes([found.process_id]):
        return {"process": None, "recorded_by": None, "recorded_at": None, "version": version}
    return {
        "process": summaries.ref(found.process),
        "recorded_by": _options(found.script).user,
        "recorded_at": to_time(found.moment),
        "version": version,
    }


def other_authors(scripts: Mapping[str, Script], access: Access) -> dict[str, str]:
    """By file, the other user who recorded a different script under its name."""
    authors = {}
    for name, script in scripts.items():
        found = _earlier(script)
        if found and found.script and found.script.text != script.text:
            author = _options(found.script).user
            if author and author != _options(script).user:
                is_seen = access.visible_processes([found.process_id])
                authors[name] = author if is_seen else "another user"
    return authors


def ended_edges(script: Script, access: Access) -> list[EndedEdge]:
    """Call it after `script` is recorded. Replacing a table or view ends others' edges too."""
    processes = set(Observation.objects.filter(script=script).values_list("process", flat=True))
    uses = QueryUse.objects.filter(query__script=script, role=QueryUse.Role.WRITES)
    written = {merged or pk for pk, merged in uses.values_list("dataset", "dataset__merged_into")}
    before, after = Lineage(access, script.moment - 1), Lineage(access, script.moment)

    def links(lineage: Lineage) -> list[Link]:
        return lineage.links_of_processes(processes) + lineage.links(written, Direction.UPSTREAM)

    kept = {(x.source, x.target) for x in links(after)}
    kept |= {(None, target) for _, target in kept}
    ended = {(x.source, x.target): x.process for x in links(before) if x[1:3] not in kept}
    cards = summaries.datasets(before, {pk for ends in ended for pk in ends if pk})
    names: dict[int | None, str] = {pk: card["name"] for pk, card in cards.items()}
    seen = Process.objects.filter(pk__in=bulk.among(access.visible_processes(set(ended.values()))))
    owners = dict(seen.values_list("pk", "name"))
    edges: list[EndedEdge] = [
        {"source": names.get(source), "target": names.get(target), "process": owners.get(process)}
        for (source, target), process in ended.items()
    ]
    return sorted(edges, key=lambda x: (x["target"] or "", x["source"] or ""))
