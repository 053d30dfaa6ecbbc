"""BI files that cannot be read, and what must not be kept of those that can."""

import msgspec
import pytest

from catalog.readers.repo.model import Settings
from catalog.sources.repo.checkout import Checkout
from catalog.summary.causes import cause_of
from lineage_app.cli.preflight_unread import Loss, not_understood
from tests.support import powerbi, tableau
from tests.support.folders import find, write_files


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.twb", "<workbook"),
        ("a.twbx", b"PK"),
        ("a.view.lkml", "view: a {"),
        (f"{powerbi.MODEL}/tables/a.tmdl", ""),
    ],
)
def test_the_remedy_for_a_bad_file_is_not_about_sql(path, content):
    assert cause_of(find({path: content}).failed[path].kind).title == "BI file that cannot be read"


def test_an_archive_that_was_not_read_may_use_any_table(tmp_path):
    files = {"a.pbix": powerbi.zipped({"DataModel": "x"})}
    checkout, findings = Checkout([write_files(tmp_path, files)], Settings(), None), find(files)
    assert len(list(not_understood(checkout, findings, (), [Loss("orders", "amount")]))) == 1
    assert list(not_understood(checkout, findings, (), ())) == []


def test_no_key_of_an_address_and_no_row_of_a_formula_is_kept():
    def book(connection):
        connections = [f"<connection {connection}/>"]
        return tableau.workbook(tableau.source(tableau.table("t"), {}, connections=connections))

    formulas = """
        measure M = COUNTROWS(DATATABLE("a", STRING, {{"zq1"}, {"zq2"}}))
        column C = COUNTROWS({("zq3", 1)}) + IF([x] in {"shown"}, 1)
    """
    files = powerbi.table("S", ["x"], None, formulas) | {
        "a.twb": book("class='textscan' directory='https://u:zq4@h/x' filename='a.csv?k=zq5'"),
        "b.twb": book("class='excel-direct' filename='https://h/b.xlsx?k=zq6'"),
    }
    sent = msgspec.json.encode(find(files).scripts).decode()
    assert "zq" not in sent
    assert all(x in sent for x in ("shown", "https://h/x/a.csv", "https://h/b.xlsx"))
