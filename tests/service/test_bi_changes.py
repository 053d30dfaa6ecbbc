"""Changes to BI files, and imports of one part of a repository."""

from catalog.commands.client import Client
from catalog.readers.repo.model import Settings
from catalog.routing.in_process import InProcess
from catalog.sources.repo.checkout import Checkout
from catalog.sources.repo.sending import import_checkout
from tests.support import superset
from tests.support.folders import write_files
from tests.support.preflight import Repository
from tests.support.tableau import calculation, sheet, source, table, workbook

PROXY = """
<datasource name='sales'><connection class='sqlproxy' dbname='Sales' server='t'/>
<column name='[c1]' caption='Revenue'/></datasource>
"""


def published(*calculations):
    return {"Sales.tds": source(table("orders"), {"a": "orders.a"}, "".join(calculations))}


def test_a_field_that_is_gone_breaks_its_charts(api, tmp_path):
    files = published(calculation("c1", "SUM([a])", "Revenue")) | superset.ORDERS
    files |= {"Book.twb": workbook(PROXY, sheet("Trend", "[sales].[usr:c1:qk]"))}
    repository = Repository(tmp_path, files | superset.chart("Pie", metric="revenue"))
    answer = repository.check(published() | superset.dataset("orders", "amount region status day"))
    assert {"Book.Sheets.Trend", "Charts.Pie"} <= {x["name"] for x in answer["breaking"]}


def test_two_workbooks_of_one_name_do_not_replace_each_other(api, tmp_path):
    (tmp_path / ".git").mkdir()
    write_files(tmp_path, {f"{x}/Book.twb": workbook(source(table(x), {})) for x in "ab"})

    def refusals(path):
        checkout = Checkout([tmp_path / path], Settings(), None)
        done = import_checkout(checkout, Client(InProcess(None)), lambda *_: None)
        return [x["refused"] for x in done.outcome["scripts"] if x["refused"]]

    assert refusals("a") == []
    assert ["a/Book.twb" in x for x in refusals("b")] == [True]
    assert list(api.downstream("shop.public.a")) == ["Book.Data sources.Sales"]
    assert refusals(".") == []
    assert list(api.downstream("shop.public.b")) == ["Book (b).Data sources.Sales"]
