"""Names of tables that lie in another system."""

from catalog.readers.sql.syntax.cursor import Name, Part

#: A connection, then the parts of a table's name behind it, each in the case that it has there.
Link = tuple[str, ...]


def link_in(name: Name, family: str) -> Link:
    """Of T-SQL's `server.database.schema.table` or Oracle's `table@link`; empty for others."""
    if family == "tsql" and len(name) == 4:
        server, database, schema, table = (part.text.lower() for part in name)
        return (server, *filter(None, (database, schema or "dbo", table))) if server else ()
    if family == "oracle":
        for index, part in enumerate(name):
            table, at, connection = part.text.partition("@")
            if at and table and not part.quoted:
                # A link's name may have a domain.
                connection = ".".join([connection, *(x.text for x in name[index + 1 :])])
                table_part = Part(table.strip('"'), table.startswith('"'))
                parts = (
                    x.text if x.quoted else x.text.upper() for x in (*name[:index], table_part)
                )
                return (connection.upper(), *parts)
    return ()
