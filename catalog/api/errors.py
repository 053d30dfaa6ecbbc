"""Every refusal is JSON with a `detail`."""

import logging
from typing import Any, NotRequired, TypedDict

import msgspec
from django.apps import apps
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpResponse
from rest_framework.exceptions import APIException, NotAuthenticated

from catalog.access import ForbiddenError
from catalog.facts import BadInputError, OverLimitError
from catalog.models.outages import is_full, is_too_large, is_unavailable
from catalog.models.versions import ConflictError
from catalog.names.lookup import AmbiguousError, Candidate, NameLookupError
from catalog.questions.console.protocol import QueryError
from catalog.routing.router import json_response

RETRY_SECONDS = 2
DATABRICKS_CODES = {
    400: "INVALID_PARAMETER_VALUE",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "RESOURCE_DOES_NOT_EXIST",
    503: "TEMPORARILY_UNAVAILABLE",
}

logger = logging.getLogger(__name__)


class Conflict(TypedDict):
    """The thing as it is now. `current` is null if it has no text to show."""

    version: str
    current: str | None


class Problem(TypedDict):
    detail: str
    candidates: NotRequired[list[Candidate]]
    conflict: NotRequired[Conflict]
    line: NotRequired[int]
    column: NotRequired[int]


class DatabricksProblem(TypedDict):
    error_code: str
    message: str


def problem(status: int, detail: str) -> HttpResponse:
    response = json_response({"detail": detail}, status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if status == 503:
        response["Retry-After"] = str(RETRY_SECONDS)
    return response


def database_unavailable(error: Exception) -> HttpResponse:
    cause = "The disk is full" if is_full(error) else "The database is unavailable or busy"
    logger.warning("%s: %s", cause, error)
    return problem(503, f"{cause}. Try again.")


def problem_response(error: Exception, context: Any) -> HttpResponse | None:
    response = response_to(error)
    if response and context["request"].path.startswith("/api/2.0/"):
        code = DATABRICKS_CODES.get(response.status_code, "BAD_REQUEST")
        detail = msgspec.json.decode(response.content)["detail"]
        response.content = msgspec.json.encode(DatabricksProblem(error_code=code, message=detail))
    return response


def _not_found(error: ObjectDoesNotExist) -> str:
    """The same words for a hidden thing and a missing one, so that they cannot be told apart."""
    models = (x for x in apps.get_models() if isinstance(error, x.DoesNotExist))  # type: ignore[attr-defined]
    kind = next((model._meta.verbose_name for model in models), "object")
    return f"No {kind} has this ID. It may have been removed, or you may not have access to it."


def response_to(error: Exception) -> HttpResponse | None:
    match error:
        case NameLookupError():
            status = 409 if isinstance(error, AmbiguousError) else 404
            return json_response({"detail": str(error), "candidates": error.candidates}, status)
        case QueryError():
            place = {"line": error.place.line, "column": error.place.column} if error.place else {}
            return json_response({"detail": str(error), **place}, 400)
        case ConflictError():
            conflict = Conflict(version=error.version, current=error.current)
            return json_response({"detail": str(error), "conflict": conflict}, 409)
        case BadInputError():
            return problem(413 if isinstance(error, OverLimitError) else 400, str(error))
        case ForbiddenError():
            return problem(403, str(error))
        case ObjectDoesNotExist():
            return problem(404, _not_found(error))
        case _ if is_unavailable(error):
            return database_unavailable(error)
        case _ if is_too_large(error):
            return problem(400, "A name is too long for the database to index.")
        case NotAuthenticated():
            return problem(401, "Send `Authorization: Bearer TOKEN`. `headwater token` makes one.")
        case APIException():
            return problem(error.status_code, str(error.detail))
    return None
