"""Which datasets an overview is of."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from catalog.facts import BadInputError
from catalog.graph import gaps
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Gap
from catalog.models import Dataset, bulk
from catalog.questions.imports.present import brief
from catalog.questions.imports.store import datasets_of
from catalog.questions.overview.shapes import OverviewSubject, SubjectKind
from catalog.questions.tags.report import Reach
from catalog.text.plurals import counted


class Members(NamedTuple):
    name: str
    #: Hidden ones may be among them.
    datasets: Iterable[int]
    gaps: Collection[Gap] = ()


def find(lineage: Lineage, of: str) -> tuple[OverviewSubject, Members]:
    """`of` is a kind and an ID, such as `schema:ID`."""
    asked, _, uid = of.partition(":")
    for kind, finder in FINDERS.items():
        if kind == asked and uid:
            members = finder(lineage, uid)
            return {"kind": kind, "id": uid, "name": members.name}, members
    raise BadInputError(f"`of` must be KIND:ID, where KIND is one of {', '.join(FINDERS)}.")


def _datasets(lineage: Lineage, **where: object) -> Iterable[int]:
    return lineage.access.datasets().filter(**where).values_list("pk", flat=True)


def _source(lineage: Lineage, uid: str) -> Members:
    row = lineage.access.sources().get(uid=uid)
    return Members(row.name, _datasets(lineage, schema__catalog__source=row))


def _catalog(lineage: Lineage, uid: str) -> Members:
    row = lineage.access.catalogs().get(uid=uid)
    return Members(row.name, _datasets(lineage, schema__catalog=row))


def _schema(lineage: Lineage, uid: str) -> Members:
    row = lineage.access.schemas().get(uid=uid)
    return Members(row.name, _datasets(lineage, schema=row))


def _workspace(lineage: Lineage, uid: str) -> Members:
    """What its processes read and write."""
    row = lineage.access.workspaces().get(uid=uid)
    processes = lineage.access.processes().filter(workspace=row).values_list("pk", flat=True)
    links = lineage.links_of_processes(list(processes))
    return Members(row.name, {end for x in links for end in (x.source, x.target) if end})


def _tag(lineage: Lineage, tag: str) -> Members:
    """The datasets that have the tag, or inherit it."""
    reach = Reach(lineage.access, tag)
    return Members(reach.tag, {x.spot.dataset for x in reach.live}, reach.gaps)


def _import(lineage: Lineage, uid: str) -> Members:
    """What the import read, wrote or declared."""
    row = lineage.access.imports().defer("gaps", "excerpts").get(uid=uid)
    if (held := datasets_of(row)) is None:
        raise BadInputError("This import did not keep its list of datasets. Run it again.")
    rows = Dataset.objects.filter(pk__in=bulk.among(held))
    standing = [merged or pk for pk, merged in rows.values_list("pk", "merged_into")]
    losses = brief(row)["losses"]
    lacking = [gaps.gap("import", f"The import reported {counted(losses, 'gap')}.")]
    lineage.dropped(standing)
    return Members(row.name, set(map(lineage.current, standing)), lacking if losses else [])


FINDERS: dict[SubjectKind, Callable[[Lineage, str], Members]] = {
    "source": _source,
    "catalog": _catalog,
    "schema": _schema,
    "workspace": _workspace,
    "import": _import,
    "tag": _tag,
}
