"""What an answer lacks."""

from collections.abc import Iterable, Iterator

from catalog import facts
from catalog.access import Access
from catalog.graph import visible_text
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Completeness, Gap
from catalog.graph.traversal import Omissions
from catalog.graph.unread import Unread
from catalog.models import InboxEvent, bulk
from catalog.models.lineage import Claim
from catalog.text.plurals import counted

MAX_LISTED = 50
ABOUT_COLUMNS = frozenset(
    {"unresolved_star", "unknown_columns", "unknown_column", "ambiguous_column"}
    | {"python_model", "not_compiled", "untraced_task"}
)
WITHHELD = facts.Gap("hidden", "Its lineage has a gap, in a statement that names hidden datasets.")


def gap(kind: str, message: str, line: int | None = None) -> Gap:
    return {"kind": kind, "message": message, "line": line}


def completeness(*found: Iterable[Gap]) -> Completeness:
    """Every answer ends with this, so none can call itself complete while it has a gap."""
    listed = [x for part in found for x in part]
    return {"complete": not listed, "gaps": listed}


def blind(source: str, target: str) -> Gap:
    return gap("no_column_lineage", f"{source} feeds {target}, through unknown columns.")


def of_omissions(omissions: Omissions) -> Iterator[Gap]:
    """A walk that cuts itself off words that gap itself, as it alone knows its cap."""
    if hidden := len(omissions.hidden):
        yield gap("hidden", f"You may not see {counted(hidden, 'dataset')}, or what lies beyond.")
    if left_out := len(omissions.left_out):
        yield gap("truncated", f"The answer was cut off, before {counted(left_out, 'dataset')}.")
    if ends := len(omissions.stopped_at):
        yield gap("external", f"More lies beyond {counted(ends, 'dataset')} in external catalogs.")
    yield from of_unread(omissions.unread)


def of_unread(found: Iterable[Unread]) -> list[Gap]:
    def of(x: Unread) -> Gap:
        if x.is_unassigned:
            how = "reads a table of that name, over a connection that is not assigned"
            return gap("unassigned_connection", f"{x.dataset}: {x.file or 'A BI file'} {how}.")
        where = f"{x.file} names it on line {x.line}, in" if x.file else "It is named in"
        return gap("unread_mention", f"{x.dataset}: {where} a statement that was not understood.")

    return capped(list(map(of, sorted(found))))


def of_failed_events(access: Access) -> Iterator[Gap]:
    """For answers that rest on runs, of which any such event may have told."""
    if failed := access.events().filter(state=InboxEvent.State.FAILED).count():
        yield gap("failed_events", f"{counted(failed, 'event')} could not be recorded.")


def of_readers(left_out: int) -> Iterator[Gap]:
    if left_out:
        message = f"Not drawn: {counted(left_out, 'more reader')}. Impact analysis lists them all."
        yield gap("readers_left_out", message)


def sees_sources(lineage: Lineage, claim: Claim) -> bool:
    access = lineage.access
    return access.is_admin or access.sees_all({lineage.current(f.source) for f in claim.feeds})


def of_claim(lineage: Lineage, claim: Claim, subject: str = "") -> list[Gap]:
    is_open = not claim.gaps or sees_sources(lineage, claim)
    found = dict.fromkeys(
        x if is_open and visible_text.shown(lineage.access, x.message) else WITHHELD
        for x in claim.gaps
    )
    return [gap(x.kind, f"{subject}: {x.message}" if subject else x.message, x.line) for x in found]


def of_links(lineage: Lineage, links: Iterable[Link], *, of_columns: bool = True) -> list[Gap]:
    """Without `of_columns`, it leaves out the gaps that cannot hide a link between tables."""
    if not (statements := lineage.perhaps_with_gaps(link.statement for link in links)):
        return []
    rows = bulk.fetch(
        "SELECT t.id, d.id, d.name FROM {ids} n CROSS JOIN catalog_statement t "
        "CROSS JOIN catalog_dataset d WHERE t.id = n.value AND t.has_gaps AND d.id = t.target_id "
        "ORDER BY d.name",
        ids=bulk.numbers(statements),
    )
    visible = lineage.access.visible_datasets({row[1] for row in rows})
    subjects = {statement: name for statement, dataset, name in rows if dataset in visible}
    claims = lineage.claims(subjects)
    found = (x for pk, name in subjects.items() for x in of_claim(lineage, claims[pk], name))
    return capped([x for x in found if of_columns or x["kind"] not in ABOUT_COLUMNS])


def capped(gaps: list[Gap]) -> list[Gap]:
    gaps = list({tuple(found.values()): found for found in gaps}.values())
    if len(gaps) <= MAX_LISTED:
        return gaps
    more = gap("more", f"And {counted(len(gaps) - MAX_LISTED, 'other gap')}.")
    return [*gaps[:MAX_LISTED], more]
