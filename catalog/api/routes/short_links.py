"""Short links to long views of the explorer."""

from typing import Annotated, TypedDict

from django.utils.crypto import salted_hmac
from msgspec import Meta, Struct

from catalog.models.short_links import ShortLink
from catalog.names.lookup import NotFoundError
from catalog.routing.router import Call, Router, Scope

router = Router("Lineage")
MAX_QUERY_LENGTH = 200_000


class ViewRequest(Struct):
    query: Annotated[
        str,
        Meta(
            description="The query string of an address of the explorer.",
            max_length=MAX_QUERY_LENGTH,
            pattern="^[!-~]+$",
        ),
    ]


class SharedView(TypedDict):
    id: str
    query: str


@router.route("POST", "v1/short-links", Scope.READ)
def shorten(call: Call, body: ViewRequest) -> SharedView:
    """Keep a view of the explorer, which `/lineage?anchor=NAME&view=ID` then opens."""
    uid = salted_hmac("short link", body.query, algorithm="sha256").hexdigest()[:24]
    ShortLink.objects.bulk_create([ShortLink(uid=uid, query=body.query)], ignore_conflicts=True)
    return {"id": uid, "query": body.query}


@router.get("v1/short-links/{id}")
def get_short_link(call: Call, id: str) -> SharedView:
    """The view behind a short link. It says what the long link would, and gives no access."""
    if (link := ShortLink.objects.filter(uid=id).first()) is None:
        raise NotFoundError("No shared view has this ID. Its link may have been cut short.")
    return {"id": link.uid, "query": link.query}
