"""What importing a file would change. Making a plan writes nothing."""

from collections.abc import Collection, Iterable, Set
from itertools import islice

from django.conf import settings

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, Column, DatasetKind, DatasetName, Origin, TraitKey
from catalog.graph.lineage import Lineage
from catalog.models import Absence, Dataset, Statement, Token, bulk
from catalog.models.base import FOREVER
from catalog.models.links import LinkFile
from catalog.names.rows import stored_rows
from catalog.readers import names
from catalog.readers.links.bundle import Bundle
from catalog.readers.links.contents import (
    WORKSPACE,
    Contents,
    Key,
    Link,
    LinkKey,
    columns_of,
    key_of,
    trait,
    traits_of,
)
from catalog.readers.links.rows import Signature, read_rows
from catalog.readers.sql.collector import collector_paused
from catalog.runtime.background_tasks import Progress
from catalog.sources.links import shapes
from catalog.sources.links.directory import Directory
from catalog.sources.links.ends import Ends
from catalog.sources.links.permissions import modifiable
from catalog.sources.links.resolution import Resolution
from catalog.sources.links.store import Version, contents_of

SHOWN = 100
MAX_NAME_BYTES = 1000


def may_replace(lineage: Lineage, file: LinkFile) -> bool:
    if lineage.access.may_modify_everything:
        return True
    contents = contents_of(file)
    own = {name for name, _ in contents.objects if not names.is_reference(name.namespace)}
    # The next version also retires what an unfinished one has begun.
    begun = (x for x in contents.begun_datasets if file.source and x.namespace == file.source.name)
    written = {*own, *begun, *contents.begun_targets, *(link.target for link in contents.links)}
    return modifiable(lineage, written) == written


