"""The shape of an overview."""

from typing import Literal, TypedDict

from catalog.facts import DatasetKind
from catalog.graph.shapes import Completeness, Ref

SubjectKind = Literal["source", "catalog", "schema", "workspace", "import", "tag"]


class OverviewSubject(Ref):
    kind: SubjectKind


class OverviewGroup(TypedDict):
    """The datasets of one schema that belong to the subject or, if `outside`, only touch it."""

    id: str
    source: Ref
    catalog: Ref
    schema: Ref
    outside: bool
    dataset_count: int


class OverviewDataset(Ref):
    """`folder` is that of the file that writes it."""

    label: str
    kind: DatasetKind
    group: str
    dropped: bool
    folder: str | None


class OverviewLink(TypedDict):
    """`count` pairs of datasets, of which the first feeds the second.

    An end is a dataset if its group is open, and otherwise the group.
    """

    source: str
    target: str
    count: int


class OverviewGraph(Completeness):
    """`datasets` are those of the open groups. With no `subject`, it is of everything."""

    subject: OverviewSubject | None
    groups: list[OverviewGroup]
    datasets: list[OverviewDataset]
    links: list[OverviewLink]
