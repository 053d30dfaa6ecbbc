"""Settings come from HEADWATER_* environment variables. See docs/reference/settings.md."""

import os
import secrets
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from catalog.runtime.environment import DEFAULT_EVENT_BYTES, DEFAULT_UPLOAD_BYTES

django_stubs_ext.monkeypatch()

env = environ.Env()
env.prefix = "HEADWATER_"
MEGABYTE = 1024 * 1024

PACKAGE = Path(__file__).resolve().parent
INSTALLED_ASSETS = PACKAGE / "_assets"
IN_CHECKOUT = not INSTALLED_ASSETS.is_dir()

HOME = Path(env.str("HOME", "") or "~/.headwater").expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def _number(name: str, default: int) -> int:
    text = env.str(name, "").strip() or str(default)
    if not (text.isascii() and text.isdecimal()):
        raise ValueError(f"HEADWATER_{name} must be a whole number, and is {text!r}.")
    return int(text)


def _choice(name: str, default: str, *others: str) -> str:
    text = env.str(name, "").strip().lower() or default
    if text not in (default, *others):
        choices = ", ".join((default, *others))
        raise ValueError(f"HEADWATER_{name} must be one of {choices}, and is {text!r}.")
    return str(text)


def _check_sqlite() -> None:
    """Inserts need RETURNING, from 3.35. The first releases of 3.35 give wrong answers."""
    # Imported here, as a Python that was built without it can still use PostgreSQL.
    import sqlite3

    if sqlite3.sqlite_version_info < (3, 35, 5):
        raise ValueError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Headwater needs 3.35.5 or "
            "later. Use a Python with a newer SQLite, such as one from uv or conda-forge, "
            "or set HEADWATER_DATABASE_URL to a PostgreSQL database."
        )


def _stored_secret_key() -> str:
    path = HOME / "secret_key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=HOME) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            # If another process started at the same time, its key stands.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


SECRET_KEY = env.str("SECRET_KEY", "") or _stored_secret_key()
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])
PUBLIC_URL = env.str("PUBLIC_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL:
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise ValueError("HEADWATER_PUBLIC_URL must be like https://lineage.example, with no path.")
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    USE_X_FORWARDED_HOST = True
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _public.netloc
    # Probes, scrapers and local senders call past the proxy, and a redirect would lose an event.
    SECURE_REDIRECT_EXEMPT = [r"^api/(v1|2\.0)/", r"^metrics$"]
    SECURE_HSTS_SECONDS = _number("HSTS_SECONDS", 365 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True

MAX_EVENT_BYTES = _number("MAX_EVENT_BYTES", DEFAULT_EVENT_BYTES)
MAX_BATCH_BYTES = _number("MAX_BATCH_BYTES", 128 * MEGABYTE)
MAX_BATCH_EVENTS = _number("MAX_BATCH_EVENTS", 10_000)
MAX_UPLOAD_BYTES = _number("MAX_UPLOAD_BYTES", DEFAULT_UPLOAD_BYTES)
MAX_STATEMENT_BYTES = _number("MAX_STATEMENT_BYTES", 10 * MEGABYTE)
MAX_STATEMENT_DEPTH = _number("MAX_STATEMENT_DEPTH", 200)
MAX_STATEMENT_SECONDS = _number("MAX_STATEMENT_SECONDS", 30)
MAX_PIPELINE_BYTES = _number("MAX_PIPELINE_BYTES", 2 * MEGABYTE)
MAX_PIPELINE_EXPANDED_BYTES = _number("MAX_PIPELINE_EXPANDED_BYTES", 4 * MEGABYTE)
MAX_PIPELINE_DEPTH = _number("MAX_PIPELINE_DEPTH", 50)
MAX_PIPELINE_STEPS = _number("MAX_PIPELINE_STEPS", 500_000)
MAX_QUERY_SECONDS = _number("MAX_QUERY_SECONDS", 60)
MAX_QUERY_ROWS = _number("MAX_QUERY_ROWS", 100_000)
MAX_QUERY_MEMORY_BYTES = _number("MAX_QUERY_MEMORY_BYTES", 2048 * MEGABYTE)
MAX_EXPORT_NODES = _number("MAX_EXPORT_NODES", 20_000)
STALE_DAYS = _number("STALE_DAYS", 35)
FOLD_GENERATED_NAMES = env.bool("FOLD_GENERATED_NAMES", True)
KEEP_EVENTS_DAYS = _number("KEEP_EVENTS_DAYS", 30)
KEEP_IMPORTS_DAYS = _number("KEEP_IMPORTS_DAYS", 90)
KEEP_RUN_DETAILS_DAYS = _number("KEEP_RUN_DETAILS_DAYS", 180)
PRUNE_SECONDS = max(1, _number("PRUNE_SECONDS", 3600))
# Under the five seconds after which OpenLineage's clients give up.
DATABASE_WAIT_SECONDS = _number("DATABASE_WAIT_SECONDS", 4)

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "headwater.sqlite3"}
    }
