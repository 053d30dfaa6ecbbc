"""Keys for how a dataset is computed, from the terms that the SQL reader gives."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from catalog.questions.preflight.definitions import Definition, Sql
from catalog.questions.preflight.proposal import Proposal
from catalog.questions.preflight.reading import Reading
from catalog.readers.sql import model


class Outline(NamedTuple):
    #: By each column's name in lower case, a key for each statement that writes it.
    columns: dict[str, set[int]]
    #: Keys for its joins, filters and groupings.
    rows: set[int]
    #: It has a `*` over unknown columns.
    has_star: bool
    #: Its statements list the columns that they write.
    is_listed: bool


class Outliner:
    """Equal keys mean equal computations, once the recorded side has taken the new names."""

    def __init__(self, proposal: Proposal, moved: Mapping[int, int]) -> None:
        self._proposal, self._moved = proposal, moved
        self._keys: dict[object, int] = {}
        self._of_terms: dict[Reading, list[int]] = {}

    def of(self, definitions: Iterable[Definition], like: Sql | None) -> Outline | None:
        """None unless all of them have SQL that is seen to write their target.

        Dialects parse one text differently, so recorded SQL is read in that of `like`.
        """
        columns, rows, has_star, is_listed = defaultdict(set), set[int](), False, True
        for definition in definitions:
            if not (reading := self._reading(definition, like)):
                return None
            target, is_old = definition.target or 0, definition.statement is not None
            steps = reading.by_dataset.get(target, ())
            outlines = [(x, y) for x in steps for own, y in x.outlines if own == target]
            if not outlines:
                return None
            keys = self._keys_of(reading, is_old=is_old)
            for step, outline in outlines:
                for name, term in outline.columns:
                    columns[name.lower()].add(keys[term])
                rows.update(keys[term] for term in outline.rows)
                has_star |= outline.has_star
                is_listed &= not step.is_positional
        return Outline(dict(columns), rows, has_star, is_listed)

    def _reading(self, definition: Definition, like: Sql | None) -> Reading | None:
        proposal = self._proposal
        if definition.statement is None:
            return proposal.scripts[definition.script].reading if definition.script else None
        reading = proposal.last_versions.get(definition.process)
        if reading and definition.target in reading.by_dataset:
            return reading
        sql = proposal.recorded_sql(definition)
        if sql and like and sql.options.dialect != like.options.dialect:
            options = structs.replace(sql.options, dialect=like.options.dialect)
            return proposal.reader.read(replace(sql, options=options), {})
        return proposal.reader.as_recorded(sql) if sql else None

    def _keys_of(self, reading: Reading, *, is_old: bool) -> list[int]:
        if reading not in self._of_terms:
            keys = self._of_terms[reading] = []
            for term in reading.lineage.terms:
                parts = [keys[x] for x in term.parts]
                key = self._column(reading, term, is_old=is_old) if term.table else term.label
                whole = key, tuple(parts) if term.is_ordered else frozenset(parts)
                keys.append(self._keys.setdefault(whole, len(self._keys)))
        return self._of_terms[reading]

    def _column(self, reading: Reading, term: model.Term, *, is_old: bool) -> object:
        assert term.table
        dataset, name = reading.number(term.table) or 0, term.label.lower()
        if is_old:
            name = self._proposal.renamed.get((dataset, name), name)
            dataset = self._moved.get(dataset, dataset)
        return dataset or term.table.name.lower(), name
