import random

import pytest

from catalog.readers.source_labels import label_sources


def labels(*sources):
    return [found["label"] for found in label_sources(sources)]


@pytest.mark.parametrize(
    ("source", "platform", "label"),
    [
        ("postgres://warehouse.example.com:5432", "postgres", "warehouse"),
        ("mysql://10.0.0.7:3306", "mysql", "10.0.0.7"),
        ("snowflake://acme-prod", "snowflake", "acme-prod"),
        ("bigquery", "bigquery", "BigQuery"),
        ("s3://logs.acme.com", "s3", "logs.acme.com"),
        ("s3://lake/warehouse", "s3", "lake/warehouse"),
        ("abfss://raw@acme.dfs.core.windows.net", "abfss", "raw"),
        ("kafka://one.example:9092,two.example:9092", "kafka", "one"),
        ("duckdb:///data/dw.duckdb", "duckdb", "dw.duckdb"),
        ("arn:aws:glue:eu-west-1:123456789012", "glue", "Glue eu-west-1"),
        ("reference:erp", "reference", "erp"),
        ("placeholder:repos/etl", "placeholder", "Placeholders in etl"),
        ("default", "other", "default"),
        ("urn:acme:billing", "other", "urn:acme:billing"),
        ("odd://host.example:1", "other", "host"),
    ],
)
def test_a_source_has_a_platform_and_a_short_name(source, platform, label):
    [found] = label_sources([source])
    assert (found["platform"], found["label"]) == (platform, label)


def test_labels_grow_only_as_far_as_tells_them_apart():
    assert labels("postgres://db.eu:5432", "postgres://db.us:5432", "s3://lake") == [
        "db.eu",
        "db.us",
        "lake",
    ]
    assert labels("postgres://db:5432", "mysql://db:3306") == ["db (PostgreSQL)", "db (MySQL)"]
    assert labels("postgres://db:5432", "postgres://db:5433") == ["db:5432", "db:5433"]


def test_no_two_sources_are_shown_alike():
    rng = random.Random(1)
    starts = ["", "postgres://", "mysql://", "s3://", "odd://", "reference:", "duckdb:///"]
    parts = ["db", "db", ".eu", ":1", "/db", "@db", " (MySQL)", "BigQuery", "bigquery"]
    for _ in range(300):
        sources = {
            rng.choice(starts) + "".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(25)
        }
        found = labels(*sources)
        assert len(set(found)) == len(sources)
        assert all(found)
