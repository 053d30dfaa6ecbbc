"""The parts of dbt's artifacts that Headwater reads. Other fields are ignored."""

import re
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from catalog.facts import BadInputError, Gap

T = TypeVar("T")
ESCAPED_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


class Part(Struct, kw_only=True, omit_defaults=True):
    pass


class Metadata(Part):
    generated_at: str | None = None
    invocation_id: str | None = None
    adapter_type: str | None = None
    project_name: str | None = None


class Meta(Part):
    owner: Any = None


class Owner(Part):
    name: str | None = None
    email: str | list[str] | None = None


class Config(Part):
    materialized: str | None = None
    group: str | None = None
    tags: list[str] | str | None = None
    meta: Meta | None = None
    snapshot_meta_column_names: dict[str, str | None] | None = None
    unique_key: Any = None
    updated_at: Any = None
    hard_deletes: Any = None
    pre_hook: Any = field(default=None, name="pre-hook")
    post_hook: Any = field(default=None, name="post-hook")


class Described(Part):
    name: str = ""
    description: str | None = None
    tags: list[str] | str | None = None
    config: Config | None = None


class DocumentedColumn(Described):
    data_type: str | None = None


class Dependencies(Part):
    nodes: list[str] = []


class Dependent(Part):
    depends_on: Dependencies | None = None


class Checksum(Part):
    checksum: str | None = None
    #: In a checkout, each that dbt might give the file.
    forms: list[str] = []


class RenderedSql(Part):
    sql: str
    #: For each line of `sql`, the line of the node's file. Empty if they are the same.
    lines: tuple[int, ...] = ()


class Rendering(Part):
    """What Headwater made of a node's file, in place of what dbt would compile."""

    #: One for each way that its conditions can go.
    queries: list[RenderedSql] = []
    hooks: list[RenderedSql] = []
    #: A seed's header.
    columns: list[str] = []
    gaps: list[Gap] = []
    #: The file as it was written, if it is one of SQL.
    text: str = ""


class GenericTestArguments(Part):
    #: Jinja that calls `ref` or `source` for the table that is tested.
    model: str = ""


class GenericTest(Part):
    kwargs: GenericTestArguments = field(default_factory=GenericTestArguments)


class Node(Described, kw_only=True):
    """A model, seed, snapshot, source or exposure, or something that makes no dataset."""

    resource_type: str = ""
    package_name: str | None = None
    original_file_path: str | None = None
    depends_on: Dependencies | None = None
    meta: Meta | None = None

    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    relation_name: str | None = None
    columns: dict[str, DocumentedColumn] = {}
    language: str | None = None
    compiled_code: str | None = None
    #: Its name before manifest v7.
    compiled_sql: str | None = None
    checksum: Checksum | None = None
    rendering: Rendering | None = None

    source_name: str | None = None
    identifier: str | None = None
    source_meta: Meta | None = None

    attached_node: str | None = None
    column_name: str | None = None
    test_metadata: GenericTest | None = None

    label: str | None = None
    type: str | None = None
    url: str | None = None
    maturity: str | None = None
    owner: Owner | str | None = None

    def __post_init__(self) -> None:
        for key, column in self.columns.items():
            column.name = column.name or key

    @property
    def materialized(self) -> str | None:
        return self.config.materialized if self.config else None

    @property
    def is_python(self) -> bool:
        return self.language == "python"

    @property
    def sql(self) -> str | None:
        return None if self.is_python else self.compiled_code or self.compiled_sql

    @property
    def queries(self) -> list[RenderedSql]:
        if self.rendering:
            return self.rendering.queries
        return [RenderedSql(self.sql)] if self.sql else []


class SemanticModel(Node, kw_only=True):
    """Its parts have several forms, which `semantic.definitions` reads."""

    entities: Any = None
    dimensions: Any = None
    measures: Any = None
    defaults: Any = None
    primary_entity: Any = None


class Metric(Node, kw_only=True):
    type_params: Any = None
    filter: Any = None

    #: These are of the form before dbt 1.6.
    calculation_method: Any = None
    expression: Any = None
    old_expression: Any = field(default=None, name="sql")
    timestamp: Any = None
    dimensions: Any = None
    filters: Any = None


class NodeGroup(Part):
    name: str
    owner: Owner | None = None


class Macro(Part):
    macro_sql: str | None = None


class CheckedOut(Part):
    """Marks a manifest that Headwater made from a project's files.

    A database or schema that only a profile would give is an `unknowns.unknown`.
    """

    #: The packages that were read, if others are not installed.
    only_packages: list[str] | None = None
    #: The nodes that are disabled here, but that other variables or another target may enable.
    switched_off: list[str] = []
    #: Some file of YAML could not be read, so what it declares is missing.
    is_partial: bool = False


class Manifest(Part, kw_only=True):
    metadata: Metadata = field(default_factory=Metadata)
    nodes: dict[str, Node]
    sources: dict[str, Node] = {}
    exposures: dict[str, Node] = {}
    groups: dict[str, NodeGroup] = {}
    metrics: dict[str, Metric] = {}
    semantic_models: dict[str, SemanticModel] = {}
    saved_queries: dict[str, Dependent] = {}
    macros: dict[str, Macro] = {}
    checked_out: CheckedOut | None = None

    def __post_init__(self) -> None:
        sections = self.nodes, self.sources, self.exposures, self.metrics, self.semantic_models
        for key, node in (item for section in sections for item in section.items()):
            node.resource_type = node.resource_type or key.partition(".")[0]
            node.name = node.name or key.rpartition(".")[2]


class TableMetadata(Part):
    type: str | None = None
    database: str | None = None
    comment: str | None = None


class RealColumn(Part):
    name: str = ""
    type: str | None = None
    index: float = 0
    comment: str | None = None


class RealTable(Part, kw_only=True):
    metadata: TableMetadata = field(default_factory=TableMetadata)
    columns: dict[str, RealColumn] = {}

    def __post_init__(self) -> None:
        for key, column in self.columns.items():
            column.name = column.name or key


class Catalog(Part, kw_only=True):
    metadata: Metadata | None = None
    nodes: dict[str, RealTable]
    sources: dict[str, RealTable] = {}


class RunArguments(Part):
    target: str | None = None


class NodeResult(Part):
    unique_id: str = ""
    status: str | None = None


class RunResults(Part):
    metadata: Metadata = field(default_factory=Metadata)
    args: RunArguments = field(default_factory=RunArguments)
    results: list[NodeResult] = []


def last_target(run_results: str) -> str | None:
    """The `--target` of the command that wrote run_results.json."""
    try:
        return read_artifact(run_results, RunResults).args.target
    except BadInputError:
        return None


def read_artifact(text: str, shape: type[T]) -> T:
    if "\\u0000" in text:
        text = ESCAPED_NUL.sub(r"\1\\ufffd", text)
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.DecodeError as error:
        raise BadInputError(f"It is not a dbt {shape.__name__.lower()}. {error}") from None
    except RecursionError:
        raise BadInputError("It is nested too deeply.") from None
