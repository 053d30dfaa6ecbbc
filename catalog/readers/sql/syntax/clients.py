"""Takes out of a script the commands that are meant for its client program, such as psql.

Every line keeps its number. A command that bears on lineage becomes a statement: running another
file is `@ 'path';`, and running a program of the operating system is `HOST program;`.
"""

import re
from collections.abc import Callable

from catalog.readers.data_rows.copied import without_copied_rows

_DELIMITER = re.compile(r"^[ \t]*DELIMITER[ \t]+(\S+)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_SOURCE = re.compile(r"^(?:source|\\\.)[ \t]+(\S+\.\w+)[ \t;]*$", re.IGNORECASE | re.MULTILINE)
_END_OF_COPY = re.compile(r"^\\\.[ \t]*$", re.MULTILINE)
# Strings, quoted names and comments come first, as a backslash in them begins no command.
_PSQL_TEXT = re.compile(
    r"""--[^\n]*|/\*.*?\*/|\b[Ee]'(?:[^'\\]|\\.)*+'|'[^']*+'|"[^"]*+"|(\$\w*\$).*?\1"""
    r"|\\(?P<command>[A-Za-z]+\+?|[!?;.])(?P<rest>[^\n]*)",
    re.DOTALL,
)
_PSQL_SENDS = frozenset({"g", "gx", "gset", "gdesc", "watch", "crosstabview"})
_SQLCMD = re.compile(
    r"^[ \t]*(?::?(?P<shell>!!)|:(?P<command>r|setvar|on[ \t]+error|connect|out|error|perftrace"
    r"|reset|ed|list|listvar|serverlist|xml|help|quit|exit)\b)(?P<rest>.*)$",
    re.IGNORECASE | re.MULTILINE,
)
_DOT_COMMANDS = r"\.(?:mode|headers?|import|read|output|open|timer|shell|system)\b"
_CLIENT_LINES = {
    "teradata": r"\.(?:LOGON|LOGOFF|IF|SET|QUIT|EXIT|LABEL|GOTO|RUN|EXPORT|IMPORT|OS)\b",
    "snowflake": r"!(?:set|define|print|source)\b",
    "spark": r"!(?=[ \t]*(?:hadoop|hdfs|sh|bash|python\d?|aws|gsutil|echo|ls|mkdir|rm)\b)",
    "sqlite": _DOT_COMMANDS,
    "duckdb": _DOT_COMMANDS,
}
# In the path of a PUT or GET, `//` and `/*` open no comment.
_BARE_FILE = re.compile(r"(\b(?:PUT|GET\s+@\S+)\s+)(file://[^\s;']+)", re.IGNORECASE)
_IDLE_PROGRAMS = re.compile(r"(?:echo|ls|dir|pwd|cd|date|clear|cls|mkdir|rm|del|sleep|cat)\b")


def include(argument: str) -> str:
    """The statement that stands for running a file. Words after the file's name are passed over."""
    found = re.match(r"""\s*(?:"([^"]*)"|'([^']*)'|([^\s;]+))""", argument)
    path = "".join(filter(None, found.groups())) if found else ""
    path = path.replace("\\", "/").replace("'", "")
    return f"@ '{path}';" if path else ""


def host_command(line: str) -> str:
    program = re.search(r"\w+(?=(?:\.\w+)?(?:[\s\"']|$))", line)
    is_idle = not program or (_IDLE_PROGRAMS.fullmatch(program[0].lower()) and "|" not in line)
    return "" if is_idle or not program else f"HOST {program[0]};"


def without_psql(text: str) -> str:
    if "\\" not in text:
        return text
    return _PSQL_TEXT.sub(_psql_command, without_copy_data(text))


def without_copy_data(text: str) -> str:
    if "\\." not in text:
        return text
    return _END_OF_COPY.sub("", without_copied_rows(text))


def _psql_command(match: re.Match[str]) -> str:
    command, rest = match["command"], match["rest"]
    if command is None:
        return match[0]
    if command.lower() == "copy":
        return f" copy{rest};"
    if command == ";":
        return f";{without_psql(rest)}"
    if command in {"i", "ir", "include", "include_relative"}:
        return include(rest)
    if command in {"c", "connect"}:
        return "RESET search_path;"
    if command == "!":
        return host_command(rest)
    if command == "gexec":
        # Each value that the query gives is run as a statement.
        return "; EXECUTE result;"
    return ";" if command in _PSQL_SENDS else ""


def _without_sqlcmd(text: str) -> str:
    def statement(match: re.Match[str]) -> str:
        if match["shell"]:
            found = host_command(match["rest"])
        else:
            found = include(match["rest"]) if match["command"].lower() == "r" else ""
        return found and f";{found}"

    return _SQLCMD.sub(statement, text)


def _with_semicolons(text: str) -> str:
    """In place of the mark that MySQL's DELIMITER sets."""
    first, *rest = _DELIMITER.split(_SOURCE.sub(lambda found: include(found[1]), text))
    sections = zip(rest[0::2], rest[1::2], strict=True)
    return first + "".join(
        re.sub(rf"(?m){re.escape(mark)}(?=[ \t]*(?:$|--|#))", ";", part) for mark, part in sections
    )


def _with_plain_copies(text: str) -> str:
    """With no dialect named, a backslash may be an escape, so only COPY is looked for."""
    if "\\" not in text:
        return text
    return re.sub(r"(?im)^\\(copy\b.*)$", r" \1;", without_copy_data(text))


_CLEANERS: dict[str, Callable[[str], str]] = {
    "postgres": without_psql,
    "redshift": without_psql,
    "generic": _with_plain_copies,
    "tsql": _without_sqlcmd,
    "mysql": _with_semicolons,
}


def _client_line(line: re.Match[str]) -> str:
    command, rest = line["command"][1:].lower(), line["rest"]
    if command in {"read", "source", "run"}:
        return include(re.sub(r"(?i)^\s*FILE\b\s*=?", "", rest))
    if command in {"os", "shell", "system", ""}:
        return host_command(rest)
    load = re.search(r"""(?:^|\s)["']?([^\s"'|]+)["']?\s+(\w+)\s*$""", rest)
    return f"COPY {load[2]} FROM '{load[1]}';" if load and line["command"] == ".import" else ""


def without_client_commands(text: str, family: str) -> str:
    if family in {"snowflake", "generic", "databend"} and "://" in text:
        text = _BARE_FILE.sub(r"\1'\2'", text)
    if pattern := _CLIENT_LINES.get(family):
        return re.sub(rf"(?im)^(?P<command>{pattern})(?P<rest>.*)$", _client_line, text)
    return _CLEANERS[family](text) if family in _CLEANERS else text
