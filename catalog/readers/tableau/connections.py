"""What a Tableau `connection` element reaches: a database, or files."""

import posixpath
import re
from collections.abc import Mapping

from msgspec.structs import replace

from catalog.readers.bi.connections import connection_to, without_login
from catalog.readers.bi.model import File, Query, Relation, Table
from catalog.readers.repo.model import BiConnection
from catalog.readers.tableau.formulas import PART, parts_of
from catalog.readers.xml_documents import Element

PLATFORMS = {
    "aurora": "mysql",
    "memsql": "mysql",
    "singlestore": "mysql",
    "googlecloudsql": "mysql",
    "awshadoophive": "hive",
    "hortonworkshadoophive": "hive",
    "maprhadoophive": "hive",
    "microsoft sql server": "mssql",
    "starburst": "trino",
}
#: Their tables have a database and no schema.
TWO_LEVELS = {"mysql", "teradata", "hive", "hadoophive", "spark", "clickhouse"}
EXTRACTS = {"hyper", "dataengine", "firebird-extract"}
PARAMETER_OR_SIGN = re.compile(
    rf"<<|>>|<(?:\[Parameters\]\.({PART})|Parameters\.([^<>\n]+))>", re.IGNORECASE
)
#: Initial SQL has these too.
SESSION_VALUE = re.compile(r"\[(?:Tableau(?:ServerUser(?:Full)?|App|Version)|WorkbookName)\]")
#: Initial SQL with none of these has no bearing on what a later name means.
PREPARES = re.compile(r"\b(?:create|into|use|search_path|current_schema|exec|execute|call)\b", re.I)
ABSOLUTE = re.compile(r"/|[A-Za-z][\w+.-]*:")


def _platform(element: Element) -> str | None:
    word = element.get("class", "").lower()
    if word == "genericodbc":
        word = element.get("odbc-dbms-name", "").lower()
    elif word == "genericjdbc":
        word = f"{element.get('jdbcurl', '')}:".split(":")[1].lower()
    word = re.sub(r"[_-](?:jdbc|odbc)$", "", word)
    return re.sub(r"[^\w+.-]+", "-", PLATFORMS.get(word, word)) or None


def _connection(element: Element) -> BiConnection:
    platform, server = _platform(element), element.get("server", "")
    database, schema = element.get("dbname"), element.get("schema")
    if url := re.search(r"//([^/;?]+)(?:/([\w-]+))?", element.get("jdbcurl", "")):
        server, database = url[1], database or url[2]
    if platform == "bigquery":
        database = element.get("CATALOG") or element.get("project")
    elif platform == "oracle":
        database = element.get("service") or server.rpartition("@")[2].partition("/")[2]
    elif platform in TWO_LEVELS:
        database, schema = None, schema or database
    name = element.get("dsn") or None
    port = element.get("port")
    return connection_to(platform, server, port, database=database, schema=schema, name=name)


def _literal(value: str) -> str:
    """A parameter's value, in SQL."""
    if re.fullmatch(r"-?[\d.]+|true|false", value):
        return value
    return "'{}'".format(re.sub(r"[\\\r\n]", "", value.strip('"#')).replace("'", "''"))


class Link:
    """`folder` is where relative paths start. `values` are the parameters', by any name."""

    def __init__(self, element: Element, folder: str, values: Mapping[str, str]) -> None:
        self._element, self._folder, self._values = element, folder, values
        self.kind = element.get("class", "")
        self._file = without_login(element.get("filename", "")).replace("\\", "/")
        self._is_in_cloud = self.kind.startswith(("cloudfile", "google-sheets"))
        self.has_files = not self._is_in_cloud and bool(self._file or self.kind == "textscan")
        self._connection = _connection(element)
        if self.has_files or self._is_in_cloud:
            name = element.get("cloudFileName") or posixpath.basename(self._file) or self.kind
            # The SQL of Tableau's old drivers for files has names in square brackets.
            self._connection = replace(connection_to("file", name=name), dialect="tsql")
        initial = SESSION_VALUE.sub("''", self._plain(element.get("one-time-sql", ""), False))
        self._initial = f"{initial}\n;\n" if PREPARES.search(initial) else ""

    @property
    def extract(self) -> str | None:
        """The name of its file, if it reaches only an extract."""
        path = self._element.get("dbname", "").replace("\\", "/")
        return (posixpath.basename(path) or self.kind) if self.kind in EXTRACTS else None

    def _plain(self, sql: str, is_doubled: bool) -> str:
        def plain(found: re.Match[str]) -> str:
            if name := found[1] or found[2]:
                return _literal(self._values.get(parts_of(name)[0], "1"))
            return found[0][0] if is_doubled else found[0]

        return PARAMETER_OR_SIGN.sub(plain, sql)

    def file(self, name: str | None, line: int) -> File:
        """The connection's own file, or another beside it."""
        directory = without_login(self._element.get("directory", "")).replace("\\", "/")
        path = posixpath.join(directory, self._file)
        path = posixpath.join(posixpath.dirname(path), without_login(name)) if name else path
        if not ABSOLUTE.match(path):
            path = posixpath.normpath(posixpath.join(self._folder, path))
        return File(path, line)

    def table(self, name: str, line: int) -> Relation:
        parts = tuple(filter(None, parts_of(name))) or (name,)
        if self.has_files:
            # A text file's table is its name, with `#` for the dot.
            stem, mark, suffix = parts[-1].rpartition("#")
            is_text = mark and self.kind in ("textscan", "csv")
            return self.file(f"{stem}.{suffix}" if is_text else None, line)
        if self._connection.platform == "bigquery":
            parts = tuple(y for x in parts for y in re.split("[.:]", x))
        word = rf"(?<![\w#]){re.escape(parts[-1])}(?!\w)"
        if parts[-1].startswith("#"):
            return Query(self._connection, f"{self._initial}SELECT * FROM {parts[-1]}", line=line)
        if made := re.search(
            rf"\b(?:table|view|into|exists)\s+(\S*{word}\S?)", self._initial, re.I
        ):
            table = made[1].rstrip("(;")
            return Query(self._connection, f"{self._initial}SELECT * FROM {table}", line=line)
        return Table(self._connection, parts, line)

    def query(self, relation: Element) -> Query:
        """Tableau saves custom SQL with each `<` and `>` doubled."""
        sql = self._plain(relation.text or "", True)
        spans = not self._initial and sql.count("\n") == relation.last_line - relation.line
        return Query(self._connection, self._initial + sql, line=relation.line, spans_lines=spans)