_options = DATABASES["default"].setdefault("OPTIONS", {})
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    _check_sqlite()
    _options["transaction_mode"] = "IMMEDIATE"
    _options["timeout"] = DATABASE_WAIT_SECONDS
    _options["init_command"] = "PRAGMA synchronous=FULL; PRAGMA cache_size=-65536"
else:
    _options.setdefault("connect_timeout", max(2, DATABASE_WAIT_SECONDS))
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    if _pool_size := _number("DATABASE_POOL_SIZE", 0):
        _options["pool"] = {"min_size": 1, "max_size": _pool_size, "timeout": DATABASE_WAIT_SECONDS}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = env.str("BROKER_URL", "")
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "max_retries": 1}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular_sidecar",
    "axes",
    "catalog",
]
MIDDLEWARE = [
    "catalog.views.metrics.RequestTimer",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "catalog.views.middleware.Guard",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "lineage_app.urls"
# Where a local command finds the routes.
API_ROUTERS = "catalog.api.routes.ROUTERS"
APPEND_SLASH = False
LOGIN_URL = "/sign-in"
LOGIN_REDIRECT_URL = "/"
CSRF_FAILURE_VIEW = "catalog.views.accounts.stale_form"
LOGOUT_REDIRECT_URL = LOGIN_URL
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in ("MinimumLengthValidator", "CommonPasswordValidator")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT = _number("SIGN_IN_TRIES", 5)
AXES_COOLOFF_TIME = timedelta(minutes=_number("SIGN_IN_LOCK_MINUTES", 10))
# By name alone, as behind a proxy all users have one address, and a guesser may have many.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_VERBOSE = False
AXES_SENSITIVE_PARAMETERS = ["next", "csrfmiddlewaretoken"]
AXES_LOCKOUT_CALLABLE = "catalog.views.accounts.locked_out"
# The first objects to locking by name. The second wants the domain on browsers' preload list,
# which is for its owner to ask.
SILENCED_SYSTEM_CHECKS = ["axes.W006", "security.W021"]
TIME_ZONE = "UTC"
USE_I18N = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [(PACKAGE.parent if IN_CHECKOUT else INSTALLED_ASSETS) / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [
    PACKAGE.parent / "frontend" / "static" if IN_CHECKOUT else INSTALLED_ASSETS / "static"
]
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = IN_CHECKOUT
# The entry files keep their names from one version to the next, so browsers must ask again.
WHITENOISE_MAX_AGE = 0

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "catalog.api.authentication.BearerAuthentication",
        "catalog.api.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "catalog.api.negotiation.AnyAccept",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "catalog.api.errors.problem_response",
}

LOG_FORMAT = _choice("LOG_FORMAT", "text", "json")
LOG_LEVEL = _choice("LOG_LEVEL", "warning", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "lineage_app.logs.TextFormatter"},
        "json": {"()": "lineage_app.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
        # It would tell of each look at the inbox.
        "celery": {"level": "WARNING"},
    },
}
