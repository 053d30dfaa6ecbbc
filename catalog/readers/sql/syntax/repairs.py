"""Valid syntax that sqlglot refuses, and what to put in its place once parsing has failed.

Each pattern is matched against the statement's words, with one space after each. A string is
`'` and a quoted name `"`. The tokens of the group `cut` give way to the replacement.
"""

import re
from bisect import bisect_left
from functools import cache
from itertools import accumulate

from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.syntax.cursor import STRINGS, made_token, made_tokens, word

_WORD = r"[^ ()]++ "
_NAME = rf"{_WORD}(?:\. {_WORD})*+"
_GROUP = r"\( (?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\) "
# Brackets with no query in them, so that nothing is lost with them.
_OPTIONS = rf"(?=\( (?!\( |SELECT |WITH )){_GROUP}"
_JSON_DEFAULT = rf"(?:NULL |ERROR |TRUE |FALSE |EMPTY (?:ARRAY |OBJECT )?|DEFAULT {_WORD})"
_OFFSET = rf"(?:AS )?(?:{_WORD})?WITH OFFSET "
_DASHED = r"(?:[^ (),]++ )++"
# sqlglot knows these, and expects their arguments as they are written.
_ML_CALL = (
    r"(?:ML|AI) \. (?!(?:PREDICT|FORECAST|TRANSLATE|GENERATE_(?:TABLE|TEXT|EMBEDDING)) )\w++ \( "
)
# Keywords that some engines allow as bare names.
_UNRESERVED = frozenset({"WINDOW", "VALUES", "OFFSET", "LIMIT", "QUALIFY", "LATERAL", "FETCH"})
# The end of a value, and then a name. A string or a quoted name has no word.
_FIELD = re.compile(r"(?!(?:AS|AND|OR|NOT|IS|[IR]?LIKE|DIV|FROM) )(?:\w*|[)\]]) (?!END$)\w*$")


def _cut(pattern: str, *, before: str = "", after: str = "", put: str = "") -> tuple[str, str]:
    return rf"(?<![^ ]){before}(?P<cut>{pattern})(?={after})", put


_EVERYWHERE = (
    # Table hints and options. After a bracket, WITH lists the columns of OPENJSON.
    _cut(rf"WITH {_OPTIONS}", before=r"""(?!SELECT )[\w"]++ """),
    _cut("OVERRIDING (?:SYSTEM|USER) VALUE "),
    # Flink's time limit on a pattern.
    _cut(rf"WITHIN INTERVAL ' {_WORD}", after="DEFINE "),
    # Its session windows, and its type of rows.
    _cut("SESSION ", after=r"\( (?:DATA => )?\( SELECT ", put="TUMBLE"),
    _cut(rf"PARTITION BY (?:{_GROUP}|{_WORD})", before=rf"\( SELECT \* FROM {_NAME}"),
    _cut("ROW ", after="< ", put="STRUCT"),
    _cut("DEFAULT VALUES ", before="THEN INSERT ", put="VALUES ( NULL )"),
    _cut(r"\. \* ", before=rf"DELETE (?:{_NAME}, )*{_WORD}"),
    _cut(r"\* ", before="DELETE (?:FROM )?", after="FROM "),
    _cut(rf"AS {_WORD}", before=rf"JOIN {_NAME}(?:AS )?(?:{_WORD})?USING {_GROUP}"),
    _cut(rf"{_JSON_DEFAULT}ON (?:EMPTY|ERROR) "),
    _cut("CURRENT (?:DATE|TIME|TIMESTAMP) ", put="NULL"),
    _cut("(?:YEAR|MONTH|DAY|HOUR|MINUTE|SECOND)S? ", before=r"[-+] \d+ "),
    _cut("LARGE OBJECT ", before="(?:BINARY|CHARACTER|CHAR) "),
    _cut(r"\{ OJ ", put="("),
    _cut(r"\} ", before=r"JOIN [^{}]{1,500}?ON [^{}]{1,500}+", put=")"),
)
_POSTGRES = (
    _cut("ONLY ", before="(?:FROM|JOIN) ", after=r"\( "),
    _cut("USING [<>] "),
)
_BY_FAMILY = {
    "postgres": _POSTGRES,
    "redshift": _POSTGRES,
    "mysql": (
        _cut(r"(?:SQL_\w+ |HIGH_PRIORITY |STRAIGHT_JOIN )++", before="SELECT "),
        _cut(r"\[ \w+ \] ", before="JOIN "),
        _cut("FOR ORDINALITY ", put="INT"),
        _cut(rf"(?:{_WORD}\. )++", before=r"VALUES \( "),
    ),
    "tsql": (
        _cut(rf"WITH XMLNAMESPACES {_GROUP}, ", put="WITH"),
        _cut(rf"WITH XMLNAMESPACES {_GROUP}"),
        _cut("! [<>] ", put="="),
        _cut("USING ' ", after=r"\) "),
        _cut("PARSE ", after=r"\( ", put="CAST"),
        _cut(r"CHANGETABLE \( (?:CHANGES|VERSION) ", put="CHANGES ("),
    ),
    "oracle": (
        _cut(rf"VERSIONS BETWEEN (?:SCN|TIMESTAMP) (?:{_WORD}){{1,3}}?AND (?:TIMESTAMP )?{_WORD}"),
        _cut(rf"(?:SUB)?PARTITION FOR {_OPTIONS}"),
        _cut(rf"PARTITION BY {_OPTIONS}", after="ON |(?:LEFT|RIGHT) "),
        _cut("(?:MEMBER|SUBMULTISET) OF ", put="="),
        _cut("PASSING (?:BY VALUE )?", before=r"XML(?:QUERY|EXISTS) \( ' ", put=","),
        _cut("RETURNING CONTENT "),
        _cut("XMLCAST ", put="CAST"),
        _cut("USING N?CHAR_CS ", after=r"\) ", put=", NULL , NULL"),
    ),
    "bigquery": (
        # The model and the table that a function of ML or AI is given.
        _cut("", before=rf"{_ML_CALL}MODEL {_DASHED}, TABLE {_DASHED}", put=")"),
        _cut("TABLE ", before=rf"{_ML_CALL}MODEL {_DASHED}, ", put="( SELECT * FROM"),
        _cut(f"MODEL {_DASHED}", before=_ML_CALL, put="NULL"),
        # An array that is unnested without the word, and has an offset.
        _cut("", before="(?:,|JOIN|FROM) ", after=rf"{_NAME}{_OFFSET}", put="UNNEST ("),
        _cut("", before=rf"UNNEST \( {_NAME}", after=_OFFSET, put=")"),
    ),
    "snowflake": (_cut("COPY GRANTS "),),
    "databend": (
        _cut("WITH CONSUME "),
        _cut(rf"AT {_OPTIONS}"),
        _cut(r"U?INT(?:8|16|32|64) |FLOAT(?:32|64) ", before="(?:::|AS) ", put="DECIMAL"),
        _cut(rf"(?:FILE_FORMAT|COPY_OPTIONS) = {_OPTIONS}"),
    ),
    "spark": (_cut("IF NOT EXISTS ", before=rf"PARTITION {_GROUP}"),),
    "teradata": (
        _cut("(?:NOT )?(?:CASESPECIFIC|CS) ", after=r"\) "),
        _cut("RESET WHEN ", put=","),
        _cut(r"(?:(?:\d+|') , )++", before="IN "),
    ),
    "trino": (_cut(rf"WITH SESSION (?:{_NAME}= {_WORD}(?:, )?)++"),),
    "duckdb": (_cut("BY POSITION "), _cut(r"USING SAMPLE \d+ (?:% |PERCENT |ROWS )?")),
}


