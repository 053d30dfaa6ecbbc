"""The `headwater` command."""

import os
from importlib import import_module

import click

# Loaded on demand, so that `analyze` starts without Django.
COMMANDS = {
    "analyze": "analyze:analyze",
    "backup": "backups:backup",
    "compute": "computes:compute_commands",
    "diff": "diff:diff",
    "explore": "explore:explore",
    "export": "export:export_commands",
    "grant": "users:grant",
    "group": "users:group_commands",
    "health": "health:health",
    "impact": "impact:impact",
    "import": "imports:import_",
    "preflight": "preflight:preflight",
    "prune": "backups:prune",
    "query": "console:query",
    "removals": "removals:removal_commands",
    "remove": "removals:remove",
    "reread": "backups:reread",
    "restore": "backups:restore",
    "revoke": "users:revoke",
    "run": "run:run",
    "scheduler": "serve:scheduler",
    "serve": "serve:serve",
    "source": "alias_rules:source_commands",
    "tag": "tags:tag_commands",
    "token": "users:token",
    "unused": "health:unused",
    "user": "users:user_commands",
    "volume": "alias_rules:volume_commands",
    "worker": "serve:worker",
}
# These cannot work on a server.
LOCAL = (
    "backup",
    "grant",
    "group",
    "prune",
    "reread",
    "restore",
    "revoke",
    "source",
    "token",
    "user",
    "volume",
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), attribute)
        return command


@click.group(cls=LazyGroup)
@click.version_option(package_name="headwater")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Record and explore how tables and columns feed each other."""
    if ctx.invoked_subcommand in LOCAL and os.environ.get("HEADWATER_URL", "").strip():
        click.echo(
            f"Warning: `headwater {ctx.invoked_subcommand}` ignores HEADWATER_URL, and works on "
            "the database of HEADWATER_HOME or HEADWATER_DATABASE_URL.",
            err=True,
        )
