"""SQL with rows of data in it, and a search for them. All that is data has `zrow` in it."""

from contextlib import suppress

import zstandard

from tests.support.events import event

DUMP = """CREATE TABLE crm.people (id int, email text);
COPY crm.people (id, email) FROM stdin;
1\tzrow@example.org
2\tzrow O'Neill
\\.
INSERT INTO crm.people VALUES (3, 'zrow'),
  (4, 'zrow');
CREATE VIEW crm.mail AS SELECT email FROM crm.people WHERE email IN (VALUES ('zrow'));
CREATE PROCEDURE crm.seed() LANGUAGE sql AS $$ INSERT INTO crm.people VALUES (5, 'zrow') $$;
CREATE TABLE crm.leads AS SELECT email FROM crm.people;
COPY crm.leads FROM stdin;
zrow@example.org
"""
INSERT = "INSERT INTO dw.crm.people VALUES (1, 'zrow')"
ROWS_EVENT = event(
    "seed",
    [],
    "dw.crm.people",
    sql={"query": INSERT},
    errorMessage={"message": f"Slow: {INSERT}"},
    airflow={"task": {"sql": [INSERT]}},
)


def places_with_rows(cursor, tables):
    """Each `table.column` that holds a row, plain or compressed."""
    found = set()
    for table in tables:
        cursor.execute(f'SELECT * FROM "{table}"')
        for row in cursor.fetchall():
            for column, value in zip(cursor.description, row, strict=True):
                held = (
                    bytes(value) if isinstance(value, bytes | memoryview) else str(value).encode()
                )
                with suppress(zstandard.ZstdError):
                    held = zstandard.decompress(held)
                if b"zrow" in held:
                    found.add(f"{table.removeprefix('catalog_')}.{column[0]}")
    return found
