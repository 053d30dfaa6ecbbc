"""Leaves out the files that would only be recorded as they are, and keeps the others' receipts."""

from collections.abc import Collection, Mapping
from importlib.metadata import version

import msgspec
from msgspec.structs import replace

from catalog.access import Access
from catalog.ingest.permissions import LEFT_OUT
from catalog.ingest.reports import digest_of, encode
from catalog.ingest.scripts import receipts
from catalog.ingest.scripts.drafts import Drafts
from catalog.ingest.scripts.needs import watermark
from catalog.ingest.scripts.new import Placed, in_ordered_batches
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.overtaken import CatalogSince
from catalog.ingest.scripts.reader import Reading
from catalog.ingest.scripts.receipts import Outline, Receipt, receipt_of
from catalog.models import Script, bulk
from catalog.readers.scripts.batches import Labels
from catalog.readers.scripts.outlines import packed, unpacked
from catalog.readers.sql.model import CreateContainer, DropContainer, Rename, ScriptLineage, Swap
from catalog.sources.sql.bearing import Bearing

#: A new grant, a higher limit or a quieter moment may close such a gap.
PASSING_GAPS = {LEFT_OUT, "limit", "internal"}


def _may_be_skipped(reading: Reading) -> bool:
    """A move does something each time, and a schema's clone takes the tables of the day."""
    changes = (y for x in reading.touched for y in x.statement.changes)
    return not (
        any(isinstance(x, Rename | Swap) for x in changes)
        or (reading.containers and (any(reading.pins.contents.values()) or not reading.created))
        or any(gap.kind in PASSING_GAPS for gap in reading.gaps)
    )


def _empties_container(file: Placed) -> bool:
    return any(
        isinstance(y, DropContainer) or (isinstance(y, CreateContainer) and y.or_replace)
        for x in file.outline.statements
        for y in x.changes
    )


def _joined(one: Labels, other: Labels) -> Labels:
    return Labels(one.named | other.named, one.written | other.written, one.defined | other.defined)


class Again:
    """For one import. With `skips` false, all files are recorded, and none keeps a receipt."""

    def __init__(self, workspace: str, names: Collection[str], access: Access, *, skips: bool):
        self._workspace, self._skips = workspace, skips and len(names) > 1
        self._before = receipts.of_sql_files(workspace, names) if self._skips else {}
        self._release = version("headwater")
        self._sender = digest_of(encode([access.sender, access.privileges]))
        self.drafts = Drafts()
        self._files: dict[str, Placed] = {}
        self._texts: dict[str, str] = {}
        self._digests: dict[str, str] = {}
        self._bearing, self._until = Bearing({}), 0

    def in_batches(self, files: Mapping[str, str], options: Options) -> list[list[Placed]]:
        given, known = bulk.to_json([self._release, options]), {}
        for name, sql in files.items():
            self._texts[name] = digest_of(encode([given, sql]))
            outline = self._before[name].outline if name in self._before else None
            if outline and outline.of == self._texts[name]:
                known[name] = unpacked(outline.lineage), outline.needed
        batches = in_ordered_batches(files, options, self.drafts, known)
        self._files = {x.name: x for batch in batches for x in batch}
        return batches

    def choose(self, scripts: Mapping[str, Script]) -> None:
        """Takes all the scripts, in running order."""
        if not self._skips:
            self._bearing.due.update(scripts)
            return
        self._until = max(x.moment for x in scripts.values())
        labels = {name: x.labels for name, x in self._files.items()}
        writing = Bearing(labels).writing
        writers = {label: digest_of(encode(names)) for label, names in writing.items()}
        for name, script in scripts.items():
            beside = [writers[x] for x in sorted(labels[name].written)]
            said = self._texts[name], script.options, self._files[name].pins, self._sender, beside
            self._digests[name] = digest_of(msgspec.json.encode(said, order="deterministic"))
        labels |= {name: _joined(labels[name], x.labels) for name, x in self._before.items()}
        self._bearing = Bearing(labels)
        unchanged = set() if any(map(_empties_container, self._files.values())) else self._same()
        if unchanged:
            self._bearing.start(scripts.keys() - unchanged)
        else:
            self._bearing.due.update(scripts)

    def _same(self) -> set[str]:
        same = {name: x for name, x in self._before.items() if x.digest == self._digests[name]}
        if not same:
            return set()
        last, since = receipts.last_moments(self._workspace), CatalogSince(same.values())
        stored = Script.objects.filter(key__in=bulk.of(x.script for x in same.values()), pending=0)
        kept = set(stored.values_list("key", flat=True)) - receipts.removed_scripts()
        return {
            name
            for name, x in same.items()
            if x.script in kept and last.get(name, 0) <= x.moment and not since.has_changed(x)
        } - receipts.read_since(same).keys()

    def is_due(self, name: str) -> bool:
        return name in self._bearing.due

    def outline(self, name: str) -> ScriptLineage:
        return self._files[name].outline

    def receipt(self, name: str) -> Receipt:
        """Of a file that is not due."""
        return self._before[name]

    def keep(self, readings: Mapping[str, Reading], *, is_understood: bool = True) -> None:
        """Call it in the transaction that has recorded these."""
        new: dict[str, Receipt | None] = dict.fromkeys(readings)
        newest = watermark()
        for name, reading in readings.items() if self._skips else ():
            file, earlier = self._files[name], self._before.get(name)
            labels = Labels.of([x.statement for x in reading.touched])
            # Such as the table behind a stream, which its text does not name.
            behind = Labels(frozenset(x.rpartition(".")[2] for x in reading.needs if "(" not in x))
            digest = self._digests[name] if is_understood and _may_be_skipped(reading) else ""
            receipt = receipt_of(reading, digest, _joined(labels, behind), None)
            if not (earlier and earlier.gives == receipt.gives):
                self._bearing.gave_anew(
                    labels.written.union(earlier.labels.written if earlier else ())
                )
            if reading.script.text:
                outline = Outline(self._texts[name], packed(file.outline), file.pins.definitions)
                new[name] = replace(receipt, until=self._until, newest=newest, outline=outline)
        receipts.save(self._workspace, {receipts.OF_SQL + name: x for name, x in new.items()})
