"""What an import takes over from the last one of its project, when either is of a checkout."""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog.facts import DatasetName, ProcessName, TraitKey
from catalog.names.entries import is_longer_form
from catalog.readers import names
from catalog.readers.dbt.lineage import Built, ProjectLineage
from catalog.readers.dbt.project import Project, is_project_source, reference_to
from catalog.sources.dbt.placement import Placement
from catalog.sources.dbt.receipts import Placed, Receipt, earlier_imports

Described = list[tuple[DatasetName, TraitKey]]


class Succession:
    """Callers must be within `writing.alone`."""

    def __init__(
        self,
        project: Project,
        owner: ProcessName,
        lineage: ProjectLineage,
        placement: Placement | None,
        home: tuple[str, str] | None,
    ) -> None:
        self._project, self._owner, self._lineage = project, owner, lineage
        self._placement, self._home = placement, home
        self.earlier = earlier_imports()
        own = {name: x.receipt for name, x in self.earlier.items() if self.is_own(x.receipt)}
        self._by_key = {receipt.key: (name, receipt) for name, receipt in own.items()}
        self._placed = {key: x for receipt in own.values() for key, x in receipt.tables.items()}
        self._spared = {key: x for key, x in self._placed.items() if self.spares(key)}
        #: Pairs of a table's name and the provisional one that it had, which are one dataset.
        self.moves = tuple(self._moves())
        #: What has not left the project, though this import does not list it.
        self.kept = {x.name for x in self._spared.values()} | {old for _, old in self.moves}

    def is_own(self, receipt: Receipt) -> bool:
        """A project moves out of `default` when its source becomes known."""
        is_here = receipt.namespace in (self._lineage.namespace, names.DEFAULT)
        return is_here and receipt.project == self._owner

    def spares(self, key: str) -> bool:
        """Whether a node that a checkout lacks may still be a part of the project."""
        manifest = self._project.manifest
        found = manifest.checked_out
        if not (found and key) or key in self._lineage.names or key in manifest.exposures:
            return False
        is_installed = found.only_packages is None or f"{key}.".split(".")[1] in found.only_packages
        was_compiled = key in self._by_key and self._by_key[key][1].code
        is_source = key in self._placed and key.startswith("source.")
        is_real = was_compiled or (is_source and not self._placed[key].is_provisional)
        return found.is_partial or not is_installed or bool(is_real and key in found.switched_off)

    def _moves(self) -> Iterator[tuple[DatasetName, DatasetName]]:
        guessed = self._placement.gaps if self._placement else ()
        current = self._lineage.tables
        for key, new in sorted(self._lineage.names.items()):
            old = self._placed.get(key)
            if old and old.is_provisional and old.name not in current and key not in guessed:
                tables = {names.name_parts(x.name)[-1].lower() for x in (old.name, new)}
                is_found = is_project_source(old.name.namespace) and len(tables) == 1
                is_same = is_longer_form(new, old.name) or names.lookup_of(new) == names.lookup_of(
                    old.name
                )
                is_completed = old.name.namespace in (names.DEFAULT, new.namespace) and is_same
                if not is_project_source(new.namespace) and (is_found or is_completed):
                    yield new, old.name

    def process_of(self, built: Built) -> list[ProcessName]:
        """A checkout may not know the name that a manifest gave the model's process."""
        found = self._by_key.get(built.key) if self._placement else None
        return [found[0]] if found and found[1].output == built.output.dataset else []

    def receipt(
        self, built: Built | None, described: Described, digest: str, earlier: Receipt | None
    ) -> Receipt:
        project = self._project
        new = Receipt(self._owner, self._lineage.namespace, None, described, digest)
        if built is None:
            spared = {x.name for x in self._spared.values()}
            still = [x for x in earlier.described if x[0] in spared] if earlier else []
            tables = self._spared | {key: self._table(key) for key in self._lineage.names}
            return replace(new, described=described + still, tables=tables, home=self._home)
        if built.is_unchanged and earlier:
            return replace(earlier, described=described)
        if built.is_compiled and earlier:
            # A description that only the warehouse gave is not withdrawn.
            notes = [x for x in earlier.described if x[1] is TraitKey.DESCRIPTION]
            described = described + [x for x in notes if x not in described]
            return replace(
                earlier, described=described, rendered=project.rendered_digest(built.key)
            )
        jobs = earlier.job_names if earlier and self.process_of(built) else tuple(built.job_names)
        node = project.built.get(built.key)
        is_known = node and (node.sql or project.real(built.key))
        code = next(iter(project.code_digests(built.key)), None) if is_known else None
        new = replace(new, output=built.output.dataset, job_names=jobs, code=code)
        new = replace(new, has_inferred_columns=built.has_inferred_columns)
        return replace(new, basis=built.basis, gaps=built.output.gaps) if built.basis else new

    def _table(self, key: str) -> Placed:
        name = self._lineage.names[key]
        if self._placement is None:
            return Placed(name)
        pattern = reference_to(self._project.tables[key]).name
        return Placed(name, pattern, key in self._placement.provisional)
