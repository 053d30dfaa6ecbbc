"""The caller: preferences, and what has been captured for them."""

from datetime import datetime
from typing import Annotated, Literal, TypedDict, cast

from django.db import transaction
from msgspec import Meta

from catalog.models import Profile
from catalog.questions import browse
from catalog.readers.source_labels import SourceLabel, label_sources
from catalog.routing.router import Call, Router, Scope
from catalog.runtime import watching
from catalog.sources.events.routes import backlog

router = Router("Account")
Depth = Annotated[int, Meta(ge=0, le=100)]
Theme = Literal["system", "light", "dark"]


class Preferences(TypedDict):
    upstream_depth: Depth
    downstream_depth: Depth
    theme: Theme


class PreferencesChange(TypedDict, total=False):
    upstream_depth: Depth
    downstream_depth: Depth
    theme: Theme


DEFAULTS: Preferences = {"upstream_depth": 3, "downstream_depth": 3, "theme": "system"}


class Me(TypedDict):
    username: str
    is_admin: bool
    has_password: bool
    preferences: Preferences


class Overview(TypedDict):
    has_datasets: bool
    last_captured_at: datetime | None
    pending: int
    failed: int
    #: Under `headwater explore`: how many times it has read its folder.
    folder_readings: int | None
    #: It changes when the set of datasets that you may see does.
    catalog_version: str


@router.get("v1/me")
def get_me(call: Call) -> Me:
    """Who you are."""
    chosen = Profile.objects.filter(user=call.user).values_list("preferences", flat=True).first()
    return {
        "username": call.user.username,
        "is_admin": call.access.is_admin,
        "has_password": call.user.has_usable_password(),
        "preferences": DEFAULTS | cast(PreferencesChange, chosen or {}),
    }


@router.route("PATCH", "v1/me/preferences", Scope.ALL)
def set_preferences(call: Call, body: PreferencesChange) -> Preferences:
    """Change some of your preferences."""
    with transaction.atomic():
        profile, _ = Profile.objects.select_for_update().get_or_create(user=call.user)
        profile.preferences |= body
        profile.save()
    return DEFAULTS | cast(PreferencesChange, profile.preferences)


@router.get("v1/overview")
def get_overview(call: Call) -> Overview:
    """Whether anything has been captured, when, and how many of your events are undone."""
    pending, failed = backlog(call.access.events())
    return {
        "has_datasets": browse.catalogs(call.access).exists(),
        "last_captured_at": browse.last_captured(call.access),
        "pending": pending,
        "failed": failed,
        "folder_readings": watching.readings,
        "catalog_version": browse.version(call.access),
    }


@router.get("v1/source-labels")
def list_source_labels(call: Call) -> list[SourceLabel]:
    """The platform and short name of each source. No two that you may see have one label."""
    return label_sources(call.access.sources().order_by("name").values_list("name", flat=True))
