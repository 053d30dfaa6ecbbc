import pytest

from tests.sql.notation import answer, cases, flows, gap_kinds, influences

EXPRESSIONS = """
[] SELECT id, fare * km AS cost, sum(km) AS total, 1 AS one, count(*) AS n FROM trips
=> trips.id=id trips.fare~cost trips.km~cost trips.km+total

[] SELECT CASE WHEN km > 1 THEN fare END AS a, CASE id WHEN 1 THEN 2 END AS b FROM trips
=> trips.km?a trips.fare~a trips.id?b

[postgres] SELECT sum(fare) FILTER (WHERE km > 1) OVER w AS a FROM trips
WINDOW v AS (PARTITION BY id), w AS (v)
=> trips.fare+a trips.km?a trips.id^a

[oracle] SELECT decode(id, 1, fare, 0) a, listagg(fare) WITHIN GROUP (ORDER BY km) b FROM trips
=> trips.id?a trips.fare~a trips.fare+b trips.km^b

[] SELECT lag(fare) OVER (ORDER BY id) a, percentile_cont(.5) WITHIN GROUP (ORDER BY km) b
FROM trips
=> trips.fare~a trips.id^a trips.km+b

[] SELECT datediff(day, fare, km) a, dateadd(month, 1, id) b FROM trips
=> trips.fare~a trips.km~a trips.id~b

[snowflake] SELECT fare + 1 AS a, a * km AS b FROM trips
=> trips.fare~a trips.fare~b trips.km~b

[snowflake] SELECT km + 1 AS fare, fare AS b FROM trips
=> trips.km~fare trips.fare=b

[spark] SELECT transform(fare, id -> id + km) a FROM trips
=> trips.fare~a trips.km~a

[postgres] SELECT ARRAY(SELECT * FROM generate_series(1, km)) a FROM trips
=> trips.km~a

[duckdb] SELECT [e FOR e IN fare IF e > km] a, id.abs() b FROM trips
=> trips.fare~a trips.km?a trips.id~b

[snowflake] SELECT fare:tax.rate::int AS a, object_construct(c.*) b FROM trips, cars c
=> trips.fare.tax.rate~a cars.id~b cars.plate~b

[bigquery] SELECT t.fare.tax AS a, s.one AS b FROM (SELECT *, STRUCT(km AS one, id) s FROM trips) t
=> trips.fare.tax~a trips.km=b

[postgres] SELECT (fare).tax, km ->> 'unit' AS b FROM trips
=> trips.fare.tax~tax trips.km.unit~b

[tsql] SELECT a = fare, 'b' = km, dbo.rounded(id) c FROM trips t (NOLOCK)
=> trips.fare=a trips.km=b trips.id~c

[clickhouse] WITH fare * 2 AS twice SELECT twice, dictGet('d.zones', 'name', id) z FROM trips
=> trips.fare~twice d.zones.name~z trips.id~z

[teradata] SEL fare (TITLE 'Paid'), km (INTEGER) AS b FROM trips
=> trips.fare=fare trips.km=b
"""

SCOPES = """
[] WITH a AS (SELECT sum(fare) s FROM trips), b AS (SELECT s AS t FROM a) SELECT t + 1 u FROM b
=> trips.fare+u

[] WITH trips AS (SELECT km AS fare FROM trips) SELECT fare FROM trips
=> trips.km=fare

[] WITH a(x) AS (WITH a AS (SELECT plate FROM cars) SELECT * FROM a) SELECT x FROM a
=> cars.plate=x

[postgres] WITH RECURSIVE r(a, b, c) AS (SELECT id, fare, km FROM trips UNION ALL
SELECT b, c, 1 FROM r) SELECT a FROM r
=> trips.id=a trips.fare=a trips.km=a

[] SELECT (SELECT max(plate) || km FROM cars WHERE cars.id = t.id) a FROM trips t
=> cars.plate+a trips.km~a

[] SELECT id FROM trips UNION ALL SELECT plate FROM cars
=> trips.id=id cars.plate=id

[duckdb] SELECT id, km FROM trips UNION BY NAME SELECT plate, id FROM cars
=> trips.id=id cars.id=id trips.km=km cars.plate=plate

[] SELECT id FROM trips EXCEPT SELECT id FROM cars
=> trips.id=id

[] SELECT id FROM trips LEFT JOIN cars USING (id)
=> trips.id=id

[] SELECT id FROM trips NATURAL FULL JOIN cars
=> trips.id=id cars.id=id

[spark] SELECT * FROM cars LEFT SEMI JOIN trips ON km > 1
=> cars.id=id cars.plate=plate

[] SELECT j.plate FROM (trips JOIN cars ON km > 1) j
=> cars.plate=plate

[snowflake] SELECT * EXCLUDE id REPLACE (km + 1 AS km) RENAME fare AS paid FROM trips
=> trips.fare=paid trips.km~km

[duckdb] SELECT max(COLUMNS('fare|km')) FROM trips
=> trips.fare+fare trips.km+km

[] SELECT a FROM (SELECT * FROM (SELECT * FROM unlisted) x) y
=> unlisted.a=a

[] SELECT a, plate FROM unlisted JOIN cars ON 1 = 1
=> unlisted.a=a cars.plate=plate

[] SELECT a FROM one, two WHERE two.a = one.b
=> two.a=a
"""

