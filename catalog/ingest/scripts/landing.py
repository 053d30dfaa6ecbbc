"""Which dataset a BI file means by a table behind one of its connections.

In this order: what the user has mapped the connection to; the source at its address; the one
dataset of that name on the same platform; a reference asset, for Connection Assignment.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from catalog.facts import DatasetKind, DatasetName, ProcessName
from catalog.names.entries import Entry, Parts
from catalog.names.provenance import uses_of
from catalog.names.resolver import Endings, Resolver, chosen, listing
from catalog.readers import names
from catalog.readers.repo.model import BiConnection
from catalog.readers.scripts.table_names import IMPLIED_SCHEMAS, linked_name
from catalog.readers.sql.dialects import grammar_for


class Landing(NamedTuple):
    name: DatasetName
    #: What the choice leaves in doubt.
    doubt: str | None = None
    #: The names whose arrival could change it.
    awaits: tuple[DatasetName, ...] = ()


def _family(dialect: str | None) -> str | None:
    return grammar_for(dialect).family if dialect else None


def _without_default_port(source: str) -> str:
    port = names.DEFAULT_PORTS.get(source.partition(":")[0])
    return source.removesuffix(f":{port}")


class Lander:
    def __init__(
        self, resolver: Resolver, connection: BiConnection, imported_with: Collection[ProcessName]
    ) -> None:
        self._resolver, self._connection, self._own = resolver, connection, imported_with
        self._family = _family(connection.dialect)

    def land(self, parts: Parts) -> Landing:
        connection, text = self._connection, ".".join(parts)
        forms = tuple(linked_name(names.DEFAULT, x) for x in self._forms(parts))
        if connection.namespace:
            found = self._matches(forms, {connection.namespace}, may_be_one_word=True)
            spelled = self._spelled(connection.namespace, parts)
            return Landing(chosen(spelled, found, text), awaits=() if found else forms)
        home = self._sources_at_address()
        if found := self._matches(forms, home, may_be_one_word=True) if home else []:
            return Landing(chosen(found[0].name, found, text))
        found = self._matches(forms, {names.DEFAULT} if home else None)
        if len(found) == 1:
            return Landing(found[0].name, self._doubt(text, found[0].name), forms)
        if home and len(parts) > 1:
            return Landing(self._spelled(min(home), parts), awaits=forms)
        doubt = f"{text} could be any of: {listing(found)}." if found else None
        return Landing(self._spelled(names.reference_source(connection.name), parts), doubt, forms)

    def _forms(self, parts: Parts) -> Iterator[Parts]:
        """SQL that was imported with no defaults leaves out the database, or the usual schema."""
        yield parts
        if names.is_bi(self._connection.platform):
            return
        if len(parts) > 2:
            yield parts[-2:]
        if (
            len(parts) > 1
            and parts[-2].lower() == IMPLIED_SCHEMAS.get(self._family or "", "").lower()
        ):
            yield parts[-1:]

    def _sources_at_address(self) -> set[str]:
        address = self._connection.address
        if address is None:
            return set()
        wanted = _without_default_port(address)
        known = self._resolver.access.sources().filter(name__startswith=wanted)
        sources = known.values_list("name", flat=True)
        return {x for x in sources if x == address or _without_default_port(x) == wanted}

    def _matches(
        self,
        forms: tuple[DatasetName, ...],
        sources: Collection[str] | None,
        *,
        may_be_one_word: bool = False,
    ) -> list[Entry]:
        """Of the longest form that has any. Only the name as given may be short for another."""
        for form in forms:
            is_word, is_given = "." not in form.name, form is forms[0]

            def fits(entry: Entry, is_word: bool = is_word, is_given: bool = is_given) -> bool:
                source = entry.name.namespace
                # A topic often has the name of the table that feeds it.
                if not sources and names.default_kind(entry.name) is not DatasetKind.TABLE:
                    return False
                if not (source in sources if sources else self._is_same_platform(source)):
                    return False
                if not (is_given or source == names.DEFAULT or may_be_one_word):
                    return False
                return entry.is_listed and (
                    may_be_one_word or not is_word or self._is_of_import(entry)
                )

            endings = Endings.ANY if is_given else Endings.NONE
            if found := self._resolver.resolve(form, endings=endings, fits=fits):
                return found
        return []

    def _is_same_platform(self, source: str) -> bool:
        """Or either is not known."""
        platform = self._connection.platform
        if names.is_bi(source) or names.is_bi(platform):
            return source.partition(":")[0] == platform
        if names.is_reference(source) or names.is_placeholder(source):
            return False
        family = _family(names.platform(source).dialect)
        if family is None or source.partition(":")[0] == platform:
            return True
        return family == self._family if self._family else platform is None

    def _is_of_import(self, entry: Entry) -> bool:
        """A name of one word says too little to mean any other table."""
        return any(x.process in self._own for x in uses_of(entry.row, is_listed=True))

    def _doubt(self, text: str, found: DatasetName) -> str | None:
        address = self._connection.address
        if not (address and "://" in address and "://" in found.namespace):
            return None
        return (
            f"{text} at {address} is taken to be {found.name} in {found.namespace}, "
            "the only table of that name."
        )

    def _spelled(self, namespace: str, parts: Parts) -> DatasetName:
        """In one letter case, unless the platform heeds that."""
        source = f"{self._connection.platform}://" if names.is_reference(namespace) else namespace
        rules = names.platform(source)
        if not (
            rules.quotes_keep_case
            or names.is_bi(source)
            or (rules.dialect and rules.case is names.Case.EXACT)
        ):
            parts = tuple(x.lower() for x in parts)
        name = linked_name(namespace, parts)
        is_bigquery = self._family == "bigquery"
        return DatasetName(namespace, names.whole_table(name.name)) if is_bigquery else name
