"""Definitions: how one process makes one output, as recorded or as proposed; and their SQL."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
from django.db.models import Exists, OuterRef, Q

from catalog.facts import Flow, Origin
from catalog.graph.identifiers import all_names
from catalog.graph.lineage import Lineage, Link
from catalog.ingest.scripts.options import Options, Pins
from catalog.models import Observation, Process, bulk
from catalog.models.lineage import Claim
from catalog.readers.scripts.run_order import is_migration


@dataclass(eq=False)
class Sql:
    """A file, or the SQL of one definition, with all that is needed to read it."""

    text: str
    options: Options
    pins: Pins = field(default_factory=lambda: Pins(by_ending=True))
    #: Empty for pasted SQL, and None where it is no file's.
    file: str | None = None
    #: Those that were recorded from it, or from its last version: its own, and its views'.
    processes: frozenset[int] = frozenset()
    process: int | None = None
    is_proposed: bool = False
    #: Set if only this definition's statements count.
    definition: "Definition | None" = None

    @property
    def runs_once(self) -> bool:
        """Flyway runs a migration whose name starts with `R__` again."""
        file = self.file or ""
        return is_migration(file) and not file.rpartition("/")[2].startswith("R__")


@dataclass(eq=False)
class Definition:
    #: None for the inputs that feed none of the process's outputs.
    target: int | None
    feeds: dict[int, tuple[Flow, ...]]
    origin: Origin
    is_whole: bool = False
    #: The statements that write the target.
    sql: str | None = None
    process: int | None = None
    #: Set if it is recorded.
    statement: int | None = None
    claim: Claim | None = None
    #: Set if it is proposed: its file or dbt model, and all the SQL there.
    file: str | None = None
    script: Sql | None = None
    #: Its query determines the target's columns.
    gives_schema: bool = False

    @property
    def key(self) -> tuple[int | None, int | str | None]:
        """Alike for all the objects that stand for one consumer."""
        return self.target, self.process or self.file


def recorded(lineage: Lineage, links: Iterable[Link]) -> list[Definition]:
    by_statement = {link.statement: link for link in links}
    claims = lineage.claims(by_statement)
    found = []
    for pk, (origin, *_) in sorted(lineage.marks(by_statement).items()):
        link, claim = by_statement[pk], claims[pk]
        feeds: dict[int, tuple[Flow, ...]] = {}
        for feed in claim.feeds:
            source = lineage.current(feed.source)
            feeds[source] = feeds.get(source, ()) + feed.flows
        found.append(
            Definition(link.target, feeds, origin, claim.whole, claim.sql, link.process, pk, claim)
        )
    return found


def pins_of(stored: str) -> Pins:
    """Only those of names: the others tell how the catalog stood when the script was recorded."""
    return msgspec.json.decode(stored, type=Pins).of_names()


def without_sql(found: Iterable[Definition]) -> list[Definition]:
    """Of recorded ones, some for which `script_of` would find nothing. It takes one query."""
    bare = [x for x in found if not x.sql]
    if not bare:
        return []
    observed = Observation.objects.filter(process=OuterRef("pk")).exclude(script=None, sql=None)
    rows = Process.objects.filter(pk__in=bulk.among({x.process for x in bare if x.process}))
    processes = set(rows.exclude(Exists(observed)).values_list("pk", flat=True))
    return [x for x in bare if x.process in processes]


def script_of(lineage: Lineage, definition: Definition) -> Sql | None:
    """The whole script that a recorded definition was read from, in which its lines are counted."""
    subject = definition.target or next(iter(definition.feeds), None)
    if subject is None or definition.origin not in (Origin.SQL, Origin.EVENT, Origin.DBT):
        return None
    of_file = Q(script__isnull=False, script__process=None)
    rows = Observation.objects.filter(
        of_file if definition.origin is Origin.SQL else Q(script=None, sql__isnull=False),
        process=definition.process,
        report__mentions__dataset__in=[x.pk for x in all_names(lineage, subject)],
    )
    wanted = ("script__text", "script__options", "script__pins", "sql__body")
    text, options, pins, body = rows.order_by("-moment").values_list(*wanted).first() or [None] * 4
    if text is not None and options and pins:
        given = msgspec.json.decode(options, type=Options)
        return Sql(text, given, pins_of(pins), definition=definition)
    text = msgspec.json.decode(body, type=str) if body else definition.sql
    return Sql(text, Options(), definition=definition) if text else None
