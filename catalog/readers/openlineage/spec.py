"""The parts of an OpenLineage event that Headwater reads. Unknown fields are legal and ignored."""

from typing import Annotated

from msgspec import Meta, Struct, field

Name = Annotated[str, Meta(min_length=1)]


class Part(Struct, rename="camel", kw_only=True, gc=False):
    pass


class Facet(Part):
    deleted: bool | None = field(default=None, name="_deleted")


class Identifier(Part):
    namespace: Name
    name: Name
    type: str | None = None


class Field(Part):
    name: str
    type: str | None = None
    description: str | None = None
    ordinal_position: int | None = field(default=None, name="ordinal_position")
    fields: list["Field"] | None = None


class SchemaFacet(Facet):
    fields: list[Field] | None = None


class Transformation(Part):
    type: str | None = None
    subtype: str | None = None
    description: str | None = None
    masking: bool | None = None


class InputField(Part):
    namespace: Name
    name: Name
    field: str
    transformations: list[Transformation] | None = None


class OutputField(Part):
    input_fields: list[InputField] | None = None
    transformation_type: str | None = None
    transformation_description: str | None = None


class ColumnLineageFacet(Facet):
    fields: dict[str, OutputField] | None = None
    dataset: list[InputField] | None = None


class LineageSource(Part):
    type: str = "DATASET"
    namespace: Name | None = None
    name: Name | None = None
    field: str | None = None
    transformations: list[Transformation] | None = None


class LineageField(Part):
    inputs: list[LineageSource] | None = None


class LineageEntry(Facet):
    """An entry of a job's `lineage` facet, or the whole of a dataset's."""

    type: str = "DATASET"
    namespace: Name | None = None
    name: Name | None = None
    inputs: list[LineageSource] | None = None
    fields: dict[str, LineageField] | None = None


class JobLineageFacet(Facet):
    entries: list[LineageEntry] | None = None


class SymlinksFacet(Facet):
    identifiers: list[Identifier] | None = None


class LifecycleFacet(Facet):
    lifecycle_state_change: str | None = None
    previous_identifier: Identifier | None = None


class StorageFacet(Facet):
    storage_layer: str | None = None
    file_format: str | None = None


class CatalogFacet(Facet):
    framework: str | None = None
    type: str | None = None
    name: str | None = None
    metadata_uri: str | None = None
    warehouse_uri: str | None = None


class DatasetTypeFacet(Facet):
    dataset_type: str | None = None
    sub_type: str | None = None


class Named(Part):
    name: str


class HierarchyFacet(Facet):
    hierarchy: list[Named] | None = None


class OwnershipFacet(Facet):
    owners: list[Named] | None = None


class Tag(Part):
    key: str
    value: str | bool | int | float | None = None
    field: str | None = None


class TagsFacet(Facet):
    tags: list[Tag] | None = None


class DocumentationFacet(Facet):
    description: str | None = None


class DbtConfig(Part):
    materialized: str | None = None


class DbtModelFacet(Facet):
    config: DbtConfig | None = None


class DatasetFacets(Part):
    dbt_model: DbtModelFacet | None = field(default=None, name="dbt_model")
    schema: SchemaFacet | None = None
    column_lineage: ColumnLineageFacet | None = None
    lineage: LineageEntry | None = None
    symlinks: SymlinksFacet | None = None
    lifecycle_state_change: LifecycleFacet | None = None
    storage: StorageFacet | None = None
    catalog: CatalogFacet | None = None
    dataset_type: DatasetTypeFacet | None = None
    hierarchy: HierarchyFacet | None = None
    ownership: OwnershipFacet | None = None
    tags: TagsFacet | None = None
    documentation: DocumentationFacet | None = None


class Dataset(Part):
    namespace: Name
    name: Name
    facets: DatasetFacets | None = None


class SqlFacet(Facet):
    query: str | None = None
    dialect: str | None = None


class EmissionPattern(Part):
    event_content_mode: str | None = None


class JobTypeFacet(Facet):
    processing_type: str | None = None
    integration: str | None = None
    job_type: str | None = None
    emission_pattern: EmissionPattern | None = None


class JobFacets(Part):
    lineage: JobLineageFacet | None = None
    sql: SqlFacet | None = None
    job_type: JobTypeFacet | None = None
    ownership: OwnershipFacet | None = None
    tags: TagsFacet | None = None
    documentation: DocumentationFacet | None = None


class Job(Part):
    namespace: Name
    name: Name
    facets: JobFacets | None = None


class RunReference(Part):
    run_id: Annotated[str, Meta(min_length=1, max_length=200)]


class Root(Part):
    job: Job
    run: RunReference | None = None


class ParentFacet(Part):
    run: RunReference
    job: Job
    root: Root | None = None


class ErrorFacet(Part):
    message: str | None = None
    stack_trace: str | None = None


class EngineFacet(Part):
    name: str | None = None
    version: str | None = None


class EnvironmentFacet(Part):
    values: dict[str, object] | None = field(default=None, name="environment-properties")


class SparkPropertiesFacet(Part):
    properties: dict[str, object] | None = None


class TaskInstance(Part):
    map_index: object = field(default=None, name="map_index")


class AirflowFacet(Part):
    task_instance: TaskInstance | None = None


class HeadwaterFacet(Part):
    compute: str | None = None
    path: str | None = None


class RunFacets(Part):
    headwater: HeadwaterFacet | None = None
    parent: ParentFacet | None = None
    error_message: ErrorFacet | None = None
    tags: TagsFacet | None = None
    airflow: AirflowFacet | None = None
    engine: EngineFacet | None = field(default=None, name="processing_engine")
    environment: EnvironmentFacet | None = field(default=None, name="environment-properties")
    spark: SparkPropertiesFacet | None = field(default=None, name="spark_properties")


class Run(Part):
    run_id: str
    facets: RunFacets | None = None


class Event(Part):
    event_time: str
    event_type: str | None = None
    run: Run | None = None
    job: Job | None = None
    dataset: Dataset | None = None
    inputs: list[Dataset] | None = None
    outputs: list[Dataset] | None = None
