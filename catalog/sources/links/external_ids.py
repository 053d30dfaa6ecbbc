"""Stores the IDs that a file gives to its objects, and lists its catalogs and schemas."""

from collections.abc import Iterable, Iterator, Mapping, Set

from catalog import facts
from catalog.facts import DatasetName
from catalog.ingest.identity import Containers
from catalog.ingest.turns import in_turns
from catalog.models import Catalog, Schema, bulk
from catalog.models.links import ExternalId, LinkFile
from catalog.names.rows import stored_rows
from catalog.readers import names
from catalog.readers.links.associations import Level
from catalog.readers.links.bundle import Node, dotted
from catalog.sources.links.turns import Turns

Stored = ExternalId.Level
#: A level, a row and a column.
Target = tuple[str, int, str | None]


def store_objects(
    file: LinkFile, nodes: list[Node], declared: Set[DatasetName], source: str | None, turns: Turns
) -> None:
    """Call it once the `declared` datasets are recorded."""
    rows, targets = stored_rows(declared), dict[Node, Target]()
    for node in nodes:
        if node.level in (Level.DATASET, Level.COLUMN) and (row := rows.get(node.dataset)):
            targets[node] = Stored.DATASET.value, row.pk, node.column
    sources = {source, *(name.namespace for name in rows)}
    others = [x for x in nodes if x.level not in (Level.DATASET, Level.COLUMN)]
    with turns.take():
        containers = dict(_containers(x for x in others if x.dataset.namespace in sources))
        _list_empty_containers(file, containers)
    targets |= containers
    _store_ids(file, {x.row.external_id: targets[x] for x in nodes if x in targets}, turns)


def _containers(nodes: Iterable[Node]) -> Iterator[tuple[Node, Target]]:
    containers = Containers()
    for node in nodes:
        namespace, parts = node.dataset.namespace, node.parts
        if not parts:
            yield node, (Stored.SOURCE.value, containers.source(namespace), None)
        elif node.is_catalog:
            yield node, (Stored.CATALOG.value, containers.catalog(namespace, ".".join(parts)), None)
        else:
            inside = dotted(namespace, (*parts, "table"))
            place = names.place(inside, facts.DatasetKind.TABLE)
            schema = containers.schema(namespace, place.catalog, place.schema)
            yield node, (Stored.SCHEMA.value, schema, None)


def _list_empty_containers(file: LinkFile, targets: dict[Node, Target]) -> None:
    """Lists the file's catalogs and schemas in the tree, even while they are empty."""
    for level, rows in (
        (Stored.CATALOG, Catalog.objects.filter(source=file.source_id or 0)),
        (Stored.SCHEMA, Schema.objects.filter(catalog__source=file.source_id or 0)),
    ):
        rows.update(declared=False)
        defined = [pk for found, pk, _ in targets.values() if found == level]
        rows.filter(pk__in=bulk.among(defined)).update(declared=True)


def _store_ids(file: LinkFile, wanted: dict[str, Target], turns: Turns) -> None:
    wanted.pop("", None)
    rows = file.external_ids.values_list("text", "pk", "level", "object_id", "column")
    known = {text: (pk, tuple(target)) for text, pk, *target in rows}
    for gone in in_turns(pk for text, (pk, _) in known.items() if text not in wanted):
        with turns.take():
            bulk.delete(ExternalId, gone)
    moved = {pk: wanted[text] for text, (pk, was) in known.items() if wanted.get(text, was) != was}
    for some in in_turns(moved.items()):
        with turns.take():
            bulk.update(ExternalId, "level object_id column", dict(some))
    for new in in_turns(sorted(wanted.keys() - known.keys())):
        with turns.take():
            _add_ids(file, new, wanted)


def _add_ids(file: LinkFile, new: list[str], wanted: Mapping[str, Target]) -> None:
    used = ExternalId.objects.filter(reference_id__in=bulk.of(new))
    taken = set(used.values_list("reference_id", flat=True))
    # An ID in the form of another file's could pass for one of that file's objects.
    prefixes = tuple(f"{uid}://" for uid in LinkFile.objects.values_list("uid", flat=True))
    taken.update(text for text in new if text.startswith(prefixes))
    bulk.insert(
        ExternalId,
        "file_id text reference_id level object_id column",
        [(file.pk, x, f"{file.uid}://{x}" if x in taken else x, *wanted[x]) for x in new],
    )
