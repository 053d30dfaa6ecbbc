"""Finds the text that a statement's lines refer to, as far as the caller may read it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from django.db.models import Q
from django.db.models.functions import Lower

from catalog.access import Access
from catalog.facts import Origin
from catalog.graph import visible_text
from catalog.graph.lineage import Lineage
from catalog.ingest.scripts.options import Options
from catalog.models import Dataset, Mention, Observation, Process, Script, Statement, bulk
from catalog.questions import runs
from catalog.questions.code.shapes import CodeForm
from catalog.readers.dbt.written import WRITTEN, WrittenModel, digest
from catalog.readers.extents import words_of
from catalog.readers.unknowns import has_unknown, readable

#: Of the files and logged queries that add up to one statement.
MAX_SCRIPTS = 20
LINE_END = re.compile(r"\r\n?")


class Text(NamedTuple):
    file: str | None
    form: CodeForm
    #: Each with the number of its first line.
    parts: Sequence[tuple[int, str]]
    #: Flows name lines of a template. If that is not what `parts` are of, this gives each of
    #: their lines its line in the template.
    origins: Sequence[int] = ()
    #: It is a template or a program, so a line need not show the expression that it gives.
    is_template: bool = False
    #: False if flows name the lines of another text.
    has_lines: bool = True


def texts_of(lineage: Lineage, statement: Statement, sql: str) -> list[Text]:
    """Newest first. `sql` is the statement's own, which the caller may read."""
    if statement.origin == Origin.DBT:
        return [_of_model(lineage, statement, sql)]
    found = [
        x for script in _scripts(lineage, statement) if (x := _of_script(lineage, script, sql))
    ]
    # A claim's own SQL is its statements alone, without the lines between them.
    has_lines = statement.origin != Origin.PIPELINE and not statement.claim.sql
    return found or [Text(None, "written", [(1, sql)], has_lines=has_lines)]


def _names_nothing_hidden(access: Access, text: str) -> bool:
    """A template or a program may name a table in any way, so every word of it counts."""
    if access.is_admin:
        return True
    rows = Dataset.objects.annotate(word=Lower("label")).filter(word__in=bulk.of(words_of(text)))
    named = [
        (word, merged or pk) for word, pk, merged in rows.values_list("word", "pk", "merged_into")
    ]
    visible = access.visible_datasets({pk for _, pk in named})
    is_clear = {word for word, _ in named} == {word for word, pk in named if pk in visible}
    return is_clear and visible_text.shown(access, text) is not None


def _of_model(lineage: Lineage, statement: Statement, sql: str) -> Text:
    traits = Process.objects.values_list("traits", flat=True).get(pk=statement.process_id)
    if not (dated := traits.get(WRITTEN)) or dated[1] is None:
        return Text(None, "compiled", [(1, sql)])
    model = msgspec.convert(dated[1], WrittenModel)
    is_same = dated[0] <= lineage.moment and model.compiled == digest(sql)
    if model.text is None:
        return Text(model.file, "compiled", [(1, sql)], has_lines=model.compiled == digest(sql))
    # What comes before a snapshot's block is blank.
    if (
        (text := model.text.lstrip("\n"))
        and is_same
        and _names_nothing_hidden(lineage.access, text)
    ):
        first = len(model.text) - len(text) + 1
        return Text(model.file, "written", [(first, text)], is_template=True)
    return Text(model.file, "compiled", [(1, sql)], has_lines=False)


def _scripts(lineage: Lineage, statement: Statement) -> list[Script]:
    found = Observation.objects.filter(
        process=statement.process_id, moment__lt=min(statement.valid_to, lineage.moment + 1)
    ).exclude(script=None)
    if statement.target_id:
        target = statement.claim.written_as
        names = Dataset.objects.filter(Q(pk=target) | Q(merged_into=target))
        writes = Mention.objects.filter(
            dataset__in=names, writes=True, process=statement.process_id
        )
        found = found.filter(report__in=writes.values("report"))
    newest = found.order_by("-moment").values_list("script", flat=True)[:MAX_SCRIPTS]
    # The text of a run's `sql` facet is not kept with its script.
    return list(Script.objects.filter(pk__in=list(newest)).exclude(text="").order_by("-moment"))


def _of_script(lineage: Lineage, script: Script, sql: str) -> Text | None:
    """None if it holds none of these statements, as an earlier version of a file may not."""
    options, access = msgspec.json.decode(script.options, type=Options), lineage.access
    found, text = options.found, LINE_END.sub("\n", readable(script.text))
    if found and found.is_bi:
        return Text(found.file, "formulas", [(1, sql)]) if found.written == ((1, sql),) else None
    if not (own := list(_statements_in(text, LINE_END.sub("\n", sql)))):
        return None
    file = found.file if found else options.part[0] if options.part else None
    if file is None and options.process and options.process.name.lower().endswith(".sql"):
        file = options.process.name
    processes = set(script.observations.values_list("process", flat=True))
    is_open = all(runs.may_read_text(access, pk) for pk in processes)
    written = found.written if found and is_open else ()
    if written and _names_nothing_hidden(access, "\n".join(x for _, x in written)):
        return Text(file, "written", written, is_template=True)
    parts = [(1, text)] if is_open and visible_text.shown(access, text) else own
    is_compiled = found and (found.lines or found.written or has_unknown(script.text))
    return Text(file, "compiled" if is_compiled else "written", parts, found.lines if found else ())


def _statements_in(text: str, sql: str) -> Iterator[tuple[int, str]]:
    end = 0
    for statement in sql.split(";\n\n"):
        if statement and (start := text.find(statement, end)) >= 0:
            end = start + len(statement)
            yield text.count("\n", 0, start) + 1, statement
