"""Keeps the earlier lineage of a table whose statement is no longer understood."""

import re

from catalog.access import Access
from catalog.facts import Gap, Origin, WriteMode
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.steady import Steady
from catalog.models import Dataset, Statement, bulk
from catalog.models.base import in_force
from catalog.readers.scripts.effects import Effects
from catalog.readers.scripts.written import Written

KEPT = Gap(
    "earlier_lineage", "Its statement is no longer understood, so its earlier lineage stays."
)


def keep_unread_outputs(effects: Effects, options: Options, steady: Steady, access: Access) -> None:
    """Adds the process's earlier outputs that only an unread statement still names."""
    unread = " ".join(x.statement.text for x in effects.touched if x.gaps and not x.writes).lower()
    if not unread or options.process is None:
        return
    own = Statement.objects.filter(
        origin=Origin.SQL,
        process__name=options.process.name,
        process__workspace__name=options.process.workspace,
        target__isnull=False,
    )
    if not own.exists():
        return
    steady.has_ended = True
    listed = access.datasets().filter(listed=True)
    earlier = own.filter(in_force(steady.moment - 1), target__in=listed)
    for statement in earlier.select_related("target__source"):
        target, claim = statement.target, statement.claim
        assert target is not None
        is_named = re.search(rf"(?<!\w){re.escape(target.label.lower())}(?!\w)", unread)
        if is_named and target.identifier not in effects.outputs:
            rows = Dataset.objects.filter(pk__in=bulk.among(feed.source for feed in claim.feeds))
            sources = rows.select_related("source").in_bulk()
            effects.outputs[target.identifier] = Written(
                WriteMode.REPLACE if claim.whole else WriteMode.APPEND,
                feeds={sources[x.source].identifier: dict.fromkeys(x.flows) for x in claim.feeds},
                gaps=[KEPT],
                texts=[claim.sql or ""],
            )
