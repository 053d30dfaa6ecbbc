"""Names of tables that lie in another system."""

from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.names import REFERENCE_MARK, is_bi_link, is_reference
from catalog.readers.sql.syntax.cursor import Name, Part
from catalog.readers.unknowns import has_unknown

#: A connection, then the parts of a table's name behind it, each in the case that it has there.
Link = tuple[str, ...]


def as_stored(part: Part, family: str) -> str:
    if part.quoted and family != "tsql":
        return part.text
    return part.text.upper() if family == "oracle" else part.text.lower()


def as_meant(part: Part, family: str) -> str:
    """In the letter case that the database gives it."""
    if part.quoted or has_unknown(part.text):
        return part.text
    if family in {"snowflake", "oracle"}:
        return part.text.upper()
    return part.text.lower() if family == "postgres" else part.text


def link_to(connection: str, name: Name, family: str) -> Link:
    """Only T-SQL leaves a part out, which is the schema."""
    if len(name) == 3:
        name = (name[0], name[1] if name[1].text else Part("dbo"), name[2])
    return (connection, *(as_stored(part, family) for part in name if part.text))


def link_in(name: Name, family: str) -> Link:
    """Of T-SQL's `server.database.schema.table` or Oracle's `table@link`; empty for others.

    Generated SQL may write `"reference:connection".schema.table` in any dialect.
    """
    if len(name) > 1 and name[0].quoted and is_bi_link(name[0].text):
        return tuple(part.text for part in name)
    if len(name) > 1 and name[0].quoted and is_reference(name[0].text):
        return link_to(name[0].text.removeprefix(REFERENCE_MARK), name[1:], family)
    if family == "tsql" and len(name) == 4 and name[0].text:
        return link_to(as_stored(name[0], family), name[1:], family)
    for index, part in enumerate(name if family == "oracle" else ()):
        table, at, connection = part.text.rpartition("@")
        if at and table and not part.quoted:
            # A link's name may have a domain.
            connection = ".".join([connection, *(x.text for x in name[index + 1 :])])
            last = Part(table.strip('"'), table.startswith('"'))
            return link_to(connection.upper(), (*name[:index], last), family)
    return ()


def with_whole_links(tokens: list[Token]) -> list[Token]:
    """Oracle's `"Orders"@link` as one token, as `orders@link` is."""
    found: list[Token] = []
    for token in tokens:
        if (
            len(found) > 1
            and found[-1].text == "@"
            and found[-2].token_type is TokenType.IDENTIFIER
        ):
            table = found[-2]
            text = f'"{table.text}"@{token.text}'
            found[-2:] = [Token(TokenType.VAR, text, token.line, token.col, table.start, token.end)]
        else:
            found.append(token)
    return found
