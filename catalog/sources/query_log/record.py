"""Records logged queries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, TypedDict

from msgspec import Meta
from msgspec.structs import replace

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, Gap, ProcessName, parse_moment
from catalog.ingest.context import importing
from catalog.ingest.reports import digest_of
from catalog.ingest.scripts.dated_keys import dated
from catalog.ingest.scripts.log_templates import template_of
from catalog.ingest.scripts.new import ProcessNamer, checked, cleaned, new_script
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.reader import Reading, ScriptReader
from catalog.ingest.scripts.reading import in_transactions
from catalog.ingest.scripts.requests import Outcome, SqlContext, gaps_of, outcome_of
from catalog.models import Script, bulk
from catalog.readers.data_rows import may_hold_rows
from catalog.readers.query_log import LoggedQuery
from catalog.readers.query_log.staging import MARK, for_session, with_lasting_names
from catalog.readers.redact import without_secrets
from catalog.readers.scripts.sessions import Context, LogSession
from catalog.readers.scripts.table_names import defaults_of
from catalog.readers.sql.dialects import dialect_name, grammar_for
from catalog.sources.query_log.row_keys import take_earlier_keys
from catalog.sources.query_log.staged import Staged, recorded_as_staged
from catalog.sources.query_log.stored_sessions import load_sessions, store_sessions

CUT_SHORT = Gap("cut_short", "The log holds only the start of this statement.")
BACKTICKS = {"bigquery", "mysql", "spark", "hive"}


class LogRequest(SqlContext, kw_only=True):
    queries: Annotated[list[LoggedQuery], Meta(max_length=10_000)]


class LogOutcomes(TypedDict):
    queries: list[Outcome]


class _Log:
    def __init__(self, options: Options, workspace: str, access: Access) -> None:
        self._options, self._workspace, self._access = checked(options, access), workspace, access
        self._reader, self._name_of = ScriptReader(access), ProcessNamer()
        self._names: dict[tuple[str, Options], ProcessName] = {}
        self._session_keys: dict[tuple[str | None, str | None], str] = {}
        self._seen: Counter[int] = Counter()
        #: By the key of a row, the first session that had such a row.
        self._owners: dict[tuple[object, ...], str | None] = {}
        self.sessions: dict[str, LogSession] = {}
        self._staged = Staged((), self._session_of)

    def _session_key(self, query: LoggedQuery) -> str:
        """With the sender, so that nobody can put SQL into another's session."""
        if (own := (query.user, query.session)) not in self._session_keys:
            sender = self._access.user and self._access.user.pk
            key = sender, self._workspace, self._options.namespace, *own
            self._session_keys[own] = digest_of(bulk.to_json(key).encode())
        return self._session_keys[own]

    def _process(self, sql: str, options: Options) -> ProcessName:
        text = template_of(with_lasting_names(sql, options.generated).text, options.dialect).text
        key = text, replace(options, user=None, generated=())
        if key not in self._names:
            self._names[key] = ProcessName(self._workspace, self._name_of(*key))
        return self._names[key]

    def record(self, readings: Sequence[Reading]) -> bool:
        """True if that left any script to be read again."""
        with importing(self._access) as context:
            with context.lock(), bulk.indivisible():
                take_earlier_keys(readings)
                kept = recorded_as_staged(
                    [x.script.key for x in readings if not x.options.generated]
                )
                context.record_scripts([x for x in readings if x.script.key not in kept])
                store_sessions(self.sessions)
            is_read_again = Script.waiting().exists()
        self._reader = self._reader.after(readings)
        return is_read_again

    def resume(self, queries: Sequence[LoggedQuery], moments: Sequence[int]) -> None:
        """Takes all the rows, in order of time."""
        is_named = {self._session_key(query): bool(query.session) for query in queries}
        if moments:
            self.sessions = load_sessions(is_named, min(moments), max(moments) + len(moments))
        self._staged = Staged(queries, self._session_of)

    def _session_of(self, query: LoggedQuery) -> LogSession:
        return self.sessions[self._session_key(query)]

    def read(self, row: int, query: LoggedQuery, moment: int) -> Reading:
        sql, user = cleaned(query.text), query.user and query.user.replace("\0", "\ufffd")
        dialect = self._options.dialect or (query.dialect and dialect_name(query.dialect))
        catalog, schema = defaults_of(query.database, query.schema, dialect)
        catalog = catalog or query.catalog
        defaults = Context(
            catalog or self._options.default_catalog,
            schema or self._options.default_schema,
            is_complete=bool(schema)
            and (query.schema or query.database or "").endswith(schema or ""),
        )
        # A log may give only seconds, so rows with one time follow a microsecond apart.
        exact = moment + self._seen[moment]
        self._seen[moment] += 1
        session = self._staged.session(row) or self._session_of(query)
        quote = "`" if grammar_for(dialect).family in BACKTICKS else '"'
        before, gaps = session.preamble(sql, exact, defaults, quote)
        before += self._staged.preamble(row)
        text = before + sql
        options = replace(
            self._options,
            dialect=dialect,
            default_catalog=defaults.catalog,
            default_schema=defaults.schema,
            user=user,
            is_logged=True,
            preamble_lines=before.count("\n"),
            destination=query.destination,
            gaps=gaps + self._staged.gaps(row) + (CUT_SHORT,) * query.is_cut,
            generated=self._staged.generated(row, text),
        )
        key: tuple[object, ...]
        # Two INSERTs that differ only in their rows are two queries. Only a hash of this is kept.
        had_rows = sql != query.text and may_hold_rows(sql)
        with_rows = cleaned(query.text, without_secrets) if had_rows else sql
        key = (self._workspace, options.namespace, catalog, schema, moment, with_rows, user)
        key += query.destination
        # Only when it must, so that a row that 0.1.0 stored is found again.
        if self._owners.setdefault(key, query.session) != query.session:
            key += (query.session,)
        reading = self._read(key, moment, exact, text, options)
        statements = [touched.statement for touched in reading.touched]
        if labels := reading.options.generated:
            statements = [for_session(x, labels) for x in statements]
        session.note(sql, statements, exact, defaults)
        return reading

    def _read(
        self, key: object, logged_at: int, moment: int, text: str, options: Options
    ) -> Reading:
        named = replace(options, process=self._process(text, options))
        script = new_script(key, moment, text, named, self._access)
        script.key = dated(script.key, logged_at)
        reading = self._reader.script(script)
        touched = reading.touched if options.generated else ()
        # The name also stands for something that lasts, which all runs would then share.
        if any(MARK in name.name.lower() for x in touched for name in x.reads | x.writes):
            return self._read(key, logged_at, moment, text, replace(options, generated=()))
        return reading


