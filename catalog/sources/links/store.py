"""Records a version of a file of links in place of the one before."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import zstandard
from django.db.models import Q
from msgspec.structs import replace

from catalog import facts
from catalog.facts import Change, ChangeKind, DatasetName, ProcessName, ProcessType
from catalog.ingest.context import ImportContext
from catalog.ingest.identity import Containers
from catalog.ingest.permissions import Permissions
from catalog.ingest.processes import next_moment
from catalog.ingest.reports import digest_of, encode
from catalog.ingest.turns import in_turns
from catalog.models import Absence, Dataset, Mention, Process, bulk
from catalog.models.base import FOREVER, new_uid
from catalog.models.links import ExternalId, LinkFile
from catalog.models.manual_links import ManualLink
from catalog.names.rows import stored_rows
from catalog.readers import names
from catalog.readers.links.associations import Level
from catalog.readers.links.bundle import Bundle, Node
from catalog.readers.links.contents import WORKSPACE, Contents, Link, key_of
from catalog.readers.links.rows import Signature
from catalog.readers.sql.collector import collector_paused
from catalog.runtime.background_tasks import Progress
from catalog.sources.links.external_ids import store_objects
from catalog.sources.links.parts import parts_of
from catalog.sources.links.turns import Turns

#: Stands before the digest of a version that has been recorded only in part.
UNFINISHED = "unfinished "
#: With no more links and objects than this, old and new together, a version is one transaction.
MAX_AT_ONCE = 2000


@dataclass(frozen=True)
class Version:
    name: str
    contents: Contents = field(default_factory=Contents)
    traits: tuple[facts.Trait, ...] = ()
    #: The datasets that it defines and its sender may modify.
    declared: Set[DatasetName] = frozenset()
    bundle: Bundle | None = None
    source: str | None = None
    #: The links that name an author.
    signed: tuple[tuple[Link, Signature], ...] = ()

    @property
    def nodes(self) -> list[Node]:
        return list(self.bundle.placed()) if self.bundle else []

    @cached_property
    def digest(self) -> str:
        objects = sorted((x.row.external_id, x.namespace, x.parts) for x in self.nodes)
        links = [link.key for link in self.contents.links]
        return digest_of(encode((links, objects, self.traits, self.signed)))


def contents_of(file: LinkFile) -> Contents:
    return msgspec.msgpack.decode(zstandard.decompress(bytes(file.contents)), type=Contents)


def is_long(version: Version, file: LinkFile | None) -> bool:
    if file and file.digest.startswith(UNFINISHED):
        return True
    before = file.link_count + file.object_count if file else 0
    return before + len(version.contents.links) + len(version.contents.object_keys) > MAX_AT_ONCE


@collector_paused()
def store(
    version: Version,
    previous: LinkFile | None,
    context: ImportContext,
    progress: Progress | None = None,
) -> LinkFile:
    """A version with no bundle removes the file.

    Call it within the write lock or, with `progress`, outside. It then commits in turns, and the
    file is marked unfinished until the last. Storing any version after that leaves nothing of it.
    """
    old, contents = contents_of(previous) if previous else Contents(), version.contents
    first, *others = _observations(version, previous, old, context)
    begun = replace(
        old,
        begun_datasets=tuple({*old.begun_datasets, *contents.datasets}),
        begun_targets=tuple({*old.begun_targets, *(link.target for link in contents.links)}),
    )
    file = previous or LinkFile(name=version.name, link_count=0, object_count=0)
    turns = Turns(file, context, pauses=progress is not None)
    file.digest, file.contents = UNFINISHED + version.digest, zstandard.compress(encode(begun))
    with turns.take():
        context.record_again([first], ())
        file.process = Process.objects.get(workspace__name=WORKSPACE, name=version.name)
        if version.source:
            file.source_id = Containers().source(version.source)
        file.imported, file.owner, file.removed = first.moment, context.access.user, False
        file.save()
    for done, observation in enumerate(others, 1):
        if progress:
            progress(f"Recording part {done + 1} of {len(others) + 1}", done / (len(others) + 1))
        with turns.take():
            context.record_again([observation], ())
    objects = {name for name, _ in contents.objects if name in version.declared}
    store_objects(file, version.nodes, objects, version.source, turns)
    _store_signatures(file, version, turns)
    file.digest, file.contents = version.digest, zstandard.compress(encode(contents))
    file.link_count, file.object_count = len(contents.links), len(contents.object_keys)
    file.removed = version.bundle is None
    with turns.take():
        file.save()
    return file


def _observations(
    version: Version, file: LinkFile | None, old: Contents, context: ImportContext
) -> Iterator[facts.Observation]:
    """Vetted, so that a refusal comes before the first write."""
    links = version.contents.links
    dropped = _retired(file, old, version.contents) if file else set()
    renamed = _renamed(file, old, version, dropped) if file else {}
    declared = _absent(version.declared - set(renamed.values()), version.source)
    changes = (
        *(Change(ChangeKind.DROP, name) for name in sorted(dropped - renamed.keys())),
        *(Change(ChangeKind.RENAME, name, renamed[name]) for name in sorted(renamed)),
        *(Change(ChangeKind.DECLARE, name) for name in sorted(declared)),
    )
    linked = {key_of(link.target) for link in links}
    targets = {*old.begun_targets, *(link.target for link in old.links)}
    unlinked = stored_rows([name for name in targets if key_of(name) not in linked])
    name = ProcessName(WORKSPACE, version.name)
    process = facts.Process(name, {"type": ProcessType.DEFINITION, "file": version.name})
    permissions = Permissions(context.access)
    # Each part has a moment of its own, so that recording it does not replay those before.
    parts = parts_of(links, version.traits, changes, unlinked)
    for moment, (report, traits) in enumerate(parts, next_moment(name)):
        yield permissions.vet(facts.Observation(moment, process, report, traits=traits), dropped)


def _store_signatures(file: LinkFile, version: Version, turns: Turns) -> None:
    """Stores the links that name an author as manual links of the file's process."""
    rows = stored_rows({end for link, _ in version.signed for end in (link.source, link.target)})
    wanted = [
        (rows[x.source].pk, rows[x.target].pk, x.source_column, x.target_column, *signature)
        for x, signature in version.signed
        if x.source in rows and x.target in rows
    ]
    columns = "source_id target_id source_column target_column author note"
    held = ManualLink.objects.filter(process=file.process_id, valid_to=FOREVER)
    known = {tuple(values): pk for pk, *values in held.values_list("pk", *columns.split())}
    since = file.process_id, file.imported, FOREVER
    for new in in_turns((*values, new_uid(), *since) for values in wanted if values not in known):
        with turns.take():
            bulk.insert(ManualLink, f"{columns} uid process_id valid_from valid_to", new)
    for ended in in_turns(known[values] for values in known.keys() - wanted):
        with turns.take():
            held.filter(pk__in=bulk.among(ended)).update(valid_to=file.imported)


