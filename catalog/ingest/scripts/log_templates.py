"""Reads each template of a log once, and makes the readings of its rows from that one.

What is read is the template itself, with marks for its free literals. If a mark shows in the
result, the literal mattered after all, and each row is read as it is.
"""

import dataclasses
import re
from collections.abc import Callable, Set
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from django.conf import settings
from msgspec.structs import replace

from catalog.access import ForbiddenError
from catalog.facts import BadInputError, Run, RunState
from catalog.ingest.reports import encode
from catalog.ingest.scripts.dated_keys import run_of
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.reading import Reading
from catalog.ingest.scripts.steady import Steady
from catalog.models import Script
from catalog.readers.query_log.staging import with_lasting_names
from catalog.readers.query_log.templates import MARK, Cut, Template, cut
from catalog.readers.scripts.effects import Touched
from catalog.readers.sql.model import Statement
from catalog.readers.unknowns import readable
from catalog.runtime.sql_reader import isolated

#: A column with a long expression for its name is numbered, and marks have their own lengths.
TRACE = re.compile(rf"{MARK.pattern}|_col_\d".encode())
#: Other kinds may quote a piece of the text, or give a place in it.
GENERAL_GAPS = {
    *("unresolved_star", "ambiguous_column", "unknown_column"),
    *("assumption", "unresolved_name", "no_grant"),
}
_after_text = attrgetter(*(field.name for field in dataclasses.fields(Statement)[2:]))


class Model(NamedTuple):
    reading: Reading
    steady: Steady


#: Reads a script as if it had this text.
Read = Callable[[Script, Options, str], Model]


@lru_cache(maxsize=4096)
def _free(form: Cut, dialect: str | None) -> frozenset[int]:
    marks = [form.mark(number) for number in range(len(form.kinds))]
    text = form._replace(literals=tuple(marks)).template(()).text
    return isolated.free_literals(text, dialect, marks, form.lists, settings.MAX_STATEMENT_SECONDS)


# A new row is asked about twice: for the name of its process, and to read it.
@lru_cache(maxsize=1)
def template_of(sql: str, dialect: str | None) -> Template:
    found = cut(sql) if 4 * len(sql) < settings.MAX_STATEMENT_BYTES else None
    if found is None:
        return Template(sql)
    form = Cut(found.code, found.kinds, (), found.lists)
    return found.template(_free(form, dialect) if found.kinds else ())


class LogTemplates:
    """For one `ScriptReader`, as a reading holds only while the catalog is the same."""

    def __init__(self) -> None:
        #: None for a template whose rows must be read as they are.
        self._models: dict[tuple[str, str, Options], Model | None] = {}

    def forget(self, needs: Set[str]) -> None:
        """Drops the readings that depend on any of these."""
        for key, model in list(self._models.items()):
            if model and not needs.isdisjoint(model.reading.needs):
                del self._models[key]

    def row(self, script: Script, options: Options, read: Read) -> Reading:
        lasting = with_lasting_names(script.text, options.generated)
        shared = replace(options, user=None, generated=())
        for template in (template_of(lasting.text, options.dialect), Template(lasting.text)):
            key = template.text, script.pins, shared
            model = self._models.get(key)
            if key not in self._models or (model and not model.steady.holds_at(script.moment)):
                is_own = template.text == lasting.text
                model = self._models[key] = _model(script, options, template.text, read, is_own)
            if model:
                filling = Template(template.text, {**template.literals, **lasting.literals})
                return _of_row(model, script, options, filling)
        raise AssertionError("A row's own text always gives a reading.")


def _model(script: Script, options: Options, text: str, read: Read, is_own: bool) -> Model | None:
    """With `is_own`, the text has the row's own literals."""
    try:
        reading, steady = read(script, options, text)
    except (BadInputError, ForbiddenError):
        if is_own:
            raise
        return None
    steady.has_ended |= bool(reading.routines)
    is_fit = is_own or (not steady.has_ended and _is_general(reading))
    return Model(reading, steady) if is_fit else None


def _is_general(model: Reading) -> bool:
    if any(gap.kind not in GENERAL_GAPS for gap in model.gaps):
        return False
    observations = [replace(x, sql=None, run=None, moment=0) for x in model.observations]
    touched = [(x.reads, x.writes, x.gaps) for x in model.touched]
    return not TRACE.search(encode((observations, touched, model.gaps, model.needs, model.pins)))


def _filled(statement: Statement, template: Template) -> Statement:
    """`dataclasses.replace` takes three times as long."""
    if not template.literals:
        return statement
    return Statement(statement.line, template.filled(statement.text), *_after_text(statement))


def _of_row(found: Model, script: Script, options: Options, template: Template) -> Reading:
    (model, steady), moment = found, script.moment
    observations = [
        replace(x, moment=moment)
        if x.run is None
        else replace(
            x,
            moment=moment,
            run=Run(run_of(script.key), RunState.SUCCEEDED),
            sql=readable(script.text),
        )
        for x in model.observations
    ]
    touched = [
        Touched(_filled(x.statement, template), x.reads, x.writes, x.gaps, x.backing)
        for x in model.touched
    ]
    return Reading(
        script,
        model.read_at,
        options,
        observations,
        touched,
        model.containers,
        {lookup: steady.moved(until, moment) for lookup, until in model.needs.items()},
        model.pins,
        model.gaps,
        model.created,
        model.routines,
    )
