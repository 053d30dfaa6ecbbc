"""Long query logs, in Snowflake's dialect: of a few templates, or through staging tables."""

import random
from collections.abc import Iterator
from datetime import timedelta

from tests.support.events import MONDAY, dataset, event

NAMESPACE = "snowflake://acme"
TABLES, SESSIONS, FLOWS = 60, 200, 5
COLUMNS = "id:int customer_id:int amount:int status:text day:date"
STATUSES = ("open", "paid", "shipped", "on hold")
JOIN = "FROM raw.t{a} a JOIN raw.t{b} b ON a.customer_id = b.id"
#: Six in ten only read.
FORMS = (
    "SELECT a.id, a.amount AS m{n}, b.status " + JOIN + " WHERE a.day >= '{day}' AND b.id = {id}",
    "SELECT status, sum(amount) AS m{n} FROM raw.t{a} WHERE day = '{day}' GROUP BY 1 ORDER BY 2",
    "SELECT *, amount AS m{n} FROM raw.t{a} WHERE id IN ({id}, {few}) LIMIT {few}",
    "SELECT count(*) AS m{n} " + JOIN + " WHERE a.status = '{status}' AND a.amount > {id}",
    "WITH recent AS (SELECT id, amount FROM raw.t{a} WHERE day > DATEADD(day, -{few}, '{day}')) "
    "SELECT b.status, avg(r.amount) AS m{n} FROM recent r JOIN raw.t{b} b ON r.id = b.id "
    "GROUP BY b.status HAVING count(*) > {few}",
    "SELECT id, amount AS m{n} FROM raw.t{a} WHERE customer_id = {id} AND status = '{status}'",
    "INSERT INTO core.f{n} (id, total, status) SELECT a.id, a.amount * {few}, b.status "
    + JOIN
    + " WHERE a.day = '{day}' AND a.id > {id}",
    "INSERT INTO core.f{n} SELECT * FROM raw.t{a} WHERE day = '{day}' AND id > {id}",
    "MERGE INTO core.f{n} t USING (SELECT id, amount FROM raw.t{a} WHERE day = '{day}') s "
    "ON t.id = s.id WHEN MATCHED THEN UPDATE SET amount = s.amount + {id} "
    "WHEN NOT MATCHED THEN INSERT (id, amount) VALUES (s.id, s.amount)",
    "CREATE OR REPLACE TABLE core.f{n} AS SELECT b.status, sum(a.amount) AS total "
    + JOIN
    + " WHERE a.day BETWEEN '2026-01-01' AND '{day}' AND a.id <> {id} GROUP BY b.status",
)


def _row(number: int, text: str, session: int) -> dict[str, str]:
    return {
        "time": (MONDAY + timedelta(seconds=number)).isoformat(),
        "user": f"user{session % 20}",
        "session": str(session),
        "database": "dw",
        "schema": "core",
        "text": text,
    }


def templated(rows: int, templates: int = 300) -> Iterator[dict[str, str]]:
    chance = random.Random(0)
    for number in range(rows):
        n = chance.randrange(templates)
        text = FORMS[n % len(FORMS)].format(
            n=n,
            a=n % TABLES,
            b=(n * 7 + 1) % TABLES,
            id=chance.randrange(10**6),
            few=chance.randrange(1, 100),
            day=f"2026-{chance.randrange(1, 13):02}-{chance.randrange(1, 29):02}",
            status=chance.choice(STATUSES),
        )
        yield _row(number, text, chance.randrange(SESSIONS))


def schemas() -> list[dict[str, object]]:
    """Events that give the columns of all that `templated` reads."""
    tables = [dataset(f"DW.RAW.T{n}", COLUMNS, namespace=NAMESPACE) for n in range(TABLES)]
    return [event("load", [], tables)]


def staged(rows: int) -> Iterator[dict[str, str]]:
    """Five flows, each through a new table every time. The names tell nothing of the flow."""
    chance = random.Random(0)
    for run in range(rows // 3):
        flow, table = run % FLOWS, f"stage.tmp_{chance.getrandbits(48):012x}"
        texts = (
            f"CREATE TABLE {table} AS SELECT id, amount FROM raw.t{flow} WHERE id > {run}",
            f"INSERT INTO core.f{flow} (id, total) SELECT id, amount FROM {table}",
            f"DROP TABLE {table}",
        )
        yield from (_row(3 * run + n, text, run) for n, text in enumerate(texts))