def record_log(request: LogRequest, access: Access) -> LogOutcomes:
    workspace = request.workspace or "query-log"
    return {"queries": _record_queries(request.queries, request.options(), workspace, access)}


def _record_queries(
    queries: Sequence[LoggedQuery], options: Options, workspace: str, access: Access
) -> list[Outcome]:
    log = _Log(options, workspace, access)
    # Not the readings, which are several times as large.
    outcomes: dict[int, Outcome] = {}
    with_gaps: list[tuple[Script, Outcome]] = []
    moments: dict[int, int] = {}
    for index, query in enumerate(queries):
        try:
            moments[index] = parse_moment(query.time, "`time`")
        except BadInputError as error:
            outcomes[index] = outcome_of(error)
    times = list(moments.values())
    step = -1 if times and times[0] > times[-1] else 1
    order = sorted(list(moments)[::step], key=moments.__getitem__)
    log.resume([queries[index] for index in order], times)

    def readings() -> Iterator[Reading]:
        for row, index in enumerate(order):
            try:
                reading = log.read(row, queries[index], moments[index])
            except (BadInputError, ForbiddenError) as error:
                outcomes[index] = outcome_of(error)
            else:
                outcomes[index] = outcome_of(reading)
                if reading.gaps:
                    with_gaps.append((reading.script, outcomes[index]))
                yield reading

    are_read_again = [log.record(some) for some in in_transactions(readings())]
    if any(are_read_again):
        _update_gaps(with_gaps, access)
    return [outcomes[index] for index in range(len(queries))]


def _update_gaps(rows: Sequence[tuple[Script, Outcome]], access: Access) -> None:
    """Rows that needed each other's DDL are read again, and may then have fewer gaps."""
    reader = ScriptReader(access)
    for script, outcome in rows:
        with suppress(BadInputError, ForbiddenError):
            outcome["gaps"] = gaps_of(reader.script(script))
