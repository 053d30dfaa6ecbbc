"""Finds a manifest that dbt compiled from the files as they are now. It knows more than they do."""

from typing import NamedTuple, TypeVar

from catalog.facts import BadInputError
from catalog.readers.dbt import spec
from catalog.readers.dbt.checkout.graph import Graph
from catalog.readers.dbt.checkout.nodes import Node
from catalog.readers.dbt.checkout.packages import joined
from catalog.readers.dbt.profiles import fits
from catalog.readers.dbt.project import Project, reference_to
from catalog.readers.repo.folder import Folder
from catalog.readers.unknowns import has_unknown

S = TypeVar("S", bound=spec.Node)


class Artifacts(NamedTuple):
    path: str
    manifest: spec.Manifest
    catalog: spec.Catalog | None
    #: Why it is not used.
    fault: str | None
    #: It was built with the profile's target that the files are read for.
    is_of_target: bool = False


def artifacts_of(folder: Folder, graph: Graph, own: spec.Manifest) -> Artifacts | None:
    """`own` is the manifest that the files give."""
    place = graph.root.place("target-path", "target")
    path, catalog_path = joined(place, "manifest.json"), joined(place, "catalog.json")
    if place == graph.root.folder or path not in folder.with_ignored(place):
        return None
    try:
        manifest = spec.read_artifact(folder.text(path) or "", spec.Manifest)
        text = folder.text(catalog_path)
        catalog = spec.read_artifact(text, spec.Catalog) if text else None
    except BadInputError:
        return Artifacts(path, own, None, "it cannot be read")
    fault = _fault(graph, Project(own), Project(manifest))
    # These need no compiling, and have no checksum that would show an edit.
    manifest.metrics = _of_others(graph, manifest.metrics) | own.metrics
    manifest.semantic_models = _of_others(graph, manifest.semantic_models) | own.semantic_models
    results = folder.text(joined(place, "run_results.json"))
    values, last = graph.target.values, spec.last_target(results or "")
    is_alike = last in (None, values["name"]) and fits(manifest, values["type"], values["database"])
    return Artifacts(path, manifest, catalog, fault, is_alike)


def _of_others(graph: Graph, nodes: dict[str, S]) -> dict[str, S]:
    """Those of the packages that are not installed."""
    return {key: x for key, x in nodes.items() if x.package_name not in graph.contents}


def _fault(graph: Graph, ours: Project, theirs: Project) -> str | None:
    if theirs.name != graph.root.name:
        return "it is of another project"
    if any(x.resource_type != "seed" and not (x.sql or x.is_python) for x in theirs.built.values()):
        return "not all of its models are compiled"
    listed = theirs.manifest.nodes | theirs.manifest.sources | theirs.manifest.exposures
    declared = {node.key: node for node in (*graph.switched_off, *graph.nodes)}
    for key, node in (theirs.built | theirs.manifest.sources | theirs.manifest.exposures).items():
        if node.package_name in graph.contents and key not in declared:
            return f"`{node.name}` has left the project since"
    optional = {*graph.switched_off, *graph.switched_on}
    for key, own in declared.items():
        if (key not in listed and own not in optional) or (
            key in listed and _has_changed(own, listed[key])
        ):
            return f"{own.path} has changed since"
    if any(ours.macros_digest(x) != theirs.macros_digest(x) for x in graph.contents):
        return "a macro has changed since"
    for key in ours.built.keys() & theirs.built.keys():
        is_exact = not (declared[key].rendering.gaps or graph.installation.libraries)
        if is_exact and ours.inputs(key) != theirs.inputs(key):
            return f"`{ours.built[key].name}` reads other tables now"
    for key, node in ours.manifest.exposures.items():
        # The key of what a missing package has is not known.
        now, was = ({y.rpartition(".")[2] for y in x.exposed(key)} for x in (ours, theirs))
        if key in listed and now != was:
            return f"`{node.name}` depends on other things now"
    return None


def _has_changed(own: Node, built: spec.Node) -> bool:
    """By its checksum, and by what YAML says of it."""
    checksum = built.checksum and built.checksum.checksum
    # dbt gives a seed of over a megabyte its path in place of a checksum.
    is_hashed = own.checksums and checksum and not checksum.endswith(".csv")
    if is_hashed and checksum not in own.checksums:
        return True
    table = own.relation.identifier if own.relation and not own.relation.is_cte else None
    if table and not has_unknown(table) and table != reference_to(built).parts[-1]:
        return True
    if (own.materialized == "ephemeral") != (built.materialized == "ephemeral"):
        return True
    notes = {name: x.get("description") for name, x in own.columns.items()}
    written = {"": own.properties.get("description"), **notes}
    stored = {"": built.description} | {name: x.description for name, x in built.columns.items()}
    return any(
        str(text or "").split() != (stored.get(name) or "").split()
        for name, text in written.items()
        if not has_unknown(str(text))
    )
