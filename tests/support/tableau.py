"""Small Tableau files for tests."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

SHOP = "<connection class='postgres' server='db' dbname='shop' username='ana' password='hunter2'/>"


def table(name, alias=None, connection="c0"):
    names = f"name='{alias or name}' table='[{name}]'"
    return f"<relation connection='{connection}' {names} type='table'/>"


def custom_sql(sql):
    return f"<relation connection='c0' name='q' type='text'>{escape(sql)}</relation>"


def calculation(name, formula, caption=None):
    return (
        f"<column name='[{name}]' caption={quoteattr(caption or name)}>"
        f"<calculation class='tableau' formula={quoteattr(formula)}/></column>"
    )


def records(columns):
    """`columns` maps each field to `alias.column`."""
    found = "".join(
        f"<metadata-record class='column'><remote-name>{x.partition('.')[2]}</remote-name>"
        f"<local-name>[{name}]</local-name><parent-name>[{x.partition('.')[0]}]</parent-name>"
        "</metadata-record>\n"
        for name, x in columns.items()
    )
    return f"<metadata-records>{found}</metadata-records>"


def source(relation, columns, more="", *, name="Sales", connections=(SHOP,)):
    """Its inner name is `name` in lower case."""
    named = "".join(
        f"<named-connection name='c{n}'>{x}</named-connection>" for n, x in enumerate(connections)
    )
    return (
        f"<datasource name='{name.lower()}' caption='{name}'><connection class='federated'>"
        f"<named-connections>{named}</named-connections>\n{relation}\n{records(columns)}"
        f"</connection>\n{more}</datasource>"
    )


def sheet(name, rows, view="", more="", sources=("sales",)):
    named = "".join(f"<datasource name='{x}'/>" for x in sources)
    return (
        f"<worksheet name='{name}'><table><view><datasources>{named}</datasources>{view}</view>"
        f"{more}<rows>{rows}</rows></table></worksheet>\n"
    )


def dashboard(name, *sheets):
    zones = "".join(f"<zone name='{x}'/>" for x in sheets)
    return f"<dashboard name='{name}'><zones><zone>{zones}</zone></zones></dashboard>\n"


def workbook(sources, sheets="", dashboards="", more=""):
    return (
        f"<?xml version='1.0' encoding='utf-8' ?>\n<workbook><datasources>{sources}</datasources>\n"
        f"{more}<worksheets>{sheets}</worksheets><dashboards>{dashboards}</dashboards></workbook>"
    )


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
