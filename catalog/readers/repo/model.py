"""What the readers of a folder take and give. Paths are relative to the folder, with slashes."""

from typing import Any

from msgspec import Struct

from catalog.facts import Column, Gap, ProcessType
from catalog.readers.names import SIBLING_MARK
from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.model import ObjectKind

#: A line of generated SQL may end in this comment, with the expression that the code wrote.
AS_WRITTEN = "-- as written: "


class BiConnection(Struct, frozen=True, omit_defaults=True):
    """How a BI file reaches a warehouse. It never holds a credential."""

    #: By this the user maps or assigns it: its name in the tool, or else its address.
    name: str
    #: The scheme of its source's name, such as `postgres`.
    platform: str | None = None
    #: The namespace that its host would have.
    address: str | None = None
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    #: The source that the user has mapped it to.
    namespace: str | None = None


class ConnectionSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    namespace: str | None = None
    dialect: str | None = None
    default_catalog: str | None = None
    default_schema: str | None = None


class Settings(Struct, frozen=True, omit_defaults=True):
    """What the user has set for one path, by options or in `headwater.toml`."""

    dialect: str | None = None
    namespace: str | None = None
    default_catalog: str | None = None
    default_schema: str | None = None
    #: By name as given, such as `params.schema`. A value is text, or anything that TOML can hold.
    variables: dict[str, Any] = {}
    #: How a bare SELECT's path names its table.
    naming: str | None = None
    #: By the name of a BI file's connection.
    connections: dict[str, ConnectionSettings] = {}


class Makes(Struct, frozen=True, omit_defaults=True):
    """The table that a script's last bare SELECT fills. With no SELECT, it is only declared."""

    parts: tuple[str, ...]
    kind: ObjectKind = ObjectKind.TABLE
    appends: bool = False
    #: All of its columns, if a schema file lists them.
    columns: tuple[Column, ...] = ()
    description: str | None = None
    #: Tables that the code says it is made from. Their edges stay if the SQL is not understood.
    inputs: tuple[tuple[str, ...], ...] = ()
    #: Descriptions of some of its columns, by name.
    column_descriptions: tuple[tuple[str, str], ...] = ()
    #: How many of the last bare SELECTs fill it: two if a condition may go either way.
    #: With none, the script creates the table itself, and this only describes it.
    queries: int = 1
    #: The first and last lines of the SQL that runs before or after its query, and fills nothing.
    hooks: tuple[tuple[int, int], ...] = ()
    #: For a BI dataset, the file's line for each of `columns`.
    column_lines: tuple[int, ...] = ()

    @property
    def is_bi(self) -> bool:
        return bool(self.parts) and self.parts[0].startswith(SIBLING_MARK)


class FoundScript(Struct, frozen=True, omit_defaults=True):
    """The SQL of one process. A variable with no value stands in it as `unknowns.unknown`."""

    #: The file that `lines` and `gaps` refer to.
    file: str
    sql: str
    #: For each line of `sql`, the line of the file that it comes from. Empty if they are the same.
    lines: tuple[int, ...] = ()
    #: The process's name, unique in the repository. By default it is the file's path.
    name: str | None = None
    type: ProcessType = ProcessType.QUERY
    #: The name of the job that it is a task of.
    job: str | None = None
    integration: str = "SQL"
    #: What the code itself shows. What the user has set goes before it.
    dialect: str | None = None
    namespace: str | None = None
    default_catalog: str | None = None
    default_schema: str | None = None
    makes: Makes | None = None
    #: What was not understood on the way to the SQL.
    gaps: tuple[Gap, ...] = ()
    #: What it needs of the other scripts, such as the procedures that it calls.
    definitions: Definitions | None = None
    #: Of a program's SQL: the lines where the branch changes, each with numbers for what must hold.
    conditions: tuple[tuple[int, tuple[int, ...]], ...] = ()
    #: If `sql` is not the file's own text: the parts that gave it, each with its first line.
    written: tuple[tuple[int, str], ...] = ()
    #: Those that a BI dataset reads through.
    connections: tuple[BiConnection, ...] = ()
    #: The words that may name a table in what `gaps` kept out of `sql`, each after its line.
    unread_names: tuple[tuple[int, str], ...] = ()

    @property
    def is_bi(self) -> bool:
        """Its SQL only stands for a BI dataset, and the user's settings are in its connections."""
        return self.makes is not None and self.makes.is_bi


class Skipped(Struct, frozen=True):
    kind: str
    reason: str


class DbtProject(Struct, frozen=True):
    folder: str
    #: The body of a request to `POST /api/v1/dbt`, as JSON.
    request: bytes
    name: str = ""
    #: The file of each node, by its `unique_id`.
    files: dict[str, str] = {}
    #: The last parts of the names of its tables, in lower case.
    tables: frozenset[str] = frozenset()


class Findings(Struct):
    scripts: list[FoundScript] = []
    dbt_projects: list[DbtProject] = []
    #: The kind of each file that was read, in the singular: `SQL file`, `notebook`, `dbt model`.
    read: dict[str, str] = {}
    skipped: dict[str, Skipped] = {}
    #: The files that could not be read. What an earlier import recorded of them stays.
    failed: dict[str, Gap] = {}
    #: Gaps that belong to no script, each with its file.
    gaps: list[tuple[str, Gap]] = []
    #: What was detected or inferred: a path, and a sentence for the user.
    choices: list[tuple[str, str]] = []
