"""`headwater import dbt`."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import click

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.encoding import encoding_option
from catalog.commands.importing import Importing
from catalog.commands.summary_output import Output, output_options
from catalog.readers.dbt.spec import Node
from catalog.summary.shapes import ImportChanges
from catalog.text.plurals import counted

NODE_TYPES = ("model", "seed", "snapshot", "semantic model", "metric", "exposure")


@click.command("dbt")
@click.argument("target_dir", type=click.Path(path_type=Path))
@click.option("--namespace", help="The warehouse, such as postgres://db:5432.")
@click.option("--profiles-dir", type=click.Path(path_type=Path), help="Where profiles.yml is.")
@click.option("--target", help="The profile's target that the project was built with.")
@click.option("--workspace", help="Where the processes are listed; dbt by default.")
@encoding_option
@as_user
@output_options
def command(
    target_dir: Path,
    namespace: str | None,
    profiles_dir: Path | None,
    target: str | None,
    workspace: str | None,
    encoding: str | None,
    user: str | None,
    output: Output,
) -> None:
    """A dbt project's manifest.json and catalog.json. It replaces the project's last import."""
    from catalog.sources.dbt.target_folder import CATALOG, TargetFolder

    folder = TargetFolder(target_dir, encoding)
    namespace = namespace or folder.namespace(profiles_dir, target)
    if not namespace and (profiles_dir or target):
        raise click.ClickException(
            "No such target in profiles.yml fits the manifest and names a host. Give --namespace."
        )
    request = {
        "manifest": folder.manifest,
        "catalog": folder.catalog,
        "run_results": folder.results,
        "namespace": namespace,
        "workspace": workspace,
    }
    with connect(user) as client, Importing("dbt", "", output) as importing:
        importing.show("Recording")
        outcome = client.post("dbt", request)
        importing.name = f"{outcome['project']} in {outcome['namespace']}"
        if folder.catalog is None:
            importing.note(str(target_dir), f"It has no {CATALOG}, so some columns may be unknown.")
        if folder.results_fault:
            importing.note(str(target_dir), f"No test results were read. {folder.results_fault}")
        if left_out := outcome.get("tests_left_out"):
            listed = ", ".join(left_out)
            importing.note(
                str(target_dir), f"Test results need MODIFY, and were left out: {listed}."
            )
        recorded, changed = Counter[str](), Counter[bool | None]()
        importing.holds(outcome)
        for key, node in outcome["nodes"].items():
            importing.report(key, node, partial(_compiled_sql, folder.manifest.nodes, key))
            kind = key.partition(".")[0].replace("_", " ")
            importing.read[f"dbt {kind}"] += 1
            if not node["refused"]:
                recorded[kind] += 1
                changed[node.get("is_changed")] += 1
        for name in outcome["retired"]:
            importing.note(name, "It has left the project, so it is retired.")
        # An older server does not say what has changed.
        new, same = (None, None) if changed[None] else (changed[True], changed[False])
        importing.changes = ImportChanges("node", new, same, len(outcome["retired"]))
        nodes = ", ".join(counted(recorded[x], x) for x in NODE_TYPES if recorded[x]) or "0 models"
        importing.finish(client, importing.with_gaps(f"Recorded {nodes} of {importing.name}"))


def _compiled_sql(nodes: Mapping[str, Node], key: str) -> str | None:
    """The lines of a model's gaps are those of its compiled SQL."""
    return (nodes[key].compiled_code or nodes[key].compiled_sql) if key in nodes else None
