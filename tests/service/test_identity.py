"""Names, drops, renames and aliases."""

from tests.support.events import WAREHOUSE, at, dataset, dataset_event, event, renamed, symlink


def drop(name, time):
    return event(f"drop {name}", [], [dataset(name, change="DROP")], time=time)


def rename(old, new, time):
    return event(f"rename {old}", [], [renamed(old, new)], time=time)


def test_equal_names_in_two_sources_stay_apart(api):
    api.send(event("j", "s.t", [dataset("s.t", namespace="mysql://other:3306")]))
    answer = api.get("impact", 409, anchor="s.t")
    assert [c["namespace"] for c in answer["candidates"]] == ["mysql://other:3306", WAREHOUSE]
    assert api.downstream("s.t", namespace=WAREHOUSE) == {"s.t": 1}


def test_an_unknown_name_suggests_near_ones(api):
    api.send(event("j", "dw.sales.orders", "dw.sales.daily"))
    assert (
        "Did you mean dw.sales.orders" in api.get("impact", 404, anchor="dw.sales.order")["detail"]
    )


def test_letter_case_follows_the_platform(api):
    snowflake = "snowflake://org-account"
    api.send(
        event("one", "Db.S.A", [dataset("db.s.b", namespace=snowflake)]),
        event("two", [dataset("DB.S.B", namespace=snowflake)], "db.s.c"),
    )
    assert api.upstream("db.s.c") == {"DB.S.B": 1, "db.s.a": 2}


def test_partitions_fold_into_one_volume(api):
    for day, folder in enumerate(["dt=2026-03-02/part-0.parquet", "2026/03/03"]):
        source = dataset(f"raw/Clicks/{folder}", namespace="s3a://lake")
        api.send(event("j", [source], "t", time=at(days=day)))
    assert api.listed() == ["s3://lake/raw/Clicks", "t"]
    assert api.dataset("s3://lake/raw/Clicks")["kind"] == "volume"


def test_a_dropped_table_stays_while_something_live_descends_from_it(api):
    api.send(event("one", "a", "b"), event("two", "b", "c"), drop("b", at(1)))
    assert api.listed() == ["a", "c"]
    assert api.downstream("a") == {"b": 1, "c": 2}
    assert api.dataset("b")["dropped"]
    api.send(drop("c", at(2)))
    assert api.downstream("a") == {}
    assert api.downstream("a", as_of=at(0)) == {"b": 1, "c": 2}


def test_a_table_made_again_has_its_old_id_and_new_lineage(api):
    api.send(event("one", "a", "t"))
    before = api.id_of("t")
    api.send(drop("t", at(1)), event("two", "b", "t", time=at(2)))
    assert (api.id_of("t"), api.upstream("t")) == (before, {"b": 1})


def test_building_aside_and_renaming_leaves_one_live_table(api):
    api.send(event("old", "a", "t"), event("reader", "t", "report"))
    before = api.id_of("t")
    api.send(
        event("build", "b", [dataset("t_new", "x", {"x": "b.x"})], time=at(1)),
        rename("t", "t_backup", at(2)),
        rename("t_new", "t", at(3)),
        drop("t_backup", at(4)),
    )
    assert api.listed() == ["a", "b", "report", "t"]
    assert api.id_of("t") == before
    assert api.upstream("report") == {"t": 1, "b": 2}
    assert api.upstream("report", as_of=at(0)) == {"t": 1, "a": 2}
    assert api.flows("t") == ["b.x > x IDENTITY"]
    assert api.rows("aliases") == []


def test_a_renamed_table_keeps_its_readers(api):
    api.send(event("one", "a", "old"), event("two", "old", "c"), rename("old", "new", at(1)))
    assert api.upstream("c") == {"new": 1, "a": 2}
    assert api.listed() == ["a", "c", "new"]


