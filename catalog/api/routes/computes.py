"""Clusters whose work is captured."""

from typing import Annotated, Any, Literal, TypedDict

from django.conf import settings
from msgspec import Meta, Struct

from catalog.admin import computes
from catalog.models.computes import Compute
from catalog.models.versions import Version
from catalog.questions.computes import ComputeDetail, ComputeSummary, detail, find, summary, visible
from catalog.readers.spark import listener
from catalog.readers.spark.properties import write_properties
from catalog.routing.parameters import Name, Page, Paged, Versioned, page
from catalog.routing.router import Call, Router, Scope
from catalog.routing.shares import Share
from catalog.sources.events.record import Accepted, take_event

router = Router("Computes")
SparkConf = Annotated[
    str | dict[str, str], Meta(description="Values by key, or the text of a spark-defaults.conf.")
]


class ComputeQuery(Paged):
    workspace: str | None = None


class NameQuery(Struct):
    name: Name
    workspace: str | None = None


class SettingsQuery(Struct):
    scala: Literal["2.12", "2.13"] = "2.13"


class NewCompute(Struct, forbid_unknown_fields=True):
    name: str
    workspace: str = computes.DEFAULT_WORKSPACE
    spark_conf: SparkConf = ""


class Reconfiguration(Struct, forbid_unknown_fields=True):
    spark_conf: SparkConf | None = None
    changes: dict[str, str | None] = {}
    version: Version | None = None


class ComputeTokenRequest(Struct, forbid_unknown_fields=True):
    acts_as: str | None = None


class ComputeToken(TypedDict):
    token: str


class AddedCompute(ComputeDetail, ComputeToken):
    pass


class ClusterSettings(TypedDict):
    settings: dict[str, str]
    text: str


def _compute(call: Call, id: str) -> Compute:
    return visible(call.access).get(uid=id)


@router.get("v1/computes")
def list_computes(call: Call, query: ComputeQuery) -> Page[ComputeDetail]:
    """The computes of the workspaces that you see, or of one of them, given by its ID."""
    rows = visible(call.access)
    rows = rows.filter(workspace__uid=query.workspace) if query.workspace else rows
    return page(call, query, rows, lambda found: [detail(call.access, x) for x in found])


@router.route("POST", "v1/computes", Scope.ALL, 201)
def add_compute(call: Call, body: NewCompute) -> AddedCompute:
    """Add a compute to a workspace, given by its name. Its token is shown only now."""
    compute = computes.add(call.access, body.name, body.workspace, body.spark_conf)
    token = computes.new_token(call.access, compute)
    return {**detail(call.access, compute), "token": token}


@router.route("GET", "v1/computes/lookup", Scope.INGEST, for_computes=True)
def find_compute(call: Call, query: NameQuery) -> ComputeSummary:
    """What is needed to run on a compute, by its name and, if need be, its workspace's."""
    return summary(find(call.access, query.name, query.workspace))


@router.get("v1/computes/{id}")
def get_compute(call: Call, id: str) -> ComputeDetail:
    """One compute, with the number of events that were turned away while capture was off."""
    return detail(call.access, _compute(call, id))


@router.route("PATCH", "v1/computes/{id}", Scope.ALL)
def configure_compute(call: Call, id: str, body: Reconfiguration) -> ComputeDetail:
    """Replace the Spark configuration, or make `changes` to it, where null removes a key."""
    compute = _compute(call, id)
    computes.configure(call.access, compute, body.spark_conf, body.changes, body.version)
    return detail(call.access, compute)


@router.route("DELETE", "v1/computes/{id}", Scope.ALL, 204)
def remove_compute(call: Call, id: str, query: Versioned) -> None:
    """Remove a compute and end its token. Its runs and their lineage stay."""
    computes.remove(call.access, _compute(call, id), query.version)


@router.get("v1/computes/{id}/settings")
def get_compute_settings(call: Call, id: str, query: SettingsQuery) -> ClusterSettings:
    """The Spark settings to paste into a cluster, with a placeholder for the token."""
    compute = _compute(call, id)
    server = settings.PUBLIC_URL or call.request.build_absolute_uri("/")
    conf, workspace = compute.spark_conf, compute.workspace.name
    values = listener.to_paste(conf, compute.name, workspace, server, query.scala)
    return {"settings": values, "text": write_properties(values)}


@router.route("POST", "v1/computes/{id}/token", Scope.ALL, 201)
def replace_compute_token(call: Call, id: str, body: ComputeTokenRequest) -> ComputeToken:
    """End the compute's token, and make another.

    It only sends events, with your privileges. An administrator may name another user.
    """
    return {"token": computes.new_token(call.access, _compute(call, id), body.acts_as)}


@router.route(
    "POST",
    "v1/computes/{id}/lineage",
    Scope.INGEST,
    takes=dict[str, Any],
    for_computes=True,
    share=Share.EVENTS,
)
def send_compute_event(call: Call, id: str) -> Accepted:
    """Send one OpenLineage event from a compute, with a token of your own."""
    return take_event(call, _compute(call, id))
