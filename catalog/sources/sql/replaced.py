"""What a script takes the place of: an earlier script of its name, and the edges that end."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import TypedDict

import msgspec
from django.db.models import OuterRef, Subquery

from catalog.access import Access
from catalog.facts import ProcessName, to_time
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


def _latest(names: Collection[ProcessName]) -> dict[ProcessName | None, Observation]:
    """By process, the observation of its last script."""
    own = Observation.objects.filter(process=OuterRef("pk"), script__isnull=False)
    processes = Process.objects.filter(
        name__in=bulk.of(x.name for x in names), workspace__name__in={x.workspace for x in names}
    )
    last = processes.values_list(Subquery(own.order_by("-moment").values("pk")[:1]), flat=True)
    rows = Observation.objects.filter(pk__in=bulk.among(filter(None, last)))
    return {
        ProcessName(x.process.workspace.name, x.process.name): x
        for x in rows.select_related("script", "process__workspace")
        # A file that was pruned leaves an empty script.
        if x.script and x.script.text.strip()
    }


def _earlier(script: Script) -> Observation | None:
    name = _options(script).process
    assert name is not None
    return _latest([name]).get(name)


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
    authors, options = {}, {name: _options(script) for name, script in scripts.items()}
    latest = _latest({x.process for x in options.values() if x.process})
    for name, script in scripts.items():
        found = latest.get(options[name].process)
        if found and found.script and found.script.text != script.text:
            author = _options(found.script).user
            if author and author != options[name].user:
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
