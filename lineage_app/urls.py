from django.contrib.auth.views import LogoutView
from django.urls import include, path

from catalog.api.routes import ROUTERS
from catalog.routing.views import url_patterns
from catalog.views import accounts, metrics, pages

APP_PAGES = [
    "",
    "lineage",
    "overview",
    "workflows",
    "events",
    "sql",
    "console",
    "access",
    "computes",
    "imports",
    "imports/<id>",
    "links",
    "connections",
    "duplicates",
    "volumes",
    "removed",
    "pipelines",
    "column-lineage",
    "health",
    "preflight",
    "tags",
    "unused",
    *(f"{kind}/<id>" for kind in ("sources", "catalogs", "schemas", "datasets")),
    *(f"{kind}/<id>" for kind in ("workspaces", "processes", "runs", "computes", "pipelines")),
]

urlpatterns = [
    path("api/", include(url_patterns(ROUTERS))),
    path("api/v1/openapi.json", pages.OpenApiDocument.as_view()),
    path("api/docs", pages.api_reference),
    *url_patterns([metrics.router]),
    path("sign-in", accounts.SignIn.as_view()),
    path("sign-in/<int:user_id>/<signature>", accounts.sign_in_by_link),
    path("sign-out", LogoutView.as_view()),
    path("account/password", accounts.password),
    *(path(page, pages.app) for page in APP_PAGES),
]

handler400 = pages.bad_request
handler404 = pages.not_found
handler500 = pages.server_error
