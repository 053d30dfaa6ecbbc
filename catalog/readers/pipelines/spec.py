"""The format of a definition. These types validate it, and give its JSON Schema."""

from typing import Annotated, Any, Literal, Union

import msgspec
from msgspec import Meta, Struct, field

Name = Annotated[str, Meta(min_length=1, max_length=1000)]
Names = Name | list[Name]
Scalar = str | int | float | bool
Namespace = Annotated[Name, Meta(description="The source, for a name that several have.")]


def listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


class Task(Struct, kw_only=True, tag_field="type"):
    id: Annotated[str, Meta(min_length=1, max_length=200)]
    name: str | None = None
    description: str | None = None
    options: Annotated[dict[str, Any], Meta(description="Kept, and not read.")] = {}

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def sources(self) -> list[str]:
        return []


class Fed(Task, kw_only=True):
    input: Names | None = None
    inputs: Names | None = None

    @property
    def sources(self) -> list[str]:
        return [*listed(self.input), *listed(self.inputs)]


class Paired(Fed, kw_only=True):
    left: Name | None = None
    right: Name | None = None

    @property
    def sources(self) -> list[str]:
        return [*listed(self.left), *listed(self.input), *listed(self.inputs), *listed(self.right)]


class Reader(Task, kw_only=True, tag="reader", forbid_unknown_fields=True):
    """Reads a `dataset`, or a `template` file: all its columns, or those listed."""

    dataset: Name | None = None
    template: Name | None = None
    namespace: Namespace | None = None
    columns: list[Name] | None = None


class Impute(Fed, kw_only=True, tag="impute", forbid_unknown_fields=True):
    """Fills missing values: `columns` gives each column's method or value."""

    columns: dict[Name, Scalar | dict[str, Any]] | list[Name]
    method: Scalar | None = None
    strategy: Scalar | None = None


class Expression(Fed, kw_only=True, tag="expression", forbid_unknown_fields=True):
    """Adds or replaces columns, each with an SQL expression."""

    columns: dict[Name, Scalar | None]


class FilterRows(Fed, kw_only=True, tag="filter_rows", forbid_unknown_fields=True):
    """Keeps the rows that meet an SQL condition."""

    condition: str


class FilterColumns(Fed, kw_only=True, tag="filter_columns", forbid_unknown_fields=True):
    """Keeps, drops, and then renames (old: new). `columns` is another word for `keep`."""

    keep: Names | None = None
    columns: Names | None = None
    drop: Names | None = None
    rename: dict[Name, Name] = {}


class Join(Paired, kw_only=True, tag="join", forbid_unknown_fields=True):
    """`on` is a column, a list of them, pairs (left: right), or an SQL condition."""

    on: Name | list[Name | dict[Name, Name]] | dict[Name, Name] | None = None
    left_on: Names | None = None
    right_on: Names | None = None
    condition: str | None = None
    how: Literal["inner", "left", "right", "full", "outer", "cross", "semi", "anti"] = "inner"
    suffixes: tuple[str, str] = ("", "_right")


class UnionTask(Paired, kw_only=True, tag="union", forbid_unknown_fields=True):
    """Puts the rows of its inputs together, matching columns by name or by position."""

    by: Literal["name", "position"] = "name"
    all: bool = True
    distinct: bool = False


class Measure(Struct, forbid_unknown_fields=True):
    column: Name
    function: Name


Measures = dict[Name, Name | list[Name] | Measure]


class Aggregate(Fed, kw_only=True, tag="aggregate", forbid_unknown_fields=True):
    """Gives its groups and its measures: `total: sum(amount)`, or `amount: sum`."""

    group_by: Names | None = None
    columns: Measures = {}
    aggregations: Measures = {}


class Model(Fed, kw_only=True, tag="model"):
    """Adds `outputs`, each made from all `features`. Other keys are kept, and not read."""

    features: Names
    outputs: Names


class Opaque(Fed, kw_only=True):
    mapping: Annotated[
        dict[Name, Names] | None, Meta(description="For each column given, those it is made from.")
    ] = None
    outputs: Annotated[Names | None, Meta(description="Columns that it adds.")] = None
    passthrough: Annotated[bool, Meta(description="Other columns pass unchanged.")] = False


class Python(Opaque, kw_only=True, tag="python"):
    """pandas code, which is read and never run. A `mapping` is used in its place."""

    code: str = ""
    language: str = "python"


class Code(Opaque, kw_only=True, tag="code"):
    """In any language but Python it stops column lineage, unless it has a `mapping`."""

    code: str = ""
    language: str = ""


class Pca(Opaque, tag="pca"):
    pass


class DeepLearning(Opaque, tag="deep_learning"):
    pass


class FileManagement(Opaque, tag="file_management"):
    pass


class TextAnalysis(Opaque, tag="text_analysis"):
    pass


class Control(Opaque, tag="control"):
    pass


class FactorAnalysis(Opaque, tag="factor_analysis"):
    pass


class Configuration(Struct, kw_only=True):
    """Names a dataset by `subDatasetKey`, or else `subDatasetName`, or else `template`."""

    key: str | None = field(default=None, name="subDatasetKey")
    label: str | None = field(default=None, name="subDatasetName")
    template: str | None = None
    namespace: Namespace | None = None
    active: bool = False

    @property
    def target(self) -> str:
        given = (text.strip() for text in (self.key, self.label, self.template) if text)
        return next(filter(None, given), "")


class Writer(Fed, kw_only=True, tag="writer", forbid_unknown_fields=True):
    """Writes to its one active configuration, or with none to its `dataset` or `template`."""

    configurations: list[Configuration] = []
    dataset: Name | None = None
    template: Name | None = None
    namespace: Namespace | None = None


AnyTask = Union[  # noqa: UP007
    Reader, Impute, Expression, FilterRows, FilterColumns, Join, UnionTask, Aggregate, Model,
    Python, Writer, Code, Pca, DeepLearning, FileManagement, TextAnalysis, Control, FactorAnalysis,
]  # fmt: skip
TYPES: dict[str, type[Task]] = {x.__struct_config__.tag: x for x in AnyTask.__args__}  # type: ignore[attr-defined]


class Head(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=200, pattern=r"\S")]
    description: str | None = None
    namespace: Annotated[Name, Meta(description="The source of its datasets.")] | None = None
    dialect: Annotated[Name, Meta(description="The SQL dialect of its expressions.")] | None = None
    schema: str | None = field(default=None, name="$schema")


class Pipeline(Head, kw_only=True):
    """A Headwater pipeline definition."""

    tasks: Annotated[list[AnyTask], Meta(min_length=1)]


def json_schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | msgspec.json.schema(Pipeline)
