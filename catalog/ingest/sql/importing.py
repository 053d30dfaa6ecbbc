"""Takes in files of SQL."""

from collections.abc import Mapping, Sequence

from django.db.models import Exists, OuterRef
from msgspec.structs import replace

from catalog.access import Access, ForbiddenError, Refusal
from catalog.facts import BadInputError, Origin, ProcessName, ProcessType
from catalog.ingest.reports import digest_of
from catalog.ingest.sql import marks
from catalog.ingest.sql.options import Options
from catalog.ingest.sql.pending import read_pending
from catalog.ingest.sql.reading import Reader, Reading, analysed, refuse_if_over_limits
from catalog.ingest.sql.storing import store
from catalog.models import Script, Statement, bulk
from catalog.models.base import FOREVER
from catalog.readers import names
from catalog.readers.openlineage.datasets import check_name
from catalog.readers.redact import redact_sql
from catalog.readers.scripts.naming import paths_in, subject_of
from catalog.readers.scripts.ordering import in_running_order
from catalog.readers.sql import dialect_name, fingerprint

# Past this, telling literals apart would itself take long, outside the process that can be killed.
MAX_FINGERPRINTED = 200_000


def normalised(options: Options) -> Options:
    namespace = names.source_name(options.namespace) if options.namespace else None
    check_name(namespace or names.DEFAULT, "")
    dialect = options.dialect or (names.platform(namespace).dialect if namespace else None)
    return replace(options, namespace=namespace, dialect=dialect and dialect_name(dialect))


def checked(options: Options, access: Access) -> Options:
    access.require_some_modify()
    return replace(normalised(options), user=access.user.username if access.user else options.user)


class Namer:
    """Names the process of a statement alike whatever its literals: `insert orders 3fa9c1d2`."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def __call__(self, sql: str, options: Options) -> str:
        shape = fingerprint(sql, options.dialect) if len(sql) <= MAX_FINGERPRINTED else sql
        context = [shape, options.namespace, options.default_catalog, options.default_schema]
        digest = digest_of(bulk.to_json(context).encode())
        if digest in self._names:
            return self._names[digest]
        lineage = analysed(sql, options)
        refuse_if_over_limits(lineage)
        # A path is a literal too, but names a dataset.
        if paths := paths_in(lineage):
            return f"{subject_of(lineage)} {digest_of(bulk.to_json([digest, paths]).encode())[:8]}"
        return self._names.setdefault(digest, f"{subject_of(lineage)} {digest[:8]}")


def cleaned(sql: str) -> str:
    return redact_sql(sql.replace("\0", "\ufffd").removeprefix("\ufeff"))


def new_script(key: object, moment: int, sql: str, options: Options, access: Access) -> Script:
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
    files = {name: cleaned(sql) for name, sql in files.items()}
    order = list(files)
    if len(files) > 1:
        order = in_running_order({name: analysed(sql, options) for name, sql in files.items()})
    scripts = {}
    for index, name in enumerate(order, 1 - len(order)):
        owner = ProcessName(workspace, process or name or Namer()(files[name], options))
        part = (name, bulk.to_json([owner, moment])) if process and len(files) > 1 else None
        own = replace(options, process=owner, part=part)
        key = [owner, part, moment]
        scripts[name] = new_script(key, moment + index, files[name], own, access)
    return scripts


def files_in(folders: Sequence[str], workspace: str, access: Access) -> list[str]:
    """The files under these folders that have lineage. `.` is a repository's root."""
    held = Statement.objects.filter(process=OuterRef("pk"), origin=Origin.SQL, valid_to=FOREVER)
    found = access.processes().filter(Exists(held), workspace__name=workspace)
    prefixes = tuple("" if folder == "." else f"{folder.rstrip('/')}/" for folder in folders)
    files = found.exclude(type=ProcessType.DEFINITION).values_list("name", flat=True)
    return [name for name in files if name.startswith(prefixes)] if folders else []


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