def _renamed(
    file: LinkFile, before: Contents, version: Version, dropped: Set[DatasetName]
) -> dict[DatasetName, DatasetName]:
    """The datasets that keep their ID under a new name, and so keep others' links to them."""
    rows = stored_rows([name for name in dropped if name.namespace == version.source])
    if not rows:
        return {}
    old_names = {row.pk: name for name, row in rows.items()}
    ids = file.external_ids.filter(level=ExternalId.Level.DATASET, column=None)
    was = {text: old_names.get(pk) for text, pk in ids.values_list("text", "object_id")}
    taken = set(map(key_of, before.datasets))
    renamed = {}
    for node in version.nodes:
        old = was.get(node.row.external_id) if node.level is Level.DATASET else None
        if old and node.namespace == version.source and key_of(node.dataset) not in taken:
            renamed[old] = node.dataset
            taken.add(key_of(node.dataset))
    return renamed


def _absent(wanted: Set[DatasetName], own: str | None) -> set[DatasetName]:
    """The datasets to declare again: those dropped or, in the file's own source, renamed."""
    rows = Absence.objects.filter(Q(moved_to=None) | Q(dataset__source__name=own), valid_to=FOREVER)
    gone = set(rows.values_list("dataset__source__name", "dataset__key"))
    return {name for name in wanted if key_of(name) in gone} if gone else set()


def _retired(file: LinkFile, old: Contents, contents: Contents) -> set[DatasetName]:
    """The datasets that left the file. Outside its source, only if nothing else names them."""
    kept = set(map(key_of, contents.datasets))
    kept.update(key_of(end) for link in contents.links for end in (link.source, link.target))
    rows = stored_rows([x for x in {*old.datasets, *old.begun_datasets} if key_of(x) not in kept])
    own = file.source.name if file.source else None
    mentions = Mention.objects.filter(dataset__in=bulk.among(row.pk for row in rows.values()))
    shared = set(mentions.exclude(process=file.process_id).values_list("dataset", flat=True))
    merged = Dataset.objects.filter(merged_into__in=bulk.among(row.pk for row in rows.values()))
    aliased = set(merged.exclude(role=Dataset.Role.PART).values_list("merged_into", flat=True))
    return {
        name
        for name, (pk, standing, _) in rows.items()
        # Dropping one name of an aliased table would drop the table.
        if (pk == standing or names.is_reference(name.namespace))
        and pk not in aliased
        and (name.namespace == own or pk not in shared)
    }
