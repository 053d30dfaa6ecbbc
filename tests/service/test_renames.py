"""What users attach to a table stays with it through renames, aliases and merges."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.events import WAREHOUSE, at, dataset, event, renamed, symlink

OLD, NEW = "dw.sales.orders", "dw.sales.purchases"
MAKE = f"CREATE TABLE {OLD} AS SELECT id, md5(email) AS who FROM dw.raw.src"
RENAME = f"ALTER TABLE {OLD} RENAME TO purchases"


@pytest.fixture
def shop(api):
    api.sql("CREATE TABLE dw.raw.src (id INT, email TEXT)", at=at())
    api.sql(f"{MAKE}; COMMENT ON COLUMN {OLD}.id IS 'The key'", process="make", at=at(1))
    return api


def describe(caller, name, text):
    caller.call("PATCH", f"datasets/{caller.id_of(name)}", {"description": text})


def description(caller, name):
    return caller.dataset(name)["description"]


def past(caller, name):
    rows = caller.rows(f"datasets/{caller.id_of(name)}/history", depth=0)
    return [change["summary"] for row in rows for change in row["changes"]]


def tagged(caller, name):
    return caller.get("tags/columns", dataset=name)


def alias(caller, first, second):
    return caller.call(
        "POST", "aliases", {"first": {"name": first}, "second": {"name": second}}, 201
    )


def granted(api, name):
    return [
        (x["privilege"], x["object"]["name"])
        for x in api.rows("grants", object=name)
        if x["object"]
    ]


@pytest.mark.parametrize("is_taken_again", [False, True])
def test_a_renamed_table_keeps_everything(shop, new_user, is_taken_again):
    describe(shop, OLD, "One row an order")
    for name, column in (("dw.raw.src", "email"), (OLD, "id")):
        shop.call("POST", "tags", {"dataset": name, "column": column, "tag": "pii"}, 201)
    stop = {"dataset": OLD, "column": "who", "tag": "pii", "reason": "Hashed"}
    shop.call("POST", "tags/stops", stop, 201)
    tags, ana = tagged(shop, OLD), new_user(f"MODIFY {OLD}")
    shop.sql(RENAME, process="rename")
    if is_taken_again:
        shop.sql(f"CREATE TABLE {OLD} (other INT)", process="again")
        describe(shop, OLD, "Another table")
        assert new_user(f"BROWSE {OLD}").listed() == [OLD]
    assert description(shop, NEW) == "One row an order"
    assert shop.dataset(NEW)["columns"][0]["description"] == "The key"
    now = tagged(shop, NEW)
    assert [len(now[key]) for key in ("results", "stops")] == [
        len(tags[x]) for x in ("results", "stops")
    ]
    assert ana.listed() == [OLD, NEW][not is_taken_again :]
    assert ana.dataset(NEW)["can_modify"]
    assert "First recorded" in past(ana, NEW)
    assert past(shop, NEW) == [f"Renamed to {NEW}", "First recorded", "Now made from dw.raw.src"]
    assert shop.upstream(NEW, as_of=at(5)) == {"dw.raw.src": 1}
    assert shop.dataset(NEW, as_of=at(5))["name"] == OLD


def test_a_chain_of_renames_keeps_links_grants_and_the_latest_description(shop, new_user):
    describe(shop, OLD, "First")
    ana = new_user(f"BROWSE {OLD}")
    shop.sql("CREATE TABLE dw.bi.report (id INT)")
    link = {"source": {"name": OLD}, "target": {"name": "dw.bi.report"}}
    shop.call("POST", "manual-links", link, 201)
    shop.sql(RENAME, process="first")
    describe(shop, NEW, "Second")
    shop.sql(f"ALTER TABLE {NEW} RENAME TO sold", process="second")
    last = "dw.sales.sold"
    assert (description(shop, last), ana.listed()) == ("Second", [last])
    assert shop.downstream(last) == {"dw.bi.report": 1}
    assert shop.dataset(last, as_of=at(5))["name"] == OLD
    assert past(shop, last).count("First recorded") == 1
    describe(shop, last, None)
    assert description(shop, last) is None
    assert granted(shop, last) == [("BROWSE", last)]
    (grant,) = [x for x in shop.rows("grants", object=last) if x["object"]]
    shop.call("DELETE", f"grants/{grant['id']}", status=204)
    assert ana.listed() == []


@pytest.mark.parametrize("own", ["The real one", None])
def test_build_and_swap_keeps_the_table_as_it_is(shop, new_user, own):
    if own:
        describe(shop, OLD, own)
    owner, id = new_user(f"BROWSE {OLD}"), shop.id_of(OLD)
    shop.sql("CREATE TABLE dw.sales.orders_new AS SELECT id FROM dw.raw.src", process="build")
    describe(shop, "dw.sales.orders_new", "Scratch")
    builder = new_user("BROWSE dw.sales.orders_new")
    shop.sql(f"ALTER TABLE {OLD} RENAME TO orders_old", process="aside")
    shop.sql("ALTER TABLE dw.sales.orders_new RENAME TO orders", process="swap")
    shop.sql("DROP TABLE dw.sales.orders_old", process="tidy")
    assert (shop.id_of(OLD), description(shop, OLD)) == (id, own)
    assert (owner.listed(), builder.listed()) == ([OLD], [])
    shop.sql(RENAME, process="later")
    assert (owner.listed(), builder.listed()) == ([NEW], [])


@pytest.mark.parametrize("time", [at(days=-900), at(days=9)])
def test_a_rename_onto_a_table_never_shares_it_whatever_time_it_claims(api, new_user, time):
    api.send(event("hr", (), "dw.hr.salaries"), event("own", (), "dw.box.x", time=at(days=-999)))
    eve, friend = new_user("MODIFY dw"), new_user("BROWSE dw.box.x")
    rename = event("trick", (), [renamed("dw.box.x", "dw.hr.salaries")], time=time)
    eve.send(rename)
    assert api.listed() == ["dw.hr.salaries"]
    assert friend.listed() == []


def test_a_rename_by_a_restricted_sender_keeps_grants_and_opens_no_schema(api, new_user):
    api.send(event("own", (), "dw.box.x dw.hr.other"))
    eve = new_user("MODIFY dw")
    friend, neighbour = new_user("BROWSE dw.box.x"), new_user("BROWSE dw.box")
    start = event("move", "dw.box.x", "dw.hr.x", "START", at(1), run=1)
    eve.send(start, event("move", (), [renamed("dw.box.x", "dw.hr.x")], time=at(2), run=1))
    assert (friend.listed(), neighbour.listed()) == (["dw.hr.x"], [])


@pytest.mark.parametrize("is_path_first", [True, False])
def test_a_symlink_keeps_what_the_table_had_and_so_does_removing_it(api, new_user, is_path_first):
    commented = {"schema": {"fields": [{"name": "id", "type": "int", "description": "The key"}]}}
    path = dataset("orders", "id:int", namespace="s3://lake")
    events = [event("files", "raw", [path]), event("table", "src", [dataset(OLD, **commented)])]
    api.send(*events[:: 1 if is_path_first else -1])
    describe(api, OLD, "Of the table")
    api.call("POST", "tags", {"dataset": OLD, "column": "id", "tag": "pii"}, 201)
    early = new_user(f"BROWSE {OLD}")
    linked = dataset("orders", "id:int", namespace="s3://lake", symlinks=symlink(OLD))
    api.send(event("files", "raw", [linked], time=at(5)))
    late = new_user(f"BROWSE {OLD}")

    def check():
        assert description(api, OLD) == "Of the table"
        assert api.dataset(OLD)["columns"][0]["description"] == "The key"
        assert len(tagged(api, OLD)["results"]) == 1
        assert early.listed() == late.listed() == [OLD]
        assert granted(api, OLD) == [("BROWSE", OLD)] * 2
        assert "Now made from src" in " ".join(past(api, OLD))

    check()
    api.call("DELETE", f"aliases/{api.rows('aliases')[0]['id']}", status=204)
    check()
    assert description(api, "s3://lake/orders") is None


def test_a_merge_shows_the_latest_description_and_undoing_it_loses_none(api, new_user):
    other = "postgres://10.0.0.5:5432"
    api.send(event("a", (), [dataset(OLD, namespace=other)]), event("b", (), OLD))
    ids = [api.id_of(OLD, namespace=x) for x in (other, WAREHOUSE)]
    describe(api, ids[0], "By address")
    describe(api, ids[1], "By name")
    merge = api.call("POST", "source-merges", {"source": other, "into": WAREHOUSE}, 201)
    assert description(api, OLD) == "By name"
    describe(api, OLD, "Edited while merged")
    ana = new_user(f"BROWSE {OLD}")
    api.call("DELETE", f"source-merges/{merge['id']}", status=204)
    assert [description(api, x) for x in ids] == ["By address", "Edited while merged"]
    assert [x["id"] for x in ana.rows("datasets")] == [ids[1]]


@pytest.mark.parametrize(
    ("grant", "other"),
    [("dw.box", "dw.box.x"), ("dw.box", "dw.box.new"), ("dw.zoo.x", "dw.zoo.x")],
)
def test_an_alias_that_would_show_a_table_to_others_needs_super(api, new_user, grant, other):
    secret = "dw.hr.salaries"
    api.send(event("make", (), f"{secret} dw.box.x dw.zoo.x"))
    eve, friend = new_user("MODIFY dw"), new_user(f"BROWSE {grant}")
    eve.send(event("trick", (), [dataset(secret, "pay", symlinks=symlink(other))]))
    assert [x["kind"] for x in api.get("impact", anchor=secret)["gaps"]] == ["alias_refused"]
    if other != "dw.box.new":
        body = {"first": {"name": other}, "second": {"name": secret}}
        assert "needs SUPER" in eve.call("POST", "aliases", body, 403)["detail"]
    assert api.rows("aliases") == []
    assert friend.rows("search", q="pay") == []
    friend.grant("BROWSE", "dw.hr")
    eve.send(event("trick", (), [dataset(secret, symlinks=symlink(other))], time=at(1)))
    assert len(api.rows("aliases")) == 1


def test_nightly_swaps_make_a_grant_no_dearer_to_check(api, new_user):
    api.sql(f"CREATE TABLE {OLD} (id INT)", at=at())
    ana = new_user(f"BROWSE {OLD}")

    def queries_after(nights):
        for night in nights:
            aside = f"orders_{'x' * night}"
            api.sql(f"ALTER TABLE {OLD} RENAME TO {aside}", at=at(0, 400 + night))
            api.sql(
                f"DROP TABLE dw.sales.{aside}; CREATE TABLE {OLD} (id INT)", at=at(1, 400 + night)
            )
        with CaptureQueriesContext(connection) as queries:
            assert ana.listed() == [OLD]
        return len(queries)

    assert queries_after([1]) == queries_after([2, 3, 4])


def test_renames_in_one_script_and_back_again_keep_everything(shop, new_user):
    describe(shop, OLD, "Kept")
    ana = new_user(f"BROWSE {OLD}")
    shop.sql(f"ALTER TABLE {OLD} RENAME TO tmp; ALTER TABLE dw.sales.tmp RENAME TO purchases")
    assert (description(shop, NEW), ana.listed()) == ("Kept", [NEW])
    assert "Now made from dw.raw.src" in past(shop, NEW)
    describe(shop, NEW, "Edited since")
    bo = new_user(f"BROWSE {NEW}")
    shop.sql(f"ALTER TABLE {NEW} RENAME TO orders")
    assert (description(shop, OLD), ana.listed(), bo.listed()) == ("Edited since", [OLD], [OLD])
