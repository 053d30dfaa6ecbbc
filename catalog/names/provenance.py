"""Why an identifier is in the catalog, and what uses it: how the resolver knows a placeholder."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from django.db.models import Exists, OuterRef

from catalog.facts import Origin, ProcessName, TraitKey
from catalog.models import Dataset, Edge, Mention, Observation, Statement, bulk
from catalog.models.base import FOREVER
from catalog.readers.names import REFERENCE_MARK

# The origins whose names come with their source. Scans count as SQL, but keep no script for tables.
NAMES_IN_FULL = Origin.EVENT.value, Origin.DBT.value, Origin.SQL.value
#: The process that drops the datasets that a repository no longer names.
RETIRER = "what has left the repository"
# Its word does not count, nor that of a file of links, which describes any dataset that it names.
MENTIONS = (
    "SELECT 1 FROM catalog_mention m WHERE m.dataset_id = d.id "
    "AND m.process_id NOT IN (SELECT process_id FROM catalog_linkfile) "
    "AND NOT EXISTS (SELECT 1 FROM catalog_process p "
    f"WHERE p.id = m.process_id AND p.name = '{RETIRER}')"
)
TRAITS = "SELECT 1 FROM catalog_trait t WHERE t.dataset_id = d.id"
#: The mark that no script names it any more neither reports nor describes it.
WITHDRAWN = f"'{TraitKey.WITHDRAWN.value}'"
PROVENANCE = f"""
SELECT d.id,
    d.merged_into_id IS NOT NULL
    OR EXISTS (SELECT 1 FROM catalog_dataset o WHERE o.merged_into_id = d.id)
    OR EXISTS ({MENTIONS}
        AND EXISTS (SELECT 1 FROM catalog_observation o
            WHERE o.report_id = m.report_id AND o.script_id IS NULL AND NOT EXISTS
            ({TRAITS} AND t.key = {WITHDRAWN} AND t.valid_from = o.moment))
        AND NOT EXISTS (SELECT 1 FROM catalog_statement s
            WHERE s.process_id = m.process_id AND s.origin NOT IN {{in_full}})),
    EXISTS ({TRAITS} AND t.key != {WITHDRAWN}) AND EXISTS ({MENTIONS})
FROM catalog_dataset d WHERE d.id IN {{rows}}
"""
RELATIVES = """
WITH RECURSIVE downstream (id) AS (
    SELECT d.id FROM catalog_dataset d WHERE d.id IN {row}
    UNION SELECT e.target_id FROM downstream d JOIN catalog_edge e ON e.source_id = d.id
    WHERE e.valid_to = {forever} AND e.target_id IS NOT NULL
), upstream (id) AS (
    SELECT d.id FROM catalog_dataset d WHERE d.id IN {row}
    UNION SELECT e.source_id FROM upstream u JOIN catalog_statement s ON s.target_id = u.id
    JOIN catalog_edge e ON e.statement_id = s.id WHERE s.valid_to = {forever}
)
SELECT id FROM downstream UNION SELECT id FROM upstream
"""


class Provenance(NamedTuple):
    #: An event, a dbt project, a scan or an alias gave this identifier in full.
    is_reported: bool
    #: SQL or a pipeline has given it columns or other properties.
    is_described: bool


def provenance_of(rows: Collection[int]) -> dict[int, Provenance]:
    found = bulk.fetch(PROVENANCE, rows=bulk.numbers(rows), in_full=bulk.texts(NAMES_IN_FULL))
    return {row: Provenance(bool(reported), bool(described)) for row, reported, described in found}


def unassigned(rows: Collection[int]) -> set[int]:
    """The reference assets among these that no assignment or merge has joined to a dataset."""
    assets = Dataset.objects.filter(
        ~Exists(Dataset.objects.filter(merged_into=OuterRef("pk"))),
        pk__in=bulk.among(rows),
        source__name__startswith=REFERENCE_MARK,
        merged_into=None,
        listed=True,
    )
    return set(assets.values_list("pk", flat=True))


class Use(NamedTuple):
    process: ProcessName
    writes: bool


def uses_of(row: int, *, is_listed: bool) -> set[Use]:
    """The files, pipelines and jobs whose newest version or current lineage names it."""
    later = Observation.objects.filter(process=OuterRef("process"), moment__gt=OuterRef("moment"))
    newest = Observation.objects.filter(~Exists(later))
    mentions = Mention.objects.filter(Exists(newest.filter(report=OuterRef("report"))), dataset=row)
    written = Statement.objects.filter(target=row, valid_to=FOREVER)
    read = Edge.objects.filter(source=row, valid_to=FOREVER)
    found = {
        # Whatever dropped it names it too.
        *(mentions.values_list("process", "writes") if is_listed else ()),
        *((pk, True) for pk in written.values_list("process", flat=True)),
        *((pk, False) for pk in read.values_list("process", flat=True)),
    }
    owners = {}
    for pk, workspace, name, options in newest.filter(
        process__in=bulk.among({pk for pk, _ in found})
    ).values_list("process", "process__workspace__name", "process__name", "script__options"):
        # A view has a process of its own, but is imported with its file.
        file = msgspec.json.decode(options or "{}").get("process")
        owners[pk] = ProcessName(*file) if file else ProcessName(workspace, name)
    return {Use(owners[pk], writes) for pk, writes in found if pk in owners}


def relatives_of(row: int) -> set[int]:
    """All that is upstream or downstream of it now.

    This is not `graph.traversal`: it must pass through hidden and external datasets, since what a
    name means cannot depend on them, and it shows nothing to anyone.
    """
    return {pk for (pk,) in bulk.fetch(RELATIVES, row=bulk.numbers([row]), forever=FOREVER)}
