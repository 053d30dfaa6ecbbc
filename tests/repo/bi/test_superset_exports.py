import random

import pytest
import yaml

from tests.support.bi import Read
from tests.support.folders import find
from tests.support.superset import (
    ORDERS,
    chart,
    dashboard,
    database,
    dataset,
    metadata,
    simple,
    sql,
    under,
    zipped,
)

EXPORT = ORDERS | metadata() | chart("C", metric="revenue") | dashboard("D", "C")


def names(found):
    return {"/".join(x.makes.parts[1:]) for x in found.scripts if x.is_bi}


def test_zipped_and_unzipped_exports_are_alike():
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in EXPORT.items()}
    loose, packed = find(under("bi", EXPORT)), find({"a.ZIP": zipped(saved)})
    assert names(loose) == names(packed) == {"Shop/Datasets/orders", "Dashboards/D"}
    assert Read(loose.scripts).flows == Read(packed.scripts).flows
    assert (len(loose.read), packed.read) == (5, {"a.ZIP": "Superset export"})


def test_a_field_has_its_line():
    script = find(ORDERS).scripts[0]
    lines = ORDERS[script.file].split("\n")
    assert [lines[x - 1] for x in script.makes.column_lines[-2:]] == [
        "- column_name: day",
        "- metric_name: revenue",
    ]


def test_other_tools_files_are_left_alone():
    files = {
        "charts/app/values.yaml": "database_name: x\nuuid: 1",
        "charts/app/templates/job.yaml": "{{- if .Values.x }}",
        "datasets/a.yaml": "table_name: a",
        "other.zip": zipped({"charts/Chart.yaml": "name: x"}),
        "data.zip": b"a pointer",
    }
    found = find(files)
    assert (found.scripts, found.failed, found.read, list(found.skipped)) == (
        [],
        {},
        {},
        ["data.zip"],
    )


def test_other_readers_take_no_asset_for_their_own():
    files = database("databricks") | {"etl/load.sql": "INSERT INTO a SELECT x FROM b"}
    for name in ("schema", "config", "metadata", "profiles", "external_models"):
        files |= dataset(name, "a", database_uuid="databricks")
    found = find(files)
    assert (len(names(found)), len(found.scripts), found.failed) == (5, 6, {})
    assert found.scripts[0].dialect is None


def test_of_one_uuid_the_newest_export_counts():
    old = EXPORT | metadata("2024-01-01") | chart("C", groupby=["day"])
    found = find({"a.zip": zipped(EXPORT), "b.zip": zipped(old)})
    assert (list(Read(found.scripts).columns["D"]), Read(found.scripts).gaps) == (["revenue"], [])
    assert [path for path, _ in found.choices] == ["a.zip"]


def test_copies_that_differ_and_are_of_one_age_are_a_gap():
    assert Read(find(under("a", EXPORT) | under("b", EXPORT)).scripts).gaps == []
    found = find(under("a", EXPORT) | under("b", EXPORT | chart("C", groupby=["day"])))
    assert Read(found.scripts).gaps == [
        "The chart C is read from b/charts/C.yaml. a/charts/C.yaml has its UUID too, and differs."
    ]


def test_things_of_one_title_stay_apart():
    files = EXPORT | dashboard("d", uuid="0123456789")
    files |= dataset("orders", "a", file="old", uuid="old", schema="archive")
    assert names(find(files)) == {
        "Shop/Datasets/orders (public)",
        "Shop/Datasets/orders (archive)",
        "Dashboards/D (d)",
        "Dashboards/d (01234567)",
    }


def test_two_servers_of_one_label_are_two_connections():
    other = database(uri="postgresql://eu/shop", uuid="eu") | dataset("t", "a", database_uuid="eu")
    assert set(Read(find(ORDERS | under("eu", other)).scripts).connections) == {
        "Shop (postgres://db:5432)",
        "Shop (postgres://eu:5432)",
    }


@pytest.mark.parametrize("damage", ["", "slice_name: [", "slice_name: C"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_damaged_file_fails_and_what_needs_it_has_a_gap(damage, is_zipped):
    files = EXPORT | {"charts/C.yaml": damage}
    found = find({"a.zip": zipped(files)} if is_zipped else files)
    assert list(found.failed) == ["a.zip" if is_zipped else "charts/C.yaml"]
    assert names(found) == {"Shop/Datasets/orders", "Dashboards/D"}
    assert Read(found.scripts).gaps == ["The chart C is missing."]


def test_a_damaged_archive_fails_and_a_damaged_database_is_not_quoted():
    assert list(find({"superset/a.zip": b"PK"}).failed) == ["superset/a.zip"]
    path = "databases/Shop.yaml"
    gap = find({path: ORDERS[path] + "extra: ]"}).failed[path]
    assert (gap.message, gap.line) == ("It is not valid YAML at line 4.", None)


def _places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from _places(value[key])


def test_no_value_of_another_type_is_a_fault_of_the_reader():
    target = {"column": {"name": "day"}, "datasetUuid": "orders"}
    filters = [{"targets": [target], "scope": {"rootPath": ["TAB-1"], "excluded": [2]}}]
    files = EXPORT | dashboard("D", "C", filters=filters)
    files |= chart("C", metrics=[sql("MAX(day)")], adhoc_filters=[simple("day")], query_mode="raw")
    chance = random.Random(1)
    for _ in range(60):
        path = chance.choice(sorted(files))
        document = yaml.safe_load(files[path])
        holder, key = chance.choice(list(_places(document)))
        holder[key] = chance.choice([None, 7, True, "", "x/y", [], [[None]], {"a": {}}, 1.5])
        found = find(files | {path: yaml.safe_dump(document)})
        assert [x for x in found.failed.values() if x.kind == "internal"] == [], document
