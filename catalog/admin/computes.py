"""Adds, configures and removes computes. Each needs MODIFY on the compute's workspace."""

import re
from collections.abc import Mapping

from django.contrib.auth.models import User

from catalog.access import Access, ForbiddenError
from catalog.admin import accounts, audit, tokens
from catalog.facts import BadInputError
from catalog.ingest.identity import ensure_named
from catalog.models import Token, Workspace, bulk
from catalog.models.computes import Compute
from catalog.models.versions import require_version
from catalog.readers.spark import configuration
from catalog.readers.spark.properties import write_properties

DEFAULT_WORKSPACE = "default"
MAX_NAME = 100
# The listener's tags, which carry the name, are split at colons and semicolons.
NAME = re.compile(r"\w([\w .@+-]*[\w.@+-])?")
SparkConf = str | Mapping[str, str]


def _require_modify(access: Access, workspace: Workspace | None) -> None:
    access.require_unlimited()
    if not (access.may_modify_workspace(workspace.pk) if workspace else access.is_admin):
        raise ForbiddenError("Managing a compute needs MODIFY on its workspace.")


def _label(compute: Compute) -> str:
    return f"{compute.name} in {compute.workspace.name}"


def conf_text(compute: Compute) -> str:
    return write_properties(dict(sorted(compute.spark_conf.items())))


def _require_version(compute: Compute, version: str | None) -> None:
    compute.refresh_from_db(fields=["spark_conf"])
    require_version(version, conf_text(compute), "The configuration")


def _state(compute: Compute) -> str:
    return f"with capture {'on' if configuration.is_capturing(compute.spark_conf) else 'off'}"


def add(access: Access, name: str, workspace: str, spark_conf: SparkConf) -> Compute:
    """An administrator may name a new workspace."""
    if len(name) > MAX_NAME or not NAME.fullmatch(name):
        raise BadInputError(
            f"{name[:MAX_NAME]!r} is not a valid compute name: use up to {MAX_NAME} letters, "
            "digits, spaces and @ . + - _"
        )
    if not (workspace.strip() and workspace.isprintable() and len(workspace) <= 4 * MAX_NAME):
        raise BadInputError(
            f"{workspace[:MAX_NAME]!r} is not a valid workspace name: "
            f"use 1 to {4 * MAX_NAME} printable characters."
        )
    conf = configuration.checked(spark_conf)
    with bulk.write_lock():
        _require_modify(access, Workspace.objects.filter(name=workspace).first())
        place = ensure_named(Workspace, [workspace])[workspace]
        if Compute.objects.filter(workspace=place, name=name).exists():
            raise BadInputError(f"{workspace} already has a compute named {name!r}.")
        compute = Compute.objects.create(workspace_id=place, name=name, spark_conf=conf)
        audit.note(access, "add compute", f"{_label(compute)}, {_state(compute)}")
    return compute


def configure(
    access: Access,
    compute: Compute,
    whole: SparkConf | None,
    changes: Mapping[str, str | None],
    version: str | None = None,
) -> None:
    _require_modify(access, compute.workspace)
    with bulk.write_lock():
        _require_version(compute, version)
        base = compute.spark_conf if whole is None else configuration.checked(whole)
        compute.spark_conf = configuration.checked(configuration.changed(base, changes))
        compute.save(update_fields=["spark_conf"])
        audit.note(access, "configure compute", f"{_label(compute)}, {_state(compute)}")


def remove(access: Access, compute: Compute, version: str | None = None) -> None:
    """Its runs and their lineage stay."""
    _require_modify(access, compute.workspace)
    with bulk.write_lock():
        _require_version(compute, version)
        compute.tokens.update(revoked=True)
        audit.note(access, "remove compute", _label(compute))
        compute.delete()


def _holder(access: Access, name: str | None) -> User:
    if access.user is None and name is None:
        return accounts.administrator_without_password() or accounts.administrators()[0]
    return tokens.holder(access, name)


def new_token(access: Access, compute: Compute, acts_as: str | None = None) -> str:
    """Replaces the compute's token. It has its holder's privileges, so none are gained."""
    _require_modify(access, compute.workspace)
    with bulk.write_lock():
        user = _holder(access, acts_as)
        if not user.is_active or not Access(user).workspaces().filter(computes=compute).exists():
            raise BadInputError(f"{user.username} is disabled, or cannot see the workspace.")
        compute.tokens.update(revoked=True)
        label = f"compute {_label(compute)}"
        audit.note(access, "add token", f"{label!r} for {user.username}, to send events")
        return accounts.new_token(user, label, Token.Scope.INGEST, compute=compute)
