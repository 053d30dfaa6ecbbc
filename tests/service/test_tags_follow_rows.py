"""A tag reaches the table that has its rows after a swap, however that was written."""

import pytest

TABLES = "CREATE TABLE t (email TEXT); CREATE TABLE other (email TEXT)"
PLACE = {"dialect": "snowflake", "default_catalog": "dw", "default_schema": "s"}
ASIDE = "ALTER TABLE t RENAME TO t_old"
TAG = {"column": "email", "tag": "pii"}


def tagged(caller):
    return sorted(x["label"].lower() for x in caller.get("tags/report", tag="pii")["results"])


@pytest.fixture
def shop(api):
    api.sql(TABLES, **PLACE)
    api.call("POST", "tags", {"dataset": "dw.s.t", **TAG}, 201)
    return api


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        (["ALTER TABLE t SWAP WITH other"], "other t"),
        (["ALTER TABLE other SWAP WITH t", "ALTER TABLE other RENAME TO kept"], "kept t"),
        (["CREATE TABLE n (email TEXT); ALTER TABLE n SWAP WITH t"], "n t"),
        ([f"{ASIDE}; CREATE TABLE t (email TEXT)"], "t t_old"),
        ([f"{ASIDE}; ALTER TABLE other RENAME TO t"], "t t_old"),
        ([f"{ASIDE}; ALTER TABLE other RENAME TO t; ALTER TABLE t_old RENAME TO other"], "other t"),
        (["ALTER TABLE t SWAP WITH other", "CREATE TABLE c AS SELECT * FROM other"], "c other t"),
        (["ALTER TABLE t SWAP WITH other", "DROP TABLE other"], "t"),
        # The swap came before `other` had the rows.
        (["ALTER TABLE other SWAP WITH x", "ALTER TABLE t SWAP WITH other"], "other t"),
        (["ALTER TABLE other RENAME TO x; ALTER TABLE t RENAME TO other"], "other"),
    ],
)
def test_the_tag_is_wherever_the_rows_are(shop, scripts, expected):
    for sql in scripts:
        shop.sql(sql, **PLACE)
    assert tagged(shop) == expected.split()


def test_a_tag_that_was_added_after_a_swap_stays_where_it_is(api):
    api.sql(TABLES, **PLACE)
    api.sql("ALTER TABLE t SWAP WITH other", **PLACE)
    api.call("POST", "tags", {"dataset": "dw.s.t", **TAG}, 201)
    assert tagged(api) == ["t"]


@pytest.mark.parametrize(("untagged", "left"), [("t", "other"), ("other", "t")])
def test_removing_it_from_one_table_leaves_it_on_the_other(shop, untagged, left):
    shop.sql("ALTER TABLE t SWAP WITH other", **PLACE)
    shop.call("DELETE", f"tags?dataset=dw.s.{untagged}&column=email&tag=pii", status=204)
    assert tagged(shop) == [left]
