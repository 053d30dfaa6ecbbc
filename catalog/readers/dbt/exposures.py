"""What feeds an exposure. It has a column for each metric, and none for what it takes of tables."""

from catalog.facts import DatasetName, Feed, Flow, FlowType, Output
from catalog.readers.dbt.project import Project, semantic_name
from catalog.readers.dbt.semantic.lineage import not_defined
from catalog.readers.dbt.tables import Tables


def exposure_output(
    project: Project, tables: Tables, key: str, name: DatasetName
) -> Output[DatasetName]:
    flows: dict[DatasetName, tuple[Flow, ...]] = {}
    gaps = []
    for source in project.exposed(key):
        if source in tables.names:
            flows[tables.names[source]] = ()
        elif node := project.semantics.get(source):
            shown = Flow(node.name, node.name, FlowType.IDENTITY, node.name)
            dataset = semantic_name(project.name, node.resource_type, node.name)
            flows[dataset] = (shown,) if node.resource_type == "metric" else ()
        else:
            gaps.append(not_defined(f"{source.rpartition('.')[2]} (metric)"))
    feeds = tuple(Feed(source, flows[source]) for source in sorted(flows))
    has_columns = bool(feeds) and all(flows.values())
    return Output(name, feeds=feeds, exact=True, has_columns=has_columns, gaps=tuple(gaps))
