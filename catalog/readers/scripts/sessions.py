"""Follows a session's temporary tables and its `USE` from one row of a query log to the next.

A row is read after a preamble: the earlier statements of its session that give its names meaning.
"""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from catalog.facts import Gap
from catalog.readers.sql.model import Create, Drop, Statement, StatementKind

DAY = 86_400_000_000
#: A log does not show that a session has ended, and engines use their IDs again.
MAX_IDLE, MAX_IDLE_OF_USER = 7 * DAY, DAY
MAX_STATEMENTS, MAX_SETTINGS = 100, 10
#: Among a session's tables, the name under which its settings are kept.
SETTINGS = ""
NAME = re.compile(r"#*[\w$]+")
QUOTED_NAME = re.compile(r'(?<=["`])[^"`]+(?=["`])')
NO_DEFAULT = re.compile(r"USE\s+(?:WAREHOUSE|ROLE|SECONDARY)\s", re.IGNORECASE)
RESET = re.compile(
    r"(?:RESET|DISCARD)\s+(?:ALL|search_path)|SET\s+search_path\s*(?:TO|=)\s*DEFAULT", re.IGNORECASE
)
DISCARD = re.compile(r"DISCARD\s+(?:ALL|TEMP)", re.IGNORECASE)
COMMIT = re.compile(r"(?:^|;|\*/)\s*(?:COMMIT|END|ROLLBACK(?!\s+TO))[\w\s]*;?\s*$", re.IGNORECASE)
UNTIL_COMMIT = re.compile(r"^SET\s+LOCAL\b|\bON\s+COMMIT\s+DROP\b", re.IGNORECASE)
MAY_SET = (StatementKind.USE, StatementKind.OTHER, StatementKind.UNKNOWN)
TOO_MANY = f"Only {MAX_STATEMENTS} of the statements that fill a temporary table are followed."
OVERLAP = (
    "One user made a temporary table twice before it was read, and the log names no sessions. "
    "The later one is taken to be meant."
)


class Context(Struct, frozen=True, array_like=True):
    """What short names meant."""

    catalog: str | None
    schema: str | None
    #: The row itself gave the schema, so that an earlier `USE` has nothing to add.
    is_complete: bool = False
    settings: tuple[str, ...] = ()


class Step(Struct, frozen=True, array_like=True):
    moment: int
    position: int
    text: str
    context: Context


class Held(Struct, frozen=True, omit_defaults=True):
    """A temporary table, as the statements that fill it. With none, it is gone."""

    steps: tuple[Step, ...] = ()
    gaps: tuple[Gap, ...] = ()
    was_read: bool = False


class Version(NamedTuple):
    name: str
    moment: int
    held: Held


class Preamble(NamedTuple):
    text: str
    gaps: tuple[Gap, ...]


NO_PREAMBLE = Preamble("", ())


