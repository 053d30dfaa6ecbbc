"""Takes in files of SQL, and logged queries."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, ProcessName, parse_moment
from catalog.ingest.reports import digest_of
from catalog.ingest.sql import marks
from catalog.ingest.sql.options import Options
from catalog.ingest.sql.pending import read_pending
from catalog.ingest.sql.reading import Reader, Reading, analysed, refuse_if_over_limits
from catalog.ingest.sql.storing import store
from catalog.models import Script, bulk
from catalog.readers import names
from catalog.readers.openlineage.datasets import check_name
from catalog.readers.query_log import LoggedQuery
from catalog.readers.redact import redact_sql
from catalog.readers.scripts.naming import defaults_of, subject_of
from catalog.readers.scripts.ordering import in_running_order
from catalog.readers.sql import dialect_name, fingerprint

Refusal = BadInputError | ForbiddenError
# Past this, telling literals apart would itself take long, outside the process that can be killed.
MAX_FINGERPRINTED = 200_000


def checked(options: Options, access: Access) -> Options:
    access.require_some_modify()
    namespace = names.source_name(options.namespace) if options.namespace else None
    check_name(namespace or names.DEFAULT, "")
    dialect = options.dialect or (names.platform(namespace).dialect if namespace else None)
    user = access.user.username if access.user else options.user
    return replace(
        options, namespace=namespace, dialect=dialect and dialect_name(dialect), user=user
    )


class Namer:
    """Names the process of a statement alike whatever its literals: `insert orders 3fa9c1d2`."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def __call__(self, sql: str, options: Options) -> str:
        shape = fingerprint(sql, options.dialect) if len(sql) <= MAX_FINGERPRINTED else sql
        context = [shape, options.namespace, options.default_catalog, options.default_schema]
        digest = digest_of(bulk.to_json(context).encode())
        if digest not in self._names:
            lineage = analysed(sql, options)
            refuse_if_over_limits(lineage)
            self._names[digest] = f"{subject_of(lineage)} {digest[:8]}"
        return self._names[digest]


def _clean(sql: str) -> str:
    return redact_sql(sql.replace("\0", "\ufffd").removeprefix("\ufeff"))


def _script(key: object, moment: int, sql: str, options: Options, access: Access) -> Script:
    assert options.process is not None
    check_name(options.process.workspace, options.process.name)
    return Script(
        key=digest_of(bulk.to_json(key).encode()),
        moment=moment,
        text=sql,
        options=bulk.to_json(options),
        pins="{}",
        sender=access.user,
        token=access.token,
        pending=0,
    )


def scripts_of_files(
    files: Mapping[str, str],
    options: Options,
    workspace: str,
    process: str | None,
    moment: int,
    access: Access,
) -> dict[str, Script]:
    """In running order, a microsecond apart, the last at `moment`. Pasted SQL has no name."""
    options = checked(options, access)
    files = {name: _clean(sql) for name, sql in files.items()}
    order = list(files)
    if len(files) > 1:
        order = in_running_order({name: analysed(sql, options) for name, sql in files.items()})
    scripts = {}
    for index, name in enumerate(order, 1 - len(order)):
        owner = ProcessName(workspace, process or name or Namer()(files[name], options))
        part = (name, bulk.to_json([owner, moment])) if process and len(files) > 1 else None
        own = replace(options, process=owner, part=part)
        key = [owner, part, moment]
        scripts[name] = _script(key, moment + index, files[name], own, access)
    return scripts


def record_files(scripts: Mapping[str, Script], access: Access) -> dict[str, Reading | Refusal]:
    """One at a time, so that each sees the tables that those before it made."""
    outcomes: dict[str, Reading | Refusal] = {}
    for name, script in scripts.items():
        read_at = marks.watermark()
        try:
            reading = outcomes[name] = Reader(access).script(script)
        except (BadInputError, ForbiddenError) as error:
            outcomes[name] = error
        else:
            store([reading], read_at)
    read_pending()
    return outcomes


def record_log(
    queries: Sequence[LoggedQuery], options: Options, workspace: str, access: Access
) -> list[Reading | Refusal]:
    options, read_at, reader = checked(options, access), marks.watermark(), Reader(access)
    outcomes: list[Reading | Refusal] = []
    name_of = Namer()
    for query in queries:
        try:
            sql, moment = _clean(query.text), parse_moment(query.time, "`time`")
            catalog, schema = defaults_of(query.database, query.schema, options.dialect)
            own = replace(
                options,
                default_catalog=catalog or options.default_catalog,
                default_schema=schema or options.default_schema,
                user=query.user and query.user.replace("\0", "\ufffd"),
                is_logged=True,
            )
            own = replace(own, process=ProcessName(workspace, name_of(sql, own)))
            key = [own.process, moment, sql, query.user]
            outcomes.append(reader.script(_script(key, moment, sql, own, access)))
        except (BadInputError, ForbiddenError) as error:
            outcomes.append(error)
    store([outcome for outcome in outcomes if isinstance(outcome, Reading)], read_at)
    read_pending()
    return outcomes