class Plan:
    @collector_paused()
    def __init__(
        self,
        access: Access,
        filename: str,
        data: bytes,
        name: str | None,
        progress: Progress,
        *,
        create_missing: bool,
        encoding: str | None,
    ) -> None:
        access.require_some_modify()
        self._lineage = lineage = Lineage(access)
        progress("Reading the file", 0.02)
        self._rows = rows = read_rows(filename, data, settings.MAX_UPLOAD_BYTES, encoding)
        bundle = Bundle(rows, filename, name and name.strip())
        self.name = bundle.name
        if len(self.name.encode()) > MAX_NAME_BYTES:
            raise BadInputError(f"The name is longer than {MAX_NAME_BYTES:,} bytes.")
        self.previous = LinkFile.objects.filter(name=self.name).first()
        self._source = self._own_source(bundle)
        self._before = contents_of(self.previous) if self.previous else Contents()
        if self.previous and not may_replace(lineage, self.previous):
            raise ForbiddenError(
                f"Replacing the file {self.name} needs MODIFY on all that it writes. "
                "Give this one another name."
            )

        columns = columns_of(bundle)
        retired = {x for x, _ in self._before.objects if not names.is_reference(x.namespace)}
        left_out = {*map(key_of, retired), *self._retired_earlier()} - set(map(key_of, columns))
        self._directory = Directory(lineage, self.name, left_out)
        for dataset in columns:
            self._directory.own(dataset)
        ends = Ends(access, self._directory, bundle, self.previous, create_missing=create_missing)
        self._found = found = Resolution(lineage, self._directory, ends, bundle, rows)
        found.run(lambda x: progress("Matching names", 0.2 + x * 0.3), any_column=create_missing)

        progress("Comparing with what is there", 0.55)
        self._old = {link.key: link for link in self._before.links}
        self._by_hand = self._drawn_by_hand(found.signed.keys() - self._old.keys())
        self._new = {k: found.links[k] for k in sorted(found.links.keys() - self._by_hand)}
        self.problems = sorted(rows.problems, key=lambda x: (x["file"], x["row"]))
        self.version = self._version(bundle, columns)
        before, after = self._before.object_keys, self.version.contents.object_keys
        if (self._old or before) and not (self._old.keys() & self._new.keys() or before & after):
            rows.notes.append(
                f"It replaces the earlier {self.name}, and shares nothing with it. "
                "If it is not a new version of that, give it another name."
            )

    def _retired_earlier(self) -> Iterable[Key]:
        """They stay unknown to the file, or it would mean other tables when it is sent again."""
        if not (self.previous and self.previous.source_id):
            return ()
        gone = Absence.objects.filter(dataset__source=self.previous.source_id, valid_to=FOREVER)
        return gone.values_list("dataset__source__name", "dataset__key")

    def _own_source(self, bundle: Bundle) -> str | None:
        source = bundle.source
        if not any(node.namespace == source for node in bundle.placed()):
            return None
        if not self._lineage.access.may_modify_source(source):
            raise ForbiddenError(
                f"Defining the source {source} needs MODIFY on it or, if it is new, SUPER."
            )
        is_own = self.previous and self.previous.source and self.previous.source.name == source
        is_taken = not is_own and Dataset.objects.filter(source__name=source).exists()
        if is_taken or source == names.DEFAULT or names.is_reference(source):
            raise BadInputError(f"Another source is named {source}. Give this one another name.")
        return source

    def _drawn_by_hand(self, wanted: Set[LinkKey]) -> set[LinkKey]:
        lineage, entries = self._lineage, self._directory.by_key
        targets = lineage.with_old_names({entries[key[2]].dataset for key in wanted})
        statements = Statement.objects.filter(
            target__in=bulk.among(targets), valid_to=FOREVER, origin=Origin.MANUAL
        ).exclude(process__workspace__name=WORKSPACE)
        target_of = dict(statements.values_list("pk", "target"))
        drawn = set()
        for pk, claim in lineage.claims(target_of).items():
            for feed in claim.feeds:
                ends = lineage.current(feed.source), lineage.current(target_of[pk])
                drawn.add((*ends, "", ""))
                for flow in feed.flows:
                    written = (flow.target_column or "").lower()
                    drawn.add((*ends, flow.source_column.lower(), written))
        return {
            key
            for key in wanted
            if (entries[key[0]].dataset, entries[key[2]].dataset, key[1], key[3]) in drawn
        }

    def _version(self, bundle: Bundle, columns: dict[DatasetName, dict[str, Column]]) -> Version:
        found = self._found
        mentioned = {
            x.name
            for x in found.entries
            if x.is_loose or (names.is_reference(x.name.namespace) and not x.is_own)
        }
        contents = Contents(
            tuple(self._new.values()),
            tuple((x, tuple(c.name for c in columns[x].values())) for x in sorted(columns)),
            tuple(sorted(mentioned)),
        )
        traits = list(traits_of(bundle))
        for name, spelled in sorted(found.loose_columns.items()):
            if spelled:
                traits.append(trait(name, TraitKey.SCHEMA, list(map(Column, spelled.values()))))
            else:
                traits.append(trait(name, TraitKey.KIND, DatasetKind.TABLE))
        allowed = modifiable(self._lineage, contents.datasets)
        described = tuple(x for x in traits if x.dataset in allowed)
        signed = tuple(
            (link, self._attributed(found.signed[key]))
            for key, link in self._new.items()
            if key in found.signed
        )
        return Version(self.name, contents, described, allowed, bundle, self._source, signed)

    def _attributed(self, signature: Signature) -> Signature:
        """Adds the importer's name to another's signature, unless they are an administrator."""
        access = self._lineage.access
        if access.user is None or access.is_admin or signature.author == access.user.username:
            return signature
        return signature._replace(author=f"{signature.author} (imported by {access.user.username})")

    @property
    def is_unchanged(self) -> bool:
        if self.previous and not self.previous.removed:
            return self.previous.digest == self.version.digest
        contents = self.version.contents
        return not (contents.links or contents.datasets or self._source)

    def preview(self) -> shapes.LinkPreview:
        contents, old, new = self.version.contents, self._old, self._new
        links = _counts(old.keys(), new.keys())
        links["kept"] += len(self._by_hand)
        entries = self._found.entries
        made = sorted(names.full_name(x.name) for x in entries if x.is_loose and not x.row)
        sources = {name.namespace for name in contents.datasets}
        may_read = self._lineage.access.has_scope(Token.Scope.READ)
        removed = [link for key, link in old.items() if key not in new]
        return {
            "name": self.name,
            "replaces": bool(self.previous and not self.previous.removed),
            "unchanged": self.is_unchanged,
            "source": self._source,
            "links": links,
            "objects": _counts(self._before.object_keys, contents.object_keys),
            "reference_sources": sorted(filter(names.is_reference, sources)),
            "added_links": _shown(x for k, x in new.items() if may_read and k not in old),
            "removed_links": _shown(self._visible(removed) if may_read else ()),
            "new_dataset_count": len(made),
            "new_datasets": made[:SHOWN],
            "problems": [x if may_read else {**x, "nearest": None} for x in self.problems],
            "encodings": self._rows.encodings,
            "notes": self._rows.notes,
        }

    def _visible(self, links: Collection[Link]) -> Iterable[Link]:
        rows = stored_rows({link.source for link in links})
        seen = self._lineage.access.visible_datasets({row.dataset for row in rows.values()})
        return (link for link in links if link.source in rows and rows[link.source].dataset in seen)


def _counts(old: Set[object], new: Set[object]) -> shapes.Counts:
    kept = len(old & new)
    return {"added": len(new) - kept, "kept": kept, "removed": len(old) - kept}


def _shown(links: Iterable[Link]) -> list[shapes.NamedLink]:
    return [
        {
            "source": names.full_name(link.source),
            "source_column": link.source_column,
            "target": names.full_name(link.target),
            "target_column": link.target_column,
        }
        for link in islice(links, SHOWN)
    ]
