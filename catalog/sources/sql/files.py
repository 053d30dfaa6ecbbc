"""Files of SQL as scripts, in the order that their tables require."""

from collections.abc import Mapping, Sequence
from itertools import chain

import msgspec
from django.db.models import Exists, OuterRef, Q, Subquery
from django.db.models.functions import Length
from msgspec.structs import replace

from catalog.access import Access, ForbiddenError, Refusal
from catalog.facts import BadInputError, Gap, Origin, ProcessName, ProcessType
from catalog.ingest.context import importing
from catalog.ingest.scripts.new import (
    ProcessNamer,
    checked,
    cleaned,
    new_script,
)
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.reading import Reading, in_turns
from catalog.ingest.scripts.receipts import Receipt
from catalog.ingest.scripts.requests import Word
from catalog.models import Observation, Script, Statement, bulk
from catalog.models.base import FOREVER
from catalog.readers.repo.model import FoundScript
from catalog.sources.sql.again import Again
from catalog.sources.sql.understanding import refusal_of, would_end_lineage
from catalog.summary.written import with_written

SKIPPED = Gap("earlier_lineage", "Nothing of it was understood, so its earlier lineage stays.")


class Templates(msgspec.Struct):
    #: Files of one scope share their placeholders, such as `${schema}.orders`.
    scope: Word
    rendered: dict[str, FoundScript]


def scripts_of_files(
    files: Mapping[str, str],
    options: Options,
    workspace: str,
    process: str | None,
    moment: int,
    access: Access,
    again: Again,
    templates: Templates | None = None,
) -> list[dict[str, Script]]:
    """Batches in running order, a microsecond apart, up to `moment`. Pasted SQL has no name."""
    options = checked(options, access)
    rendered = templates.rendered if templates else {}
    written = files
    files = {x: cleaned(rendered[x].sql if x in rendered else sql) for x, sql in files.items()}
    scripts, batches = {}, again.in_batches(files, options)
    for index, (name, pins, *_) in enumerate(chain.from_iterable(batches), 1 - len(files)):
        owner = ProcessName(workspace, process or name or ProcessNamer()(files[name], options))
        part = (name, bulk.to_json([owner, moment])) if process and len(files) > 1 else None
        own = replace(options, process=owner, part=part)
        if templates and name in rendered:
            found = with_written(replace(rendered[name], file=name, written=()), written[name])
            found = replace(found, sql="")
            own = replace(own, found=found, repository=templates.scope)
        key = [owner, part, moment]
        scripts[name] = new_script(key, moment + index, files[name], own, access)
        scripts[name].pins = bulk.to_json(pins)
    return [{x.name: scripts[x.name] for x in batch} for batch in batches]


def files_in(folders: Sequence[str], workspace: str, access: Access) -> list[str]:
    """The files under these folders that still say something. `.` is a repository's root."""
    held = Statement.objects.filter(process=OuterRef("pk"), origin=Origin.SQL, valid_to=FOREVER)
    versions = Observation.objects.filter(process=OuterRef("pk"), script__isnull=False, run=None)
    # A file that only creates or drops tables has no lineage.
    length = versions.order_by("-moment").values(length=Length("script__text"))[:1]
    found = access.processes().filter(workspace__name=workspace).alias(length=Subquery(length))
    found = found.filter(Q(Exists(held)) | Q(length__gt=0))
    prefixes = tuple("" if folder == "." else f"{folder.rstrip('/')}/" for folder in folders)
    files = found.exclude(type=ProcessType.DEFINITION).values_list("name", flat=True)
    return [name for name in files if name.startswith(prefixes)] if folders else []


def record_scripts(
    batches: Sequence[Mapping[str, Script]], access: Access, again: Again
) -> dict[str, Reading | Receipt | Refusal]:
    """A batch at a time, so that each sees the tables that those before it made.

    A file that is skipped gives its receipt.
    """
    outcomes: dict[str, Reading | Receipt | Refusal] = {}
    unread: dict[str, tuple[Reading, BadInputError]] = {}
    scripts = (item for batch in batches for item in batch.items())
    options = {name: msgspec.json.decode(x.options, type=Options) for name, x in scripts}
    processes = {x.process for x in options.values() if x.process}
    with importing(access) as context:

        def record(readings: Mapping[str, Reading], *, is_understood: bool = True) -> None:
            for some in in_turns(readings):
                with context.lock():
                    context.record_scripts(list(some.values()))
                    again.keep(some, is_understood=is_understood)

        for batch in batches:
            outcomes |= {x: again.receipt(x) for x in batch if not again.is_due(x)}
            if not (due := list(filter(again.is_due, batch))):
                continue
            reader, understood = context.script_reader(processes, again.drafts.answers), {}
            reader.expect((again.outline(name), options[name]) for name in due)
            for name in due:
                try:
                    reading = outcomes[name] = reader.script(batch[name])
                except (BadInputError, ForbiddenError) as error:
                    outcomes[name] = error
                else:
                    if refusal := refusal_of(reading):
                        unread[name] = reading, refusal
                    else:
                        understood[name] = reading
            record(understood)
        # Beside files that were understood, one that was not is a gap, and fails no import.
        is_partial = any(_has_statements(x) for name, x in outcomes.items() if name not in unread)
        for name, (reading, refusal) in unread.items():
            if not is_partial:
                outcomes[name] = refusal
            elif reading.options.part or not would_end_lineage(reading):
                record({name: reading}, is_understood=False)
            else:
                outcomes[name] = Reading(
                    reading.script, reading.read_at, gaps=[*reading.gaps, SKIPPED]
                )
    return outcomes


def _has_statements(outcome: Reading | Receipt | Refusal) -> bool:
    if isinstance(outcome, Receipt):
        return outcome.statements > 0
    return isinstance(outcome, Reading) and bool(outcome.touched)