ROW_MAKERS = """
[bigquery] SELECT s.name, n FROM trips, UNNEST(km) s WITH OFFSET n
=> trips.km.name~name trips.km~n

[redshift] SELECT s.name FROM trips t, t.km s
=> trips.km.name~name

[trino] SELECT a, b FROM trips CROSS JOIN UNNEST(fare, km) AS u(a, b)
=> trips.fare~a trips.km~b

[hive] SELECT e, plate FROM trips LATERAL VIEW explode(km) x AS e JOIN cars ON e = plate
=> trips.km~e cars.plate=plate

[spark] SELECT stack(2, id, fare, id, km) AS (a, b) FROM trips
=> trips.id~a trips.fare~b trips.km~b

[snowflake] SELECT f.value:name AS a FROM trips, LATERAL FLATTEN(input => km) f
=> trips.km.name~a

[oracle] SELECT j.a FROM trips, JSON_TABLE(km, '$' COLUMNS (a INT PATH '$.a')) j
=> trips.km~a

[tsql] SELECT s.value, w.a FROM trips CROSS APPLY string_split(km, ',') s
OUTER APPLY (SELECT fare a) w
=> trips.km~value trips.fare=a

[clickhouse] SELECT e FROM trips ARRAY JOIN km AS e
=> trips.km~e

[snowflake] SELECT * FROM trips PIVOT (sum(fare) FOR km IN (1 AS near, 9 AS far))
=> trips.id=id trips.fare+near trips.km?near trips.fare+far trips.km?far

[spark] SELECT * FROM trips UNPIVOT (size FOR measure IN (fare, km))
=> trips.id=id trips.fare~size trips.km~size

[duckdb] PIVOT trips ON km IN (1) USING sum(fare) AS paid GROUP BY id
=> trips.id=id trips.fare+1_paid trips.km?1_paid

[snowflake] SELECT * FROM trips MATCH_RECOGNIZE (PARTITION BY id ORDER BY km
MEASURES max(up.fare) AS peak PATTERN (up+) DEFINE up AS fare > 1)
=> trips.id=id trips.fare+peak

[hive] SELECT TRANSFORM (fare) USING 'cat' AS (a, b) FROM trips
=> trips.fare~a trips.fare~b

[spark] SELECT a FROM parquet.`s3://depot/in`
=> s3://depot/in.a=a
"""

INFLUENCES = """
[] SELECT plate FROM cars JOIN trips ON cars.id = trips.id WHERE km > 1 GROUP BY 1
HAVING sum(fare) > 1 ORDER BY plate
=> cars.id:JOIN trips.id:JOIN trips.km:FILTER cars.plate:GROUP_BY trips.fare:FILTER cars.plate:SORT

[] WITH a AS (SELECT DISTINCT id, km FROM trips) SELECT id FROM a
=> trips.id:GROUP_BY trips.km:GROUP_BY

[] SELECT km AS fare FROM trips ORDER BY fare
=> trips.km:SORT

[] SELECT 1 a FROM trips WHERE EXISTS (SELECT * FROM cars WHERE plate = km)
=> cars.plate:FILTER trips.km:FILTER

[] SELECT km FROM trips INTERSECT SELECT plate FROM cars
=> trips.km:FILTER cars.plate:FILTER

[snowflake] SELECT id, sum(fare) s FROM trips GROUP BY ALL QUALIFY rank() OVER (ORDER BY s) = 1
=> trips.id:GROUP_BY trips.fare:FILTER

[] WITH unused AS (SELECT 1 a FROM cars WHERE id > 1) SELECT km FROM trips
=>
"""


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"), cases(EXPRESSIONS) + cases(SCOPES) + cases(ROW_MAKERS)
)
def test_flows(dialect, sql, expected):
    assert flows(sql, dialect) == set(expected.split())
    assert gap_kinds(sql, dialect) == []


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(INFLUENCES))
def test_row_influences(dialect, sql, expected):
    assert influences(sql, dialect) == set(expected.split())


def test_a_flow_has_the_expression_and_line_that_gave_it_its_type():
    sql = """-- totals
        WITH a AS (
            SELECT sum(fare) AS s
            FROM trips
            WHERE id > 0
              AND km < 5)
        SELECT s AS total FROM a"""
    found = [(each["type"], each["expression"], each["line"]) for each in answer(sql)["columns"]]
    assert found == [
        ("AGGREGATION", "SUM(fare)", 3),
        ("FILTER", "id > 0", 5),
        ("FILTER", "km < 5", 6),
    ]


def test_a_union_by_name_over_unknown_columns_heeds_what_each_side_leaves_out():
    union = "SELECT * EXCLUDE (x), 1 AS n FROM a UNION ALL BY NAME SELECT *, 2 AS n FROM b"
    sql = f"SELECT x, y, n FROM ({union})"
    assert flows(sql, "duckdb") == {"b.x=x", "a.y=y", "b.y=y"}
    assert answer(sql, "duckdb")["gaps"] == []


def test_unpivot_names_its_column_of_labels():
    sql = "SELECT n, v FROM (UNPIVOT trips ON fare INTO NAME n VALUE v)"
    assert (flows(sql, "duckdb"), answer(sql, "duckdb")["gaps"]) == ({"trips.fare~v"}, [])


def test_a_struct_field_is_reported_under_its_column():
    [flow] = answer("SELECT fare.tax.rate FROM trips", "bigquery")["columns"]
    assert flow["source"] == {"table": "trips", "column": "fare", "field": "tax.rate"}


def test_columns_are_spelled_as_the_schema_has_them():
    assert flows("INSERT INTO REPORT (AMOUNT) SELECT FARE FROM trips") == {
        "trips.fare=REPORT.amount"
    }


def test_thousands_of_terms_and_branches_are_read():
    terms = " + ".join(f"c{n}" for n in range(3000))
    branches = " UNION ALL ".join(f"SELECT a FROM t{n}" for n in range(3000))
    assert len(flows(f"SELECT {terms} AS total FROM wide")) == 3000
    assert len(flows(branches)) == 3000
