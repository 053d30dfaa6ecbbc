"""Datasets that only withdrawn versions of scripts and pipelines have named.

They leave the catalog tree, and keep their past. They are not dropped, as nothing shows that they
are gone: any other mention lists them again. `leftovers` marks them.
"""

from collections.abc import Collection

from django.db.models import Exists, Max, OuterRef, Q

from catalog.facts import ChangeKind, Origin, TraitKey
from catalog.ingest.identity import unattached
from catalog.models import Mention, Observation, Report, Trait, bulk
from catalog.models.base import FOREVER
from catalog.models.evidence import ReportBody, decode_report

#: Neither says that a table exists.
SILENT_CHANGES = ChangeKind.DROP, ChangeKind.RESTORE


def last_moments(field: str, ids: Collection[int]) -> dict[int, int]:
    """When each of these reports or processes was last observed."""
    rows = Observation.objects.filter(**{f"{field}__in": bulk.among(ids)})
    return dict(rows.values_list(field).annotate(Max("moment")))


def vouched_for(body: ReportBody, *, is_latest: bool) -> set[int]:
    """The datasets that a report still gives reason to list."""
    report = body.report
    # A renamed table has its lineage and its readers from other processes.
    named = {pk for x in report.changes if x.other for pk in (x.dataset, x.other)}
    if is_latest or not (report.whole_file and report.origin in (Origin.SQL, Origin.PIPELINE)):
        named.update(report.inputs, (x.dataset for x in report.outputs))
        named.update(feed.source for x in report.outputs for feed in x.feeds)
        named.update(x.dataset for x in report.changes if x.kind not in SILENT_CHANGES)
        named.update(x.dataset for x in body.traits if x.key is not TraitKey.WITHDRAWN)
    return named


def unclaimed(datasets: Collection[int]) -> set[int]:
    """Those that no run, database scan, user or latest version of anything refers to."""
    seen = Observation.objects.filter(report__mentions__dataset=OuterRef("pk"))
    is_real = Exists(seen.filter(Q(run__isnull=False) | Q(script__options__contains='"scanned":')))
    rows = unattached(datasets).filter(~is_real, follows=None, followers=None)
    left = set(rows.values_list("pk", flat=True))
    mentions = Mention.objects.filter(dataset__in=bulk.among(left))
    owners = dict(mentions.values_list("report", "process"))
    reported, latest = last_moments("report", owners), last_moments("process", {*owners.values()})
    for pk, body in Report.objects.filter(pk__in=bulk.among(reported)).values_list("pk", "body"):
        left -= vouched_for(decode_report(body), is_latest=reported[pk] == latest[owners[pk]])
    return left


def marked(datasets: Collection[int]) -> set[int]:
    rows = Trait.objects.filter(
        dataset__in=bulk.among(datasets), valid_to=FOREVER, key=TraitKey.WITHDRAWN
    )
    return set(rows.values_list("dataset", flat=True))
