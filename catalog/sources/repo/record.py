"""Records a repository's scripts in place of their last versions."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version

from msgspec.structs import replace

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, Gap, ProcessName
from catalog.graph.gaps import gap
from catalog.ingest.context import ImportContext, importing
from catalog.ingest.permissions import LEFT_OUT
from catalog.ingest.reports import digest_of, encode
from catalog.ingest.scripts import receipts
from catalog.ingest.scripts.drafts import Drafts, in_likely_order
from catalog.ingest.scripts.new import checked, new_script, ordered
from catalog.ingest.scripts.options import Options, Pins
from catalog.ingest.scripts.overtaken import with_old_columns
from catalog.ingest.scripts.reading import Reading, in_turns
from catalog.ingest.scripts.receipts import UNFINISHED, Receipt, receipt_of
from catalog.models import bulk
from catalog.models.base import now
from catalog.readers.repo.model import FoundScript
from catalog.readers.repo.paths import is_under
from catalog.readers.scripts.batches import MAX_BATCH_SCRIPTS, Labels, in_batches, in_slices
from catalog.readers.scripts.run_order import is_migration
from catalog.readers.sql.model import ScriptLineage
from catalog.runtime.background_tasks import Progress
from catalog.sources.repo.landings import landings
from catalog.sources.repo.outdated import Outdated
from catalog.sources.repo.retire import retire_datasets
from catalog.sources.repo.rivals import taken_names
from catalog.sources.repo.shapes import (
    RepoOutcome,
    RepoRequest,
    ScriptOutcome,
)
from catalog.sources.sql.record import SQL_WORKSPACE
from catalog.summary.shapes import Recorded

# Scripts that widen each other's tables with `*` would otherwise be read for ever.
MAX_ROUNDS = 50


def record_repository(
    request: RepoRequest, access: Access, user: str | None, progress: Progress
) -> RepoOutcome:
    """The scripts must hold no secret."""
    with importing(access) as context:
        work = _Import(request, context, user, progress)
        work.record()
    # After the block, whose end reads the scripts that were waiting for a schema.
    return work.outcome()


def by_name(scripts: Iterable[FoundScript]) -> dict[str, FoundScript]:
    """Two files may give a task the same name. Neither may replace the other."""
    found: dict[str, FoundScript] = {}
    for script in scripts:
        name = script.name or script.file
        while name in found:
            name = f"{name} in {script.file}"
        found[name] = script
    return found


class _Import:
    def __init__(
        self, request: RepoRequest, context: ImportContext, user: str | None, progress: Progress
    ) -> None:
        self._request, self._context, self._user, self._progress = request, context, user, progress
        self._workspace = (request.workspace or "").strip() or SQL_WORKSPACE
        self._scripts = by_name(request.scripts)
        stored = receipts.load(self._workspace)
        self._before = {name: x for name, x in stored.items() if not name.startswith(UNFINISHED)}
        self._key = UNFINISHED + digest_of(encode([request.repository, request.covers]))
        self._unfinished = stored.get(self._key)
        self._receipts = dict(self._before)
        self._last = receipts.last_moments(self._workspace)
        self._removed = receipts.removed_scripts()
        self._moment = max([0, *(self._last.get(name, 0) for name in self._scripts)])
        self._gone = {
            name: FoundScript(x.file, "")
            for name, x in self._before.items()
            if name not in self._scripts
            # Outside git, names are full paths, which no other folder has.
            and (x.repository == request.repository or not request.workspace)
            and is_under(x.file, request.covers)
            and not is_under(x.file, request.keeps)
        }
        self._processes = {ProcessName(self._workspace, x) for x in (*self._scripts, *self._gone)}
        if self._unfinished:
            earlier = self._unfinished.processes
            self._processes.update(x for x in earlier if x.workspace == self._workspace)
        self._sender = [version("headwater"), request.repository, context.access.sender[0]]
        self._lineage: dict[str, ScriptLineage] = {}
        self._analysed_labels: dict[str, Labels] = {}
        self._options_of: dict[str, Options] = {}
        self._drafts = Drafts()
        others = {name: x for name, x in self._before.items() if not self._is_covered(name)}
        self._refused = taken_names(self._scripts, others, request.repository)
        self._recorded = set[str]()
        self._outdated = Outdated(context, self._workspace, self._processes)

    def record(self) -> None:
        self._update_receipts()
        self._before = dict(self._receipts)
        waiting = set(filter(self._has_changed, self._scripts))
        waiting |= with_old_columns({x: self._before[x] for x in self._scripts.keys() - waiting})
        if not (waiting or self._gone or self._unfinished):
            return
        before = self._before | ({self._key: self._unfinished} if self._unfinished else {})
        if own := [x for name, x in before.items() if self._is_covered(name)]:
            self._save({self._key: receipts.combined(own, self._processes)})
        self._outdated.replace(self._unfinished, None)
        gone = in_slices([(name, Pins(by_ending=True)) for name in self._gone])
        waiting |= self._naming(set[str]().union(*map(self._record_batch, gone)))
        for _ in range(MAX_ROUNDS):
            if waiting:
                waiting = self._round(waiting)
        self._take_back(())
        if self._recorded or self._unfinished:
            retire_datasets(self._context, self._workspace, before, self._receipts)
        self._save({self._key: None})

    def _is_covered(self, name: str) -> bool:
        return name in self._scripts or name in self._gone or name == self._key

    def _save(self, new: Mapping[str, Receipt | None]) -> None:
        with self._context.lock():
            receipts.save(self._workspace, new)

    def _next_moment(self) -> int:
        self._moment = max(now(), self._moment + 1)
        return self._moment

    def _take_back(self, to_come: Collection[str]) -> set[str]:
        return self._outdated.take_back(self._receipts, to_come, self._next_moment)

    def outcome(self) -> RepoOutcome:
        self._update_receipts()
        names = (name for name, x in self._scripts.items() if x.connections)
        connected = [self._receipts[x].script for x in names if x in self._receipts]
        return {
            "workspace": self._workspace,
            "scripts": list(map(self._outcome, self._scripts)),
            "retired": sorted(self._gone.keys() - self._receipts.keys()),
            "connections": landings(connected, self._context.access),
        }

    def _update_receipts(self) -> None:
        """For the scripts that have been read again since, because a schema arrived."""
        own = {name: x for name, x in self._receipts.items() if self._is_covered(name)}
        reader, new = self._context.script_reader(self._processes), {}
        for name, script in receipts.read_since(own).items():
            with suppress(BadInputError, ForbiddenError):
                old = own[name]
                new[name] = receipt_of(reader.script(script), old.digest, old.labels, old)
        if new:
            self._receipts |= new
            self._save(new)

    def _outcome(self, name: str) -> ScriptOutcome:
        receipt = None if name in self._refused else self._receipts.get(name)
        gaps: Sequence[Gap] = receipt.gaps if receipt else ()
        return {
            "name": name,
            "file": self._scripts[name].file,
            "is_changed": name in self._recorded,
            "statements": receipt.statements if receipt else 0,
            "gaps": [gap(x.kind, x.message, x.line) for x in gaps],
            "refused": self._refused.get(name),
            "recorded": Recorded.of(receipt.processes, receipt.created) if receipt else Recorded(),
        }

    def _digest(self, name: str) -> str:
        return digest_of(encode([self._scripts[name], self._sender]))

    def _has_changed(self, name: str) -> bool:
        receipt = self._before.get(name)
        # An import that was stopped may not have reached the scripts that its changes bear on.
        if receipt is None or self._unfinished or receipt.script in self._removed:
            return True
        # The sender may since have been given the grant that it lacked.
        if any(x.kind == LEFT_OUT for x in receipt.gaps):
            return True
        return self._last.get(name, 0) > receipt.moment or receipt.digest != self._digest(name)

    def _options(self, name: str) -> Options:
        if name not in self._options_of:
            self._options_of[name] = self._new_options(name)
        return self._options_of[name]

    def _new_options(self, name: str) -> Options:
        script = self._scripts.get(name) or self._gone[name]
        options = Options.of_found(script, self._request.repository, self._user)
        process = ProcessName(self._workspace, name)
        options = replace(options, process=process, may_not_run=not is_migration(script.file))
        return checked(options, self._context.access)

    def _labels(self, name: str) -> Labels:
        if name in self._lineage:
            return self._analysed_labels[name]
        return self._receipts[name].labels if name in self._receipts else Labels()

    def _naming(self, labels: set[str]) -> set[str]:
        known = (name for name in self._scripts if name in self._receipts)
        return {x for x in known if not labels.isdisjoint(self._receipts[x].labels.named)}

    def _analyse(self, names: Iterable[str]) -> None:
        new = sorted(set(names) - self._lineage.keys() - self._refused.keys())
        for done, name in enumerate(in_likely_order({x: self._scripts[x].sql for x in new})):
            if done % MAX_BATCH_SCRIPTS == 0:
                self._progress("Ordering", 0.3 * done / len(new))
            try:
                sql = self._scripts[name].sql
                self._lineage[name] = self._drafts.outline(sql, self._options(name))
                self._analysed_labels[name] = Labels.of(self._lineage[name].statements)
            except BadInputError as error:
                self._refused[name] = str(error)

    def _defining(self, labels: set[str], besides: set[str]) -> set[str]:
        others = (x for x in self._scripts.keys() - besides if x in self._receipts)
        return {x for x in others if not labels.isdisjoint(self._receipts[x].labels.defined)}

    def _round(self, changed: set[str]) -> set[str]:
        """Records these scripts. Returns the others that read what they now give differently."""
        # The scripts that create and alter one table must run again together.
        new = set(changed)
        while new:
            self._analyse(new)
            earlier = (self._before[x].labels for x in new if x in self._before)
            both = (*map(self._labels, new), *earlier)
            new = self._defining({label for x in both for label in x.defined}, changed)
            changed = changed | new
        # Those that create what these name settle what their short names mean.
        makers = self._defining({x for name in changed for x in self._labels(name).named}, changed)
        self._analyse(makers)
        read = {x: self._lineage[x] for x in changed | makers if x not in self._refused}
        order = {name: pins for name, pins in ordered(read).items() if name in changed}
        self._outdated.begin_round(self._receipts[x] for x in order if x in self._receipts)
        to_come = Counter(label for name in order for label in self._labels(name).defined)
        affected, done, too_early = self._take_back(to_come), list[str](), set[str]()
        for batch in in_batches({name: read[name] for name in order}, self._labels):
            self._progress("Recording", 0.3 + 0.7 * len(done) / len(order))
            affected |= self._record_batch([(name, order[name]) for name in batch])
            done += batch
            to_come -= Counter(label for name in batch for label in self._labels(name).defined)
            if lost := self._take_back(to_come):
                readers = self._naming(lost).intersection(done)
                too_early |= {x for x in readers if not lost <= self._labels(x).defined}
        return (self._naming(affected) - changed) | too_early

    def _record_batch(self, batch: Sequence[tuple[str, Pins]]) -> set[str]:
        """Returns the labels of the tables that these scripts now give differently."""
        reader = self._context.script_reader(self._processes, self._drafts.answers)
        access = self._context.access
        reader.expect((self._lineage[x], self._options(x)) for x, _ in batch if x in self._lineage)
        readings: dict[str, Reading] = {}
        for name, pins in batch:
            moment, defined = self._next_moment(), self._labels(name).defined
            pins.anew = self._outdated.hidden_from(defined, self._receipts.get(name))
            try:
                # A file that only defines views has no process whose owner would be checked.
                if name in self._before and not self._context.may_modify(
                    self._before[name].written
                ):
                    raise ForbiddenError(f"Replacing {name} needs MODIFY on all that it writes.")
                options = self._options(name)
                sql = self._scripts[name].sql if name in self._scripts else ""
                script = new_script([options.process, None, moment], moment, sql, options, access)
                script.pins = bulk.to_json(pins)
                readings[name] = reader.script(script)
            except (BadInputError, ForbiddenError) as error:
                self._refused[name] = str(error)
        return set[str]().union(*map(self._store, in_turns(readings)))

    def _store(self, readings: Mapping[str, Reading]) -> set[str]:
        new = {name: self._receipt(name, reading) for name, reading in readings.items()}
        with self._context.lock():
            self._context.supersede_scripts(
                [self._receipts[x].script for x in new if x in self._receipts]
            )
            self._context.record_scripts(list(readings.values()))
            receipts.save(self._workspace, new)
        self._recorded.update(new)
        affected = set[str]()
        for name, receipt in new.items():
            earlier = self._receipts.pop(name, None)
            self._outdated.replace(earlier, receipt)
            if receipt:
                self._receipts[name] = receipt
            if not (earlier and receipt and earlier.gives == receipt.gives):
                affected.update(*(x.labels.written for x in (earlier, receipt) if x))
        return affected

    def _receipt(self, name: str, reading: Reading) -> Receipt | None:
        if name in self._gone:
            return None
        return receipt_of(reading, self._digest(name), self._labels(name), self._receipts.get(name))
