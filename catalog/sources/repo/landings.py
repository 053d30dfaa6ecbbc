"""Where the tables behind each connection of a repository's BI files have landed."""

from collections import defaultdict
from collections.abc import Collection

import msgspec

from catalog.access import Access
from catalog.facts import DatasetName
from catalog.ingest.scripts.options import Pins
from catalog.models import Script, bulk
from catalog.names.entries import Entries
from catalog.names.provenance import unassigned
from catalog.readers import names
from catalog.sources.repo.shapes import Landed


def landings(scripts: Collection[str], access: Access) -> list[Landed]:
    """`scripts` are the keys of stored scripts."""
    found: dict[tuple[str, str], set[DatasetName]] = defaultdict(set)
    rows = Script.objects.filter(key__in=bulk.of(scripts)) if scripts else Script.objects.none()
    for pins in rows.values_list("pins", flat=True):
        for key, name in msgspec.json.decode(pins, type=Pins).names.items():
            if key.startswith(names.CONNECTION_MARK):
                connection = key.partition("\n")[0].removeprefix(names.CONNECTION_MARK)
                found[connection, name.namespace].add(name)
    entries = Entries(access)
    entries.load([name for tables in found.values() for name in tables])
    return [
        {
            "connection": connection,
            "source": source,
            "tables": len(tables),
            "unassigned": len(unassigned([x.row for x in map(entries.get, tables) if x])),
        }
        for (connection, source), tables in sorted(found.items())
    ]
