"""The traits that a project gives a dataset: kind, columns, description, owners and tags."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from catalog.facts import Column, DatasetKind, DatasetName, Output, Trait, TraitKey
from catalog.readers.dbt import spec
from catalog.readers.dbt.partial_schemas import partial_schema
from catalog.readers.dbt.project import Project
from catalog.readers.redact import redact_text

Columns = tuple[Column, ...]
SNAPSHOT_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


def _text(*choices: str | None) -> str | None:
    return next((redact_text(x.strip()) for x in choices if x and x.strip()), None)


def _words(value: object) -> list[str]:
    """YAML gives one or several, and an owner may be written with a name and an address."""
    if isinstance(value, spec.Owner):
        return _words(value.name or value.email)
    if isinstance(value, dict):
        return _words(value.get("name") or value.get("email"))
    if isinstance(value, list):
        return [word for item in value for word in _words(item)]
    return [value.strip()] if isinstance(value, str) and value.strip() else []


def owners(project: Project, node: spec.Node) -> list[str]:
    config = node.config or spec.Config()
    metas = (x.owner for x in (node.meta, config.meta, node.source_meta) if x)
    groups = (x.owner for x in project.manifest.groups.values() if x.name == config.group)
    return next(filter(None, map(_words, (node.owner, *metas, *groups))), [])


def tags(part: spec.Described, column: str | None = None) -> list[dict[str, str | None]]:
    words = _words([part.tags, part.config and part.config.tags])
    return [{"key": word, "value": "", "column": column} for word in dict.fromkeys(words)]


def real_columns(table: spec.RealTable | None) -> Columns:
    found = sorted(table.columns.values(), key=lambda column: column.index) if table else ()
    return tuple(Column(x.name, x.type, _text(x.comment)) for x in found)


def snapshot_columns(renamed: Mapping[str, str | None] | None, deletes: object) -> dict[str, str]:
    """The columns that dbt adds, by their usual names. `deletes` is the setting `hard_deletes`."""
    added = (*SNAPSHOT_COLUMNS, *(["dbt_is_deleted"] if deletes == "new_record" else ()))
    return {name: (renamed or {}).get(name) or name for name in added}


def built_columns(node: spec.Node, selected: Sequence[str], known: Columns) -> Columns:
    """The columns of a model that selects these, with the types that it is known to have had."""
    if node.resource_type == "snapshot":
        config = node.config or spec.Config()
        added = snapshot_columns(config.snapshot_meta_column_names, config.hard_deletes)
        selected = [*selected, *added.values()]
    by_name = {column.name.lower(): column for column in known}
    return tuple(by_name.get(name.lower(), Column(name)) for name in selected)


def _documented(node: spec.Node) -> dict[str, spec.DocumentedColumn]:
    return {column.name.strip('"`').lower(): column for column in node.columns.values()}


def _schema(node: spec.Node, columns: Columns) -> Iterator[Column]:
    documented = _documented(node)
    for column in columns:
        if documentation := documented.get(column.name.lower()):
            description = _text(documentation.description, column.description)
            yield Column(
                column.name, column.type or documentation.data_type, description, column.fields
            )
        else:
            yield column


def _kind(node: spec.Node, real: spec.RealTable | None) -> DatasetKind | None:
    word = node.materialized or (real and real.metadata.type)
    if not word:
        return None
    return DatasetKind.VIEW if "view" in word.lower() else DatasetKind.TABLE


def _traits(name: DatasetName, values: Mapping[TraitKey, object]) -> Iterable[Trait]:
    return (Trait(name, key, msgspec.json.encode(value)) for key, value in values.items() if value)


def of_table(
    project: Project,
    key: str,
    name: DatasetName,
    columns: Columns,
    some: Sequence[str] = (),
    *,
    keeps_notes: bool = False,
) -> Iterator[Trait]:
    """A table's traits. `columns` are all that it has or, if only `some` are known, none."""
    node, real = project.tables[key], project.real(key)
    if key in project.built and not keeps_notes:
        # Any other description of a model's column is one that the project has stopped giving.
        comments = {column.name: column.description for column in real_columns(real)}
        columns = tuple(replace(x, description=comments.get(x.name)) for x in columns)
    spelled = {column.name.lower(): column.name for column in columns}
    column_tags = (tags(x, spelled.get(word, x.name)) for word, x in _documented(node).items())
    yield from _traits(
        name,
        {
            TraitKey.KIND: _kind(node, real),
            TraitKey.DESCRIPTION: _text(node.description, real.metadata.comment if real else None),
            TraitKey.OWNERS: owners(project, node),
            TraitKey.TAGS: [tag for found in (tags(node), *column_tags) for tag in found],
        },
    )
    if columns:
        yield Trait(name, TraitKey.SCHEMA, msgspec.json.encode(tuple(_schema(node, columns))))
    elif some or node.columns:
        listed = {x.name.lower(): x for x in node.columns.values()}
        known = {x.lower(): spec.DocumentedColumn(name=x) for x in some} | listed
        yield partial_schema(
            name, (Column(x.name, x.data_type, _text(x.description)) for x in known.values())
        )


def of_semantic(
    project: Project, node: spec.Node, name: DatasetName, columns: Columns
) -> Iterable[Trait]:
    sort = node.resource_type.replace("_", " ")
    properties = {"Type": node.type, "Label": _text(node.label)}
    return _traits(
        name,
        {
            TraitKey.KIND: DatasetKind.VIEW,
            TraitKey.HIERARCHY: [project.name, f"{sort}s", name.name[:200]],
            TraitKey.DESCRIPTION: _text(node.description),
            TraitKey.OWNERS: owners(project, node),
            TraitKey.TAGS: tags(node),
            TraitKey.STORAGE: {label: value for label, value in properties.items() if value},
            TraitKey.SCHEMA: columns,
        },
    )


def of_exposure(project: Project, node: spec.Node, output: Output[DatasetName]) -> Iterable[Trait]:
    properties = {"Type": node.type, "Address": _text(node.url), "Maturity": node.maturity}
    yield from _traits(
        output.dataset,
        {
            TraitKey.KIND: DatasetKind.DASHBOARD,
            TraitKey.HIERARCHY: [project.name, "exposures", (node.label or node.name)[:200]],
            TraitKey.DESCRIPTION: _text(node.description),
            TraitKey.OWNERS: owners(project, node),
            TraitKey.TAGS: tags(node),
            TraitKey.STORAGE: {label: value for label, value in properties.items() if value},
        },
    )
    # With none, it loses those that it had.
    columns = [Column(flow.source_column) for feed in output.feeds for flow in feed.flows]
    yield Trait(output.dataset, TraitKey.SCHEMA, msgspec.json.encode(columns) if columns else None)


def of_process(project: Project, node: spec.Node) -> dict[str, object]:
    return {
        "type": None,
        "integration": "DBT",
        "job_type": node.resource_type.upper(),
        "description": _text(node.description),
        "owners": owners(project, node),
        "tags": tags(node),
    }
