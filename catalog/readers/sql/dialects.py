"""The dialects, and the rules in which they differ that bear on lineage."""

import logging
import re
from difflib import get_close_matches
from functools import cache, cached_property
from typing import Any

from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.dialects.dialect import Dialect
from sqlglot.tokenizer_core import TokenType
from sqlglot.tokens import Tokenizer

from catalog.facts import BadInputError

# What sqlglot would print as a warning is reported as a gap, or does not matter to lineage.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

GENERIC = "generic"
DIALECTS: tuple[str, ...] = tuple(
    sorted({*DIALECT_MODULE_NAMES, GENERIC, "databend", "flink", "tidb-lake"})
)

_SPELLINGS = {
    "": GENERIC,
    "ansi": GENERIC,
    "tidb-lake": "databend",
    "tidb": "mysql",
    "mariadb": "mysql",
    "postgresql": "postgres",
    "mssql": "tsql",
    "sqlserver": "tsql",
    "sparksql": "spark",
    "flinksql": "flink",
}
_FAMILIES = {
    "fabric": "tsql",
    "hive": "spark",
    "spark2": "spark",
    "databricks": "spark",
    "doris": "mysql",
    "starrocks": "mysql",
    "singlestore": "mysql",
    "materialize": "postgres",
    "risingwave": "postgres",
    "presto": "trino",
    "athena": "trino",
    "dune": "trino",
}
_PARSED_AS = {GENERIC: "", "databend": "snowflake", "athena": "trino", "flink": ""}
# Parsers that get the same tokens when a dialect's own parser refuses them.
_RELATIVES = {
    GENERIC: (),
    "athena": ("hive",),
    "databend": ("duckdb", "mysql"),
    "flink": ("trino", "spark"),
    "hive": ("databricks",),
    "spark": ("databricks",),
    "spark2": ("databricks",),
    "redshift": ("postgres",),
    "teradata": ("oracle", "tsql"),
}
_EXTRA_QUOTES = {GENERIC: ['"', "`"], "databend": ['"', "`"], "athena": ['"', "`"], "flink": ["`"]}
# Each with words of which every match holds one, as a search takes far longer.
_CUES = (
    (
        "tsql",
        "go @ nocount [ #",
        r"^[ \t]*GO[ \t]*;?$|\bDECLARE\s+@|\bSET\s+NOCOUNT\b|\[dbo\]|\bINTO\s+#\w",
    ),
    ("tsql", "@ #", r"\bPROC(?:EDURE)?\s+\S+[\s(]+@|\bTABLE\s+#\w"),
    ("postgres", "plpgsql $", r"\bplpgsql\b|^\s*DO\s+\$|\bAS\s+\$\w+\$"),
    ("mysql", "delimiter", r"^DELIMITER\s"),
    ("oracle", "varchar2 % package", r"\bVARCHAR2\b|\w%(?:ROW)?TYPE\b|\bPACKAGE\s+BODY\b"),
    ("oracle", "rem prompt conn", r"(?:\A|;)\s*+(?:(?:REM|PROMPT)[ \n]|CONN(?:ECT)? +[\w$#&]+/)"),
    ("snowflake", "@", r"\b(?:FROM|INTO)\s+@[\w~%]"),
)
# Comments and strings give no cues, save that a language may be named in quotes.
_PROSE = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|(?<!plpgsql)'(?!plpgsql')[^']*'", re.DOTALL)
# Every cue holds one of these, which are much quicker to look for.
_CUE_WORDS = (
    *"@#$[%",
    "go\n",
    "go;",
    "go\r",
    "go ",
    "delimiter",
    "nocount",
    "varchar2",
    "package",
    "rem ",
    "prompt ",
    "conn",
    "plpgsql",
)
# Tried in turn on a statement of no named dialect that the generic grammar refuses.
GUESSES = (
    "snowflake",
    "databricks",
    "postgres",
    "bigquery",
    "tsql",
    "mysql",
    "oracle",
    "duckdb",
    "teradata",
)


class Grammar:
    def __init__(self, name: str) -> None:
        self.name = name
        self.family = family = _FAMILIES.get(name, name)
        self.dialect = Dialect.get_or_raise(_PARSED_AS.get(name, name))
        self.relatives = _RELATIVES.get(name, (GENERIC,))
        self._tokenizer = _tokenizer_class(name, self.dialect.tokenizer_class)

        self.has_lateral_aliases = name != "hive" and family in {
            *(GENERIC, "snowflake", "redshift", "duckdb", "spark", "clickhouse"),
            *("teradata", "databend", "exasol"),
        }
        self.has_dotted_fields = family not in {"tsql", "mysql", "postgres", "snowflake", "sqlite"}
        self.has_row_values = family in {"bigquery", "postgres", "duckdb"}
        self.recurses_unasked = family in {GENERIC, "tsql", "oracle", "snowflake", "sqlite"}
        self.database_is_schema = family in {
            *(
                GENERIC,
                "mysql",
                "spark",
                "clickhouse",
                "teradata",
                "databend",
                "trino",
                "sqlite",
                "flink",
            )
        }
        self.has_declare_section = family in {"oracle", "postgres", "redshift", "snowflake"}
        self.keeps_using_in_place = family in {"duckdb", "sqlite"}
        self.has_stages = family in {GENERIC, "snowflake", "databend"}

    def tokenizer(self) -> Tokenizer:
        return self._tokenizer(self.dialect)

    @cached_property
    def _escaping(self) -> type[Tokenizer]:
        return _tokenizer_class(self.name, self.dialect.tokenizer_class, STRING_ESCAPES=["'", "\\"])

    def escaping_tokenizer(self) -> Tokenizer:
        """One in whose strings a backslash escapes a quote."""
        return self._escaping(self.dialect)

    def fold(self, part: str, quoted: bool) -> str:
        """Equal for two spellings of one part of a table's name."""
        if quoted and self.family in {"snowflake", "oracle"}:
            return part.swapcase()
        if quoted and self.family in {"postgres", "databend"}:
            return part
        return part if self.family in {"bigquery", "clickhouse"} else part.lower()


def _tokenizer_class(name: str, base: type[Tokenizer], **settings: list[str]) -> type[Tokenizer]:
    # With no COMMANDS, the rest of an EXECUTE or RENAME is not swallowed as one string.
    overrides: dict[str, Any] = {"COMMANDS": set(), **settings}
    if name in _EXTRA_QUOTES:
        overrides["IDENTIFIERS"] = _EXTRA_QUOTES[name]
    if name in {GENERIC, "redshift", "databricks", "spark"}:
        overrides["RAW_STRINGS"] = ["$$"]
    # These begin statements of their own, and are fair names anywhere else.
    commands = {word for word, kind in base.KEYWORDS.items() if kind is TokenType.COMMAND}
    overrides["KEYWORDS"] = {k: v for k, v in base.KEYWORDS.items() if k not in commands}
    return type("ScriptTokenizer", (base,), overrides)


_grammar = cache(Grammar)


def grammar_for(dialect: str | None) -> Grammar:
    """Raises BadInputError for a name that is no dialect."""
    name = (dialect or "").strip().lower()
    name = _SPELLINGS.get(name, name)
    if name not in DIALECTS:
        near = get_close_matches(name, DIALECTS, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"The dialects are {', '.join(DIALECTS)}."
        raise BadInputError(f"Unknown SQL dialect {dialect!r}. {hint}")
    return _grammar(name)


def without_prose(sql: str) -> str:
    return _PROSE.sub(" ", sql)


def grammar_of_script(sql: str, dialect: str | None) -> Grammar:
    """The named grammar or, with none named, the one that the script's own words give away."""
    grammar = grammar_for(dialect)
    lowered = sql.lower() + "\n" if grammar.name == GENERIC else ""
    if any(each in lowered for each in _CUE_WORDS):
        code = without_prose(sql)
        lowered = code.lower()
        for name, words, cue in _CUES:
            may_match = any(each in lowered for each in words.split())
            if may_match and re.search(cue, code, re.IGNORECASE | re.MULTILINE):
                return _grammar(name)
    return grammar


def dialect_name(dialect: str | None) -> str:
    """The one name of a dialect that has several. Raises BadInputError for an unknown one."""
    return grammar_for(dialect).name
