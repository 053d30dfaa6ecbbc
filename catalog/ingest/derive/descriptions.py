"""How a reported trait changes the version in force."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple, Protocol

from django.conf import settings
from msgspec.structs import replace

from catalog.facts import MICROSECOND, Assertion, Column, Origin, TraitKey
from catalog.ingest.derive.merging import still_failing, widened, with_roles
from catalog.models.evidence import StoredTrait
from catalog.readers.column_types import restates


class Version(NamedTuple):
    document: int
    declared: bool


class Lookups(Protocol):
    def columns(self, document: int) -> tuple[Column, ...]: ...

    def schema_document(self, columns: tuple[Column, ...]) -> int: ...

    def assertions(self, document: int) -> tuple[Assertion, ...]: ...

    def assertions_document(self, failing: tuple[Assertion, ...]) -> int: ...

    def last_write(self, process: int, dataset: int, moment: int) -> int: ...


def stale_after() -> int:
    return timedelta(days=settings.STALE_DAYS) // MICROSECOND


def described(
    current: Version | None, trait: StoredTrait, origin: Origin, moment: int, lookups: Lookups
) -> Version | None:
    if trait.document is None:
        return None
    if trait.key is TraitKey.ASSERTIONS:
        return _after_checks(current, trait.document, moment, lookups)
    if current is None:
        return Version(trait.document, trait.declared)
    if trait.key is TraitKey.SCHEMA and current.document != trait.document:
        known, listed = lookups.columns(current.document), lookups.columns(trait.document)
        # A project or a pipeline is replaced whole, with the columns that it documents.
        if origin is Origin.EVENT and _is_partial(listed):
            columns = widened(known, listed)
            document = current.document if columns == known else lookups.schema_document(columns)
            return Version(document, current.declared)
        if origin is Origin.EVENT and _is_partial(known) and not trait.declared:
            is_less = {x.name.lower() for x in listed} < {x.name.lower() for x in known}
            return current if is_less else Version(trait.document, False)
        if _is_partial(known) and not _is_partial(listed) and trait.declared:
            return Version(trait.document, True)
        if origin is not Origin.SQL and any(column.role for column in known):
            trait = replace(trait, document=lookups.schema_document(with_roles(known, listed)))
    assert trait.document is not None
    if current.document == trait.document or (
        trait.key is TraitKey.SCHEMA and _says_nothing_new(current, trait, origin, lookups)
    ):
        return Version(current.document, True) if trait.declared > current.declared else current
    return Version(trait.document, trait.declared)


def _is_partial(columns: Iterable[Column]) -> bool:
    return any(column.is_partial for column in columns)


def _says_nothing_new(
    current: Version, trait: StoredTrait, origin: Origin, lookups: Lookups
) -> bool:
    """A reader may list only the columns that it used, and some know no types or comments."""
    assert trait.document is not None
    known = [column.name.lower() for column in lookups.columns(current.document)]
    columns = lookups.columns(trait.document)
    names = [column.name.lower() for column in columns]
    if current.declared and not trait.declared:
        return set(names) <= set(known)
    if names != known or any(column.description for column in columns):
        return False
    pairs = zip(columns, lookups.columns(current.document), strict=True)
    knows_formulas = origin in (Origin.SQL, Origin.DBT)
    return all(
        new.role == old.role
        and (not knows_formulas or (new.formula, new.charts) == (old.formula, old.charts))
        and (not new.type or (restates(new.type, old.type) and new.fields == old.fields))
        for new, old in pairs
    )


def _after_checks(current: Version | None, results: int, moment: int, lookups: Lookups) -> Version:
    known = lookups.assertions(current.document) if current else ()
    failing = still_failing(known, lookups.assertions(results), moment, stale_after())
    if current and failing == known:
        return current
    return Version(lookups.assertions_document(failing), True)
