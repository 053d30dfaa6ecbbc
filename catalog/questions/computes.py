"""Lists computes. A compute is visible to users who may see its workspace."""

from datetime import datetime

from django.db.models import QuerySet
from django.db.models.functions import Lower

from catalog.access import Access
from catalog.admin.computes import conf_text
from catalog.facts import to_time
from catalog.graph.shapes import Ref
from catalog.graph.summaries import ref
from catalog.models import Run
from catalog.models.computes import Compute
from catalog.models.versions import version_of
from catalog.names.lookup import AmbiguousError, Candidate, NotFoundError
from catalog.readers.spark import configuration


class ComputeSummary(Ref):
    workspace: Ref
    capturing: bool
    spark_conf: dict[str, str]
    #: The keys whose secrets were not kept.
    withheld: list[str]


class ComputeDetail(ComputeSummary):
    spark_conf_text: str
    version: str
    created_at: datetime
    last_event_at: datetime | None
    turned_away: int
    last_turned_away_at: datetime | None
    can_modify: bool
    has_token: bool
    #: Whose privileges the token carries. Shown only to users who may modify the compute.
    acts_as: str | None


def visible(access: Access) -> QuerySet[Compute]:
    rows = Compute.objects.filter(workspace__in=access.workspaces())
    if access.token and access.token.compute_id:
        rows = rows.filter(pk=access.token.compute_id)
    return rows.select_related("workspace").order_by(Lower("name"), "pk")


def find(access: Access, text: str, workspace: str | None = None) -> Compute:
    """By name or ID."""
    rows = visible(access).filter(workspace__name=workspace) if workspace else visible(access)
    found = list(rows.filter(uid=text) or rows.filter(name=text))
    if len(found) == 1:
        return found[0]
    if not found:
        where = f" in {workspace}" if workspace else ""
        raise NotFoundError(
            f"No compute is named {text!r}{where}. `headwater compute add` adds one."
        )
    candidates = [Candidate(id=x.uid, name=x.name, namespace=x.workspace.name) for x in found]
    listed = ", ".join(sorted(x["namespace"] for x in candidates))
    raise AmbiguousError(f"{text!r} is ambiguous. Give its workspace: {listed}.", candidates)


def runs_on(access: Access, compute: Compute, runs: QuerySet[Run]) -> QuerySet[Run]:
    here = access.processes().filter(workspace=compute.workspace_id)
    return runs.filter(process__in=here, action=None, details__compute__1=compute.name)


def summary(compute: Compute) -> ComputeSummary:
    return {
        "id": compute.uid,
        "name": compute.name,
        "workspace": ref(compute.workspace),
        "capturing": configuration.is_capturing(compute.spark_conf),
        "spark_conf": dict(sorted(compute.spark_conf.items())),
        "withheld": configuration.withheld(compute.spark_conf),
    }


def detail(access: Access, compute: Compute) -> ComputeDetail:
    can_modify, known = access.may_modify_workspace(compute.workspace_id), summary(compute)
    holder = compute.tokens.filter(revoked=False, user__is_active=True)
    acts_as = holder.values_list("user__username", flat=True).first()
    last_event, last_turned_away = compute.last_event, compute.last_turned_away
    return {
        **known,
        "spark_conf_text": conf_text(compute),
        "version": version_of(conf_text(compute)),
        "created_at": to_time(compute.created),
        "last_event_at": to_time(last_event) if last_event else None,
        "turned_away": compute.turned_away,
        "last_turned_away_at": to_time(last_turned_away) if last_turned_away else None,
        "can_modify": can_modify,
        "has_token": acts_as is not None,
        "acts_as": acts_as if can_modify else None,
    }
