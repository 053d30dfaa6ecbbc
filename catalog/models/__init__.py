"""Storage, in three layers.

The catalog and work tables name things. Evidence keeps what was reported, and when. Lineage is
derived from the evidence, and can always be derived again.
"""

from catalog.models import (
    background_tasks,
    computes,
    imports,
    links,
    manual_links,
    pipelines,
    removals,
    repositories,
    search,
    short_links,
    tags,
)
from catalog.models.alias_rules import Assignment, Merge
from catalog.models.catalog import Alias, Catalog, Dataset, Schema, Source
from catalog.models.evidence import Column, Document, Mention, Observation, Report
from catalog.models.inbox import InboxEvent, InboxReading
from catalog.models.lineage import Absence, Edge, Statement, Trait
from catalog.models.processes import Namesake, Process, Run, Workspace
from catalog.models.scripts import Query, QueryUse, Script, ScriptNeed
from catalog.models.users import AuditEntry, Grant, Profile, Token

__all__ = [
    "Absence",
    "Alias",
    "Assignment",
    "AuditEntry",
    "Catalog",
    "Column",
    "Dataset",
    "Document",
    "Edge",
    "Grant",
    "InboxEvent",
    "InboxReading",
    "Mention",
    "Merge",
    "Namesake",
    "Observation",
    "Process",
    "Profile",
    "Query",
    "QueryUse",
    "Report",
    "Run",
    "Schema",
    "Script",
    "ScriptNeed",
    "Source",
    "Statement",
    "Token",
    "Trait",
    "Workspace",
    "background_tasks",
    "computes",
    "imports",
    "links",
    "manual_links",
    "pipelines",
    "removals",
    "repositories",
    "search",
    "short_links",
    "tags",
]
