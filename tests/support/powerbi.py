"""Small Power BI projects for tests."""

import io
import json
import textwrap
import zipfile

from tests.support.bi import Read
from tests.support.folders import find, tidy

MODEL = "Shop.SemanticModel/definition"
SERVER = 'Sql.Database("db", "dw")'


def source(name):
    return f'{SERVER}{{[Schema="dbo",Item="{name}"]}}[Data]'


def table(name, columns, text=None, more="", kind="m"):
    """The TMDL of a table. A column is its name, or its name and its source after a colon."""
    lines = [f"table '{name}'"]
    for column in columns:
        own, _, given = column.partition(":")
        lines += [f"\tcolumn '{own}'", f"\t\tsourceColumn: {given or own}"]
    body = textwrap.indent(tidy(text or source(name.lower())), "\t" * 4)
    lines += [f"\tpartition p = {kind}", "\t\tsource =", body, textwrap.indent(tidy(more), "\t")]
    return {f"{MODEL}/tables/{name}.tmdl": "\n".join(lines)}


def relationship(many, one, more=""):
    return f"relationship r\n\tfromColumn: {many}\n\ttoColumn: {one}\n\t{more}\n"


def read(files, tables=None, **settings):
    found = find(files, **settings)
    assert found.failed == {}
    return Read(found.scripts, tables)


def short(lines):
    return {x.replace("dw.dbo.", "") for x in lines}


def cite(table, name, kind="Column", key="Entity"):
    return {kind: {"Expression": {"SourceRef": {key: table}}, "Property": name}}


def titled(title):
    return {"title": [{"properties": {"text": {"expr": {"Literal": {"Value": f"'{title}'"}}}}}]}


def visual(title, *fields, kind="card", filters=(), objects=None):
    query = {"queryState": {"Values": {"projections": [{"field": x} for x in fields]}}}
    frame = titled(title) if title else {}
    body = {"visualType": kind, "query": query, "visualContainerObjects": frame, "objects": objects}
    return {"visual": body, "filterConfig": {"filters": list(filters)}}


def report(*visuals, link=None, filters=(), **parts):
    """In the newer format, with one page."""
    link = link or {"byPath": {"path": "../Shop.SemanticModel"}}
    page = {"displayName": "Home", "filterConfig": {"filters": list(filters)}}
    files = {"definition.pbir": {"datasetReference": link}, "definition/pages/p1/page.json": page}
    files |= {f"definition/pages/p1/visuals/{n}/visual.json": x for n, x in enumerate(visuals)}
    files |= {f"definition/{name}.json": x for name, x in parts.items()}
    return {f"Board.Report/{path}": json.dumps(x) for path, x in files.items()}


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()
