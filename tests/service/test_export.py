"""What an exported file holds, and Mermaid charts. The browser tests open the file."""

import pytest

from tests.support.events import event
from tests.support.exported import all_text_in, snapshot_in

FILES = {
    "clean.sql": """CREATE TABLE s.orders AS
        SELECT o.id, o.qty * 31337 AS total, h.wage FROM raw.orders o, hr.salaries h""",
    "daily.sql": """CREATE TABLE s.daily AS SELECT sum(total) + 4242 AS total FROM s.orders;
        INSERT INTO s.daily SELECT 'quoted_value' nonsense here FROM s.orders""",
    "other.sql": "CREATE TABLE s.sibling AS SELECT id FROM raw.orders",
}


@pytest.fixture
def shop(api):
    api.files(FILES)
    return api


def exported(caller, **query):
    response = caller.request("GET", "export/html", query_params=query)
    assert response.status_code == 200, response.content
    assert response["Content-Disposition"].startswith("attachment")
    return response.content.decode()


def names_in(page):
    return {x["detail"]["name"] for x in snapshot_in(page)["datasets"] if x["detail"]}


def test_sql_and_expressions_come_only_if_asked(shop):
    plain, whole = (str(snapshot_in(exported(shop, sql=x))).lower() for x in (False, True))
    for text in ("* 31337", "+ 4242", "create table", "nonsense"):
        assert (text in plain, text in whole) == (False, True)


@pytest.mark.parametrize("anchor", ["", "s.daily"])
def test_it_holds_no_hidden_name(shop, new_user, anchor):
    workspace = shop.rows("workspaces")[0]["name"]
    user = new_user("BROWSE schema:s", "BROWSE schema:raw", f"BROWSE workspace:{workspace}")
    text = all_text_in(exported(user, anchor=anchor, sql=True))
    assert "4242" in text
    assert "salaries" not in text
    assert "31337" not in text


def test_an_anchor_limits_it_to_its_own_lineage(shop):
    assert names_in(exported(shop, anchor="s.daily", depth=1)) == {"s.daily", "s.orders"}
    page = exported(shop, anchor="s.daily")
    assert names_in(page) == {"s.daily", "s.orders", "raw.orders", "hr.salaries"}
    assert "s.sibling" not in all_text_in(page)
    assert "other.sql" not in all_text_in(page)


def test_the_libraries_licences_can_be_read_in_it(shop):
    assert "cytoscape" in exported(shop).partition('<pre id="licences"')[2].partition("</pre>")[0]


def test_too_much_is_refused_with_the_limit_and_a_way_out(shop, settings):
    settings.MAX_EXPORT_NODES = 4
    response = shop.request("GET", "export/html")
    assert response.json()["detail"] == (
        "An export of 5 datasets and processes is over the limit HEADWATER_MAX_EXPORT_NODES = 4. "
        "Name a dataset, and a depth if need be, to export what is near it."
    )
    assert names_in(exported(shop, anchor="s.sibling")) == {"s.sibling", "raw.orders"}


def chart(caller, anchor, **query):
    lines = caller.get("export/mermaid", anchor=anchor, **query)["text"].splitlines()
    return [x.strip() for x in lines[1:] if "classDef" not in x]


def test_a_chart_names_processes_on_arrows_and_says_that_it_has_gaps(shop, new_user):
    shop.send(event('load "x" -->', ["a"], ["b"]), event("read", ["b"], []))
    assert sorted(chart(shop, "b")) == [
        "n0 --> n2",
        'n0["b"]:::anchor',
        'n1 -->|"load #34;x#34; --#62;"| n0',
        'n1["a"]',
        'n2["read"]:::process',
    ]
    seen = "\n".join(chart(new_user("BROWSE schema:s"), "s.orders", direction="upstream"))
    assert seen.count("Restricted") == 2
    assert "This may not be all" in seen
    assert "salaries" not in seen


def test_a_chart_of_a_column(shop):
    lines = chart(shop, "s.orders", column="total", direction="upstream")
    assert lines[:2] == ['n0["total<br>orders"]:::anchor', 'n1["qty<br>orders"]']
    assert lines[-1] == 'n1 -->|"transformation"| n0'
