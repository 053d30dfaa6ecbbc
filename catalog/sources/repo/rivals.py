"""Keeps a BI file from replacing another's datasets, when the two are imported apart."""

from collections.abc import Mapping

from catalog.ingest.scripts.receipts import Receipt
from catalog.readers import names
from catalog.readers.bi.model import Tool
from catalog.readers.repo.model import FoundScript


def taken_names(
    scripts: Mapping[str, FoundScript], others: Mapping[str, Receipt], repository: str
) -> dict[str, str]:
    """Why each is refused. `others` are the scripts that the import leaves as they are."""
    files = {
        (dataset.namespace, name.removeprefix(f"{x.file}: ").lower()): x.file
        for name, x in others.items()
        for dataset, _ in x.said
        if names.is_bi(dataset.namespace)
    }
    refused = {}
    for name, script in scripts.items():
        if not (script.makes and script.is_bi):
            continue
        tool = script.makes.parts[0].removeprefix(names.SIBLING_MARK)
        own = name.removeprefix(f"{script.file}: ")
        file = files.get((names.bi_source(tool, repository), own.lower()))
        # A later export of Superset is meant to replace an earlier one.
        if file and tool != Tool.SUPERSET:
            refused[name] = f"{own} is also the name of one in {file}. Import a folder with both."
    return refused