def test_an_alias_applies_to_the_past_and_can_be_removed(api):
    api.send(event("one", "a", "x"), event("two", "y", "b"))
    ends = {"first": {"name": "x"}, "second": {"name": "y"}}
    alias = api.call("POST", "aliases", ends, 201)
    assert api.upstream("b", as_of=at(1)) == {"x": 1, "a": 2}
    assert api.dataset("y")["other_names"] == [{"namespace": WAREHOUSE, "name": "y"}]
    api.call("DELETE", f"aliases/{alias['id']}", status=204)
    assert (api.upstream("b"), api.listed()) == ({"y": 1}, ["a", "b", "x", "y"])


def test_an_event_does_not_restore_a_removed_alias(api):
    linked = dataset("p", namespace="s3://lake", symlinks=symlink("t"))
    api.send(dataset_event(linked))
    (alias,) = api.rows("aliases", dataset="t")
    api.call("DELETE", f"aliases/{alias['id']}", status=204)
    api.send(dataset_event(linked, at(1)))
    assert api.listed() == ["s3://lake/p", "t"]


def test_facets_describe_a_dataset_until_deleted(api):
    described = dataset(
        "dw.sales.orders",
        schema={"fields": [{"name": "to", "type": "struct", "fields": [{"name": "city"}]}]},
        documentation={"description": "All orders."},
        ownership={"owners": [{"name": "team:sales"}]},
        tags={"tags": [{"key": "pii", "value": "true", "field": "to"}]},
        storage={"storageLayer": "iceberg", "fileFormat": "parquet"},
        catalog={"framework": "iceberg", "type": "rest", "name": "prod"},
        datasetType={"datasetType": "VIEW"},
    )
    api.send(dataset_event(described))
    found = api.dataset("dw.sales.orders")
    assert (found["catalog"]["name"], found["schema"]["name"]) == ("dw", "sales")
    assert (found["kind"], found["format"], found["owners"]) == ("view", "iceberg", ["team:sales"])
    assert found["tags"] == [{"key": "pii", "value": "true", "column": "to"}]
    assert found["columns"][0]["fields"] == [{"name": "city", "type": None}]
    assert (found["description"], found["properties"]["Metastore"]) == ("All orders.", "prod")
    api.send(dataset_event(dataset("dw.sales.orders", documentation={"_deleted": True}), at(1)))
    later = api.dataset("dw.sales.orders")
    assert (later["description"], later["owners"]) == (None, ["team:sales"])


def test_the_hierarchy_facet_places_a_dataset(api):
    levels = [{"type": "LEVEL", "name": name} for name in ("erp", "ledger", "a.b")]
    api.send(dataset_event(dataset("ledger_a_b", hierarchy={"hierarchy": levels})))
    found = api.dataset("ledger_a_b")
    assert (found["catalog"]["name"], found["schema"]["name"], found["label"]) == (
        "erp",
        "ledger",
        "a.b",
    )


def test_schemas_have_versions_and_a_reader_does_not_shrink_one(api):
    api.send(
        event("j", [], [dataset("t", "a:int b:int")]),
        event("reader", [dataset("t", "a:int")], time=at(1)),
        event("j", [], [dataset("t", "a:int c:int")], time=at(2)),
    )
    assert (api.columns("t", as_of=at(1)), api.columns("t")) == (["a", "b"], ["a", "c"])


def test_tables_that_live_in_partition_folders_of_one_parent_stay_apart(api):
    def living(table, path):
        return dataset(path, namespace="s3://lake", symlinks=symlink(table))

    read = {"namespace": "s3://lake", "name": "sales/region=eu", "field": "x"}
    output = dataset("report", columnLineage={"fields": {"x": {"inputFields": [read]}}})
    api.send(
        event("one", [living("s.eu", "sales/region=eu")], [output]),
        event("two", [living("s.us", "sales/region=us"), living("s.log", "log/day=1")]),
    )
    assert (api.listed(), api.flows("report")[0][:6]) == (
        ["report", "s.eu", "s.log", "s.us"],
        "s.eu.x",
    )
    assert api.id_of("s3://lake/log") == api.id_of("s.log")
