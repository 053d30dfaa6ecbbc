"""Finds the places beyond which a tag may spread, but cannot be followed."""

from collections.abc import Collection, Iterator

from catalog.graph import columns, gaps, summaries
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Gap
from catalog.graph.traversal import Omissions
from catalog.models import Statement, bulk
from catalog.models.base import in_force
from catalog.questions.tags.stated import OwnTag
from catalog.questions.tags.walk import TagWalk


def _missing_columns(
    lineage: Lineage, own: Collection[OwnTag], names: dict[int, str]
) -> Iterator[Gap]:
    schemas = columns.schemas(lineage, {x.dataset for x in own})
    for _, dataset, column, _ in own:
        known = {x.name.lower() for x in schemas.get(dataset, ())}
        if column and known and not known & {column.lower(), column.lower().partition(".")[0]}:
            message = f"{names[dataset]} no longer has {column}. If it was renamed, tag it again."
            yield gaps.gap("missing_column", message)


def blind_spots(
    lineage: Lineage, own: Collection[OwnTag], history: TagWalk
) -> tuple[list[Gap], Omissions]:
    """Every blind spot, and the omissions, which count the hidden end of a blind edge too."""
    rows = Statement.objects.filter(pk__in=bulk.among(x.statement for x in history.links))
    live = set(rows.filter(in_force(lineage.moment)).values_list("pk", flat=True))
    carriers = {spot.dataset for spot in history.reached}
    whole = {x.dataset for x in own if x.column is None} - carriers
    named = summaries.datasets(lineage, carriers | whole | {x.target or 0 for x in history.links})
    names = {pk: dataset["name"] for pk, dataset in named.items()}

    # A run's first event often has no columns yet, so an ended edge counts only if it never had
    # any.
    explained = {(x.source, x.target) for x in history.links - history.blind}
    feeding = {(x.source, x.target) for x in history.blind if x.statement in live}
    fed = {(x.source, x.target) for x in history.blind} - explained - feeding
    hidden = {target or 0 for _, target in feeding | fed} - named.keys()
    omissions = history.omissions | Omissions(hidden=hidden)
    found = [
        gaps.gap("no_column_lineage", f"{names[a]} {verb} {names[b]}, through unknown columns.")
        for verb, pairs in (("feeds", feeding), ("once fed", fed))
        for a, b in pairs
        if a in names and b in names and a != b
    ]
    targets = {x.statement: x.target for x in history.links if x.statement in live}
    for statement, claim in lineage.claims(targets).items():
        if (target := targets[statement]) in names:
            found += gaps.of_claim(lineage, claim, names[target])
    for pk in {x.target or 0 for x in history.untraced if x.statement in live} & names.keys():
        message = (
            f"{names[pk]} was read by an older version, which could miss a plain copy beside a "
            "hash or an aggregate. Run `headwater reread`, or import it again."
        )
        found.append(gaps.gap("old_reading", message))
    for pk in carriers:
        if named[pk]["reference"]:
            message = f"{names[pk]} is a reference asset, so what its own system does is unknown."
            found.append(gaps.gap("reference", message))
    for pk in whole:
        message = f"{names[pk]} is tagged as a whole. Tag its columns to follow them."
        found.append(gaps.gap("whole_table", message))
    found += _missing_columns(lineage, own, names)
    distinct = {(x["kind"], x["message"], x["line"] or 0): x for x in found}
    in_order = [distinct[key] for key in sorted(distinct)]
    return [*gaps.of_omissions(omissions), *in_order], omissions