@cache
def _repairs(family: str) -> list[tuple[re.Pattern[str], str]]:
    listed = (*_BY_FAMILY.get(family, ()), *_EVERYWHERE)
    return [(re.compile(pattern), put) for pattern, put in listed]


def repaired(tokens: list[Token], family: str) -> list[Token]:
    tokens = _with_lone_keywords_as_names(_with_dotted_keywords_as_names(tokens))
    tokens = _with_as_in_structs(tokens) if family == "spark" else tokens
    tokens = _with_numbered_binds_as_names(tokens) if family == "oracle" else tokens
    text, starts = _words(tokens)
    for pattern, put in _repairs(family):
        result: list[Token] = []
        done = 0
        for match in pattern.finditer(text):
            first, end = (bisect_left(starts, offset) for offset in match.span("cut"))
            result += [*tokens[done:first], *made_tokens(put, tokens[first])]
            done = end
        if done:
            tokens = result + tokens[done:]
            text, starts = _words(tokens)
    return tokens


def _words(tokens: list[Token]) -> tuple[str, list[int]]:
    """The text that patterns match, and where each token starts in it."""
    words = [(word(t) or ("'" if t.token_type in STRINGS else '"')) + " " for t in tokens]
    return "".join(words), [0, *accumulate(map(len, words))]


def _with_as_in_structs(tokens: list[Token]) -> list[Token]:
    """Spark names a field without AS, as in `struct(price * 2 total)`."""
    words, calls, result = ["", *map(word, tokens), ""], list[str](), list[Token]()
    for at, token in enumerate(tokens):
        before, text, after = words[at : at + 3]
        if text == "(":
            calls.append(before)
        elif text == ")":
            del calls[-1:]
        elif calls[-1:] == ["STRUCT"] and after in {",", ")"} and _FIELD.match(f"{before} {text}"):
            result += made_tokens("AS", token)
        result.append(token)
    return result


def _with_numbered_binds_as_names(tokens: list[Token]) -> list[Token]:
    """Oracle's `:1` is a bind variable, as `:name` is."""
    return [
        made_token(TokenType.VAR, token.text, token)
        if token.token_type is TokenType.NUMBER and before.token_type is TokenType.COLON
        else token
        for before, token in zip([*tokens[:1], *tokens], tokens, strict=False)
    ]


def _with_lone_keywords_as_names(tokens: list[Token]) -> list[Token]:
    """A clause's keyword is a name where no such clause can begin, as in `BY window(...)`."""
    words = ["", *map(word, tokens), ""]
    return [
        made_token(TokenType.IDENTIFIER if after != "(" else TokenType.VAR, token.text, token)
        if text in _UNRESERVED
        and before in {"SELECT", ",", "GROUP BY", "ORDER BY", "("}
        and (after in {",", ")", "FROM", "AS", ""} or (text, after) == ("WINDOW", "("))
        else token
        for token, before, text, after in zip(tokens, words, words[1:], words[2:], strict=False)
    ]


def _with_dotted_keywords_as_names(tokens: list[Token]) -> list[Token]:
    """Even a reserved word is a name when a dot touches it, as in `sales.order`."""
    result = list(tokens)
    for index, dot in enumerate(tokens):
        if dot.token_type is TokenType.DOT and 0 < index < len(tokens) - 1:
            for at in (index - 1, index + 1):
                token = tokens[at]
                touches = dot.start - token.end == 1 or token.start - dot.end == 1
                if touches and token.token_type is not TokenType.VAR and word(token).isalpha():
                    result[at] = made_token(TokenType.VAR, token.text, token)
    return result
