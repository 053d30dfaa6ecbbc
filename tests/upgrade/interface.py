"""Prints this version's public interface as JSON: `python -m tests.upgrade.interface`.

It goes by entry points alone, so that moving a module changes nothing in it.
"""

import json
import os
import pkgutil
import re
import runpy
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import msgspec
from click.testing import CliRunner
from django.apps import apps
from django.urls import get_resolver

from tests.support.server import Server

PREFIX = "HEADWATER_"
# Each setting is tried with a value that can be recognised afterwards.
MARK = "7777"
SAMPLES = {
    "HEADWATER_BROKER_URL": f"redis://broker.example/{MARK}",
    "HEADWATER_DATABASE_URL": f"postgresql://ana@db.example/{MARK}",
    "HEADWATER_PUBLIC_URL": f"https://{MARK}.example",
    "HEADWATER_LOG_FORMAT": "json",
    "HEADWATER_LOG_LEVEL": "info",
}
# Some settings are read only when one of these is given.
ENABLERS = ("HEADWATER_DATABASE_URL", "HEADWATER_PUBLIC_URL")
# Structs that are arrays count as stored, and others as not, except for these.
NOT_STORED = {"Arrival", "Unreadable", "Bound", "Value", "Message", "Reply", "_Changes", "_Body"}
STORED_AS_OBJECTS = {"Options", "Pins"}
PARAMETER_KEYS = ("required", "nargs", "multiple", "default", "envvar", "is_flag", "count")


def commands(command, path="headwater"):
    """Each command's arguments by position, and its flags by each of their spellings."""
    context = click.Context(command)
    arguments, flags = [], {}
    for parameter in command.get_params(context):
        info = parameter.to_info_dict()
        described = {key: info.get(key) for key in PARAMETER_KEYS}
        described["type"] = {key: x for key, x in info["type"].items() if key != "name"}
        if isinstance(parameter, click.Argument):
            arguments.append(described)
        else:
            flags |= dict.fromkeys(parameter.opts + parameter.secondary_opts, described)
    found = {path: {"arguments": arguments, "flags": flags}}
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            found |= commands(command.get_command(context, name), f"{path} {name}")
    return found


@contextmanager
def variables_read():
    names, read = set(), type(os.environ).__getitem__

    def spy(environment, name):
        if name.startswith(PREFIX):
            names.add(name)
        return read(environment, name)

    with patch.object(type(os.environ), "__getitem__", spy):
        yield names


def _leaves(value, path=()):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*path, key))
    else:
        yield path, str(value).replace(str(Path.home()), "~")


def _django_settings(variables):
    with patch.dict(os.environ, variables):
        loaded = runpy.run_module("lineage_app.settings")
    return dict(_leaves({name: value for name, value in loaded.items() if name.isupper()}))


def settings():
    """For each variable, the values that it changes, as [by default, with its sample].

    Django's names for those values are left out, as they are not public.
    """
    enablers = {name: SAMPLES[name] for name in ENABLERS}
    with variables_read() as names:
        _django_settings({})
        _django_settings(enablers)
    found = {}
    for name in sorted(names):
        others = {} if name in (*ENABLERS, "HEADWATER_HOME") else dict(enablers)
        if name == "HEADWATER_ALLOWED_HOSTS":
            del others["HEADWATER_PUBLIC_URL"]
        sample = f"~/{MARK}" if name == "HEADWATER_HOME" else SAMPLES.get(name, MARK)
        before, after = _django_settings(others), _django_settings(others | {name: sample})
        changes = {
            (before.get(key), value)
            for key, value in after.items()
            if before.get(key) != value and (key in before or MARK in value)
        }
        found[name] = sorted(changes, key=str)
    return found


def client_settings(main, server):
    """The variables that make a command work on a server."""
    given = {"HEADWATER_URL": server.url, "HEADWATER_TOKEN": server.token}
    with patch.dict(os.environ, given), variables_read() as names:
        result = CliRunner().invoke(main, ["query", "SELECT 1"])
    assert result.exit_code == 0, result.output
    return {name: [] for name in sorted(names & set(given))}


def _subclasses(cls):
    for subclass in cls.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def modules():
    """The name of each module of the product."""
    for package in map(import_module, ("catalog", "lineage_app")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                yield module.name


def stored_structs():
    for name in modules():
        import_module(name)
    found = [
        {"name": x.__name__, "fields": x.__struct_encode_fields__, "schema": msgspec.json.schema(x)}
        for x in set(_subclasses(msgspec.Struct))
        if x.__name__ in STORED_AS_OBJECTS
        or (x.__struct_config__.array_like and x.__name__ not in NOT_STORED)
    ]
    return sorted(found, key=lambda struct: (struct["name"], struct["fields"]))


def tables():
    return {
        model._meta.db_table: [field.column for field in model._meta.local_concrete_fields]
        for model in apps.get_app_config("catalog").get_models(include_auto_created=True)
    }


def addresses(patterns, prefix="/"):
    """Pages and routes alike, also those that the OpenAPI document leaves out."""
    for entry in patterns:
        address = prefix + re.sub(r"<.*?>", "{}", str(entry.pattern))
        if hasattr(entry, "url_patterns"):
            yield from addresses(entry.url_patterns, address)
        else:
            yield address


def describe(server):
    [script] = set(entry_points(group="console_scripts", name="headwater"))
    main = script.load()
    found = {"settings": settings() | client_settings(main, server)}
    application = import_module("lineage_app.asgi").application
    celery = import_module("lineage_app.celery").app
    celery.loader.import_default_modules()
    assert callable(application)
    return found | {
        "server defaults": [f"{k}={v}" for k, v in os.environ.items() if k.startswith(PREFIX)],
        "entry points": [f"{script.name} = {script.value}", os.environ["DJANGO_SETTINGS_MODULE"]],
        "tasks": sorted(name for name in celery.tasks if not name.startswith("celery.")),
        "addresses": sorted(set(addresses(get_resolver().url_patterns))),
        "commands": commands(main),
        "tables": tables(),
        "stored structs": stored_structs(),
        "openapi": server.get("openapi.json"),
    }


def main():
    for name in [name for name in os.environ if name.startswith((PREFIX, "DJANGO_"))]:
        del os.environ[name]
    with TemporaryDirectory() as folder:
        # The default home is in the user's, so this gives it a user's home of its own.
        os.environ["HOME"] = str(Path(folder).resolve())
        server = Server(Path(folder, "server"))
        try:
            for home in (".headwater", MARK):
                Path(folder, home).mkdir()
                Path(folder, home, "secret_key").write_text("stored")
            print(json.dumps(describe(server), indent=1, default=str))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
