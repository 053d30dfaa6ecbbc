"""Makes a script, not yet stored, from SQL that a source has brought."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from catalog.access import Access
from catalog.ingest.reports import digest_of
from catalog.ingest.scripts.drafts import Drafts, in_likely_order
from catalog.ingest.scripts.options import NEW_PINS, Options, Pins
from catalog.ingest.scripts.reader import analysed, refuse_if_over_limits
from catalog.models import Script, bulk
from catalog.readers import names
from catalog.readers.openlineage.datasets import check_name
from catalog.readers.redact import redact_sql
from catalog.readers.scripts.batches import Labels, in_batches
from catalog.readers.scripts.run_order import in_running_order
from catalog.readers.scripts.short_names import ShortNames
from catalog.readers.scripts.table_names import paths_in, subject_of
from catalog.readers.sql import ScriptLineage, dialect_name, fingerprint
from catalog.readers.sql.definitions import Definitions, ImportDefinitions


def normalised(options: Options) -> Options:
    namespace = names.source_name(options.namespace) if options.namespace else None
    check_name(namespace or names.DEFAULT, "")
    dialect = options.dialect or (names.platform(namespace).dialect if namespace else None)
    return replace(options, namespace=namespace, dialect=dialect and dialect_name(dialect))


def checked(options: Options, access: Access) -> Options:
    access.require_some_modify()
    return replace(normalised(options), user=access.user.username if access.user else options.user)


class ProcessNamer:
    """Names a statement's process, ignoring its literals: `insert orders 3fa9c1d2`."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def __call__(self, sql: str, options: Options) -> str:
        shape = fingerprint(sql, options.dialect)
        context = [shape, options.namespace, options.default_catalog, options.default_schema]
        digest = digest_of(bulk.to_json([*context, *options.destination]).encode())
        if digest in self._names:
            return self._names[digest]
        lineage = analysed(sql, options)
        refuse_if_over_limits(lineage)
        # A path is a literal too, but names a dataset.
        if paths := paths_in(lineage):
            return f"{subject_of(lineage)} {digest_of(bulk.to_json([digest, paths]).encode())[:8]}"
        return self._names.setdefault(digest, f"{subject_of(lineage)} {digest[:8]}")


def cleaned(sql: str, redact: Callable[[str], str] = redact_sql) -> str:
    return redact(sql.replace("\0", "\ufffd").removeprefix("\ufeff"))


def new_script(key: object, moment: int, sql: str, options: Options, access: Access) -> Script:
    assert options.process is not None
    check_name(options.process.workspace, options.process.name)
    digest, stored = digest_of(bulk.to_json(key).encode()), bulk.to_json(options)
    # In the order of the fields, as Django takes three times as long over keywords.
    make: Callable[..., Script] = Script
    return make(None, digest, moment, None, None, sql, stored, NEW_PINS, *access.sender, 0)


class Placed(NamedTuple):
    """One file of an import, with pins for its short names."""

    name: str
    pins: Pins
    #: These are empty for a file that comes alone.
    outline: ScriptLineage = ScriptLineage(())
    labels: Labels = Labels()


def in_order(files: Mapping[str, str], options: Options) -> dict[str, Pins]:
    """The files of one import in running order, each with pins for its short names."""
    return {x.name: x.pins for batch in in_ordered_batches(files, options, Drafts()) for x in batch}


def in_ordered_batches(
    files: Mapping[str, str],
    options: Options,
    drafts: Drafts,
    known: Mapping[str, tuple[ScriptLineage, Definitions | None]] = {},
) -> list[list[Placed]]:
    """`in_order`, in groups whose files have no bearing on each other.

    `known` has the outlines of unchanged files, each with what it was given of the other files.
    """
    if len(files) < 2:
        return [[Placed(name, Pins(by_ending=True))] for name in files]
    read = {name: outline for name, (outline, _) in known.items()}
    order = list(in_likely_order({x: sql for x, sql in files.items() if x not in known}))
    read |= {name: drafts.outline(files[name], options) for name in order}
    read = {name: read[name] for name in files}
    shared, needs = ImportDefinitions((name, x.definitions) for name, x in read.items()), {}
    for name in (*known, *order):
        needed = shared.needed_by(name, files[name], read[name].definitions)
        needs[name] = None if needed == Definitions() else needed
        if needs[name] != (known[name][1] if name in known else None):
            read[name] = drafts.outline(files[name], options, needs[name])
    pins = ordered(read)
    labels = {name: Labels.of(x.statements) for name, x in read.items()}
    return [
        [Placed(x, replace(pins[x], definitions=needs[x]), read[x], labels[x]) for x in batch]
        for batch in in_batches({name: read[name] for name in pins}, labels.__getitem__)
    ]


def ordered(read: Mapping[str, ScriptLineage]) -> dict[str, Pins]:
    """`in_order`, for scripts that have been analysed."""
    pins = {name: Pins(by_ending=True) for name in read}
    short_names = ShortNames(x for lineage in read.values() for x in lineage.statements)
    for name, lineage in read.items():
        pins[name].note(lineage.statements, short_names)
    return {name: pins[name] for name in in_running_order(read, short_names)}