class LogSession:
    """Keeps each version with its time, so that a row that is imported again reads the same."""

    def __init__(self, earlier: Iterable[Version], *, is_named: bool) -> None:
        """If the log names no session, all the rows of a user are taken for one."""
        self._is_named, self._idle = is_named, MAX_IDLE if is_named else MAX_IDLE_OF_USER
        self._versions: dict[str, list[tuple[int, Held]]] = defaultdict(list)
        self._until_commit: set[str] = set()
        self._stored: dict[int, list[str]] = defaultdict(list)
        for version in earlier:
            self._put(*version)
            self._stored[version.moment].append(version.name)
        #: What is new since then, by name and moment.
        self.changed: dict[tuple[str, int], Held] = {}

    @property
    def is_empty(self) -> bool:
        return not self._versions

    def _put(self, name: str, moment: int, held: Held) -> None:
        # Of two at one moment, the later one counts.
        insort(self._versions[name], (moment, held), key=itemgetter(0))
        if any(UNTIL_COMMIT.search(step.text) for step in held.steps):
            self._until_commit.add(name)

    def _set(self, name: str, moment: int, held: Held) -> None:
        self._put(name, moment, held)
        self.changed[name, moment] = held

    def _latest(self, name: str, moment: int) -> tuple[int, Held]:
        versions = self._versions.get(name, [])
        index = bisect_left(versions, moment, key=itemgetter(0))
        is_live = index and moment - versions[index - 1][0] <= self._idle
        return versions[index - 1] if is_live else (moment, Held())

    def _named_in(self, sql: str, moment: int) -> dict[str, Held]:
        if self._versions.keys() <= {SETTINGS}:
            return {}
        words = {*NAME.findall(sql.lower()), *QUOTED_NAME.findall(sql.lower())}
        found = {name: self._latest(name, moment)[1] for name in words if name in self._versions}
        return {name: found[name] for name in sorted(found) if found[name].steps}

    def _context(self, defaults: Context, moment: int) -> Context:
        steps = () if defaults.is_complete else self._latest(SETTINGS, moment)[1].steps
        return replace(defaults, settings=tuple(step.text for step in steps))

    def preamble(self, sql: str, moment: int, defaults: Context, quote: str) -> Preamble:
        """`quote` is the dialect's mark around a name."""
        if not self._versions:
            return NO_PREAMBLE
        used = self._named_in(sql, moment).values()
        texts, context = list[str](), defaults
        for step in _steps_of(used):
            texts += (*_switch(context, step.context, quote), step.text)
            context = step.context
        texts += _switch(context, self._context(defaults, moment), quote)
        text = "".join(f"{text.rstrip().rstrip(';')}\n;\n" for text in texts)
        return Preamble(text, _gaps_of(used))

    def note(
        self, sql: str, statements: Iterable[Statement], moment: int, defaults: Context
    ) -> None:
        """Takes in a row and its own statements."""
        after = moment + 1
        # What an earlier import made of this row is made again.
        for name in self._stored.pop(moment, ()):
            self._versions[name] = [x for x in self._versions[name] if x[0] != moment]
        if self._latest(SETTINGS, after)[0] < moment - DAY:
            self._set(SETTINGS, moment, self._latest(SETTINGS, after)[1])
        for position, statement in enumerate(statements):
            text = statement.text
            if not (self._versions or statement.temporaries or statement.kind in MAY_SET):
                continue
            step = Step(moment, position, text, self._context(defaults, after))
            if statement.routine:
                continue
            if RESET.match(text):
                self._set(SETTINGS, moment, Held())
            elif statement.kind is StatementKind.USE and self._is_named:
                self._note_setting(replace(step, context=defaults))
            else:
                self._note_tables(statement, step)
            if DISCARD.match(text):
                for name in list(self._versions):
                    if name != SETTINGS and self._latest(name, after)[1].steps:
                        self._set(name, moment, Held())
        if self._is_named and self._until_commit and COMMIT.search(sql):
            self._commit(moment)

    def _note_setting(self, step: Step) -> None:
        if not (step.context.is_complete or NO_DEFAULT.match(step.text)):
            earlier = self._latest(SETTINGS, step.moment + 1)[1].steps
            steps = (*(x for x in earlier if x.text != step.text), step)
            self._set(SETTINGS, step.moment, Held(steps[-MAX_SETTINGS:]))

    def _commit(self, moment: int) -> None:
        for name in list(self._until_commit):
            steps = self._latest(name, moment + 1)[1].steps
            ending = [x for x in steps if UNTIL_COMMIT.search(x.text)]
            if name == SETTINGS and ending:
                self._set(name, moment, Held(tuple(x for x in steps if x not in ending)))
            elif any(name in NAME.findall(x.text.lower().partition("commit")[0]) for x in ending):
                self._set(name, moment, Held())

    def _note_tables(self, statement: Statement, step: Step) -> None:
        used = self._named_in(step.text, step.moment + 1)
        changes = {ref.parts[-1].lower(): x for ref, x in statement.temporaries}
        filled = set(changes)
        if filled and statement.kind is StatementKind.ALTER:
            # After a rename, the old name must be free again.
            filled |= used.keys()
        for name in used.keys() - filled:
            is_old = self._latest(name, step.moment + 1)[0] < step.moment - self._idle // 2
            if is_old or not (used[name].was_read or self._is_named):
                self._set(name, step.moment, replace(used[name], was_read=True))
        for name in sorted(filled):
            change = changes.get(name)
            if isinstance(change, Drop):
                self._set(name, step.moment, Held())
            elif isinstance(change, Create):
                self._set(name, step.moment, self._created(name, change, used, step))
            elif statement.reads or used.keys() - {name} or not _is_insert(statement):
                self._set(name, step.moment, _with_step(used, step))
        # With no sessions, a lasting table of the same name shows that another one has begun.
        for made in () if self._is_named else statement.changes:
            if isinstance(made, Create) and made.table.parts[-1].lower() in used.keys() - filled:
                self._set(made.table.parts[-1].lower(), step.moment, Held())

    def _created(self, name: str, change: Create, used: dict[str, Held], step: Step) -> Held:
        old = used.get(name)
        reads_itself = change.or_replace and NAME.findall(step.text.lower()).count(name) > 1
        if change.if_not_exists or reads_itself:
            return _with_step(used, step)
        made = _with_step({x: held for x, held in used.items() if x != name}, step)
        if old and not (self._is_named or old.was_read) and old.steps[-1].text != step.text:
            return replace(made, gaps=(*made.gaps, Gap("assumption", OVERLAP)))
        return made


def _is_insert(statement: Statement) -> bool:
    return statement.kind is StatementKind.INSERT and not statement.gaps


def _steps_of(tables: Iterable[Held]) -> list[Step]:
    steps = {step for held in tables for step in held.steps}
    return sorted(steps, key=lambda step: (step.moment, step.position))


def _gaps_of(tables: Iterable[Held]) -> tuple[Gap, ...]:
    return tuple(dict.fromkeys(gap for held in tables for gap in held.gaps))


def _with_step(used: dict[str, Held], step: Step) -> Held:
    steps, gaps = _steps_of(used.values()), _gaps_of(used.values())
    # Said again straight away, it adds nothing.
    if steps and (steps[-1].text, steps[-1].context) == (step.text, step.context) and len(used) < 2:
        steps.pop()
    if len(steps) >= MAX_STATEMENTS:
        return Held(
            tuple(steps[:MAX_STATEMENTS]), tuple(dict.fromkeys((*gaps, Gap("limit", TOO_MANY))))
        )
    return Held((*steps, step), gaps)


def _switch(old: Context, new: Context, quote: str) -> Iterator[str]:
    """The statements that lead from one context to another."""
    if old == new:
        return
    kept = len(old.settings)
    if replace(new, settings=new.settings[:kept]) != old:
        kept, given = 0, (part for part in (new.catalog, new.schema) if part)
        name = ".".join(x if x.isidentifier() else f"{quote}{x}{quote}" for x in given)
        if name:
            yield f"USE {'SCHEMA' if new.schema else 'CATALOG'} {name}"
    yield from new.settings[kept:]
