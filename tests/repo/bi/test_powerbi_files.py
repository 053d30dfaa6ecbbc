import json
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.support.bi import Read
from tests.support.folders import find, lineage_of
from tests.support.powerbi import MODEL, SERVER, cite, read, short, source, table, zipped

TMDL = f"""/// All that was sold.
table 'Bob''s sales'
\tmeasure 'A = b' = ```
\t\t\tSUM([Net amount])

\t\t\t```
\t\tformatString: 0
\tmeasure Twice =
\t\t\tVAR x = [A = b]

\t\t\tRETURN x * 2
\t\tisHidden
\t/// Without tax.
\tcolumn 'Net amount'
\t\tdataType: decimal
\t\tsourceColumn: "net"
\tpartition p = m
\t\tsource =
\t\t\t\tlet a = {source("sales")},
\t\t\t\t    b = Table.TransformColumnTypes(a, {{"net", type number}})
\t\t\t\tin b
\tannotation x = {{"a": 1}}
"""


@pytest.mark.parametrize("indent", ["\t", "    ", "  "])
def test_tmdl(indent):
    model = "model Model\n\tculture: en\nref table 'Bob''s sales'\nref table Gone"
    files = {f"{MODEL}/tables/a.tmdl": TMDL.replace("\t", indent), f"{MODEL}/model.tmdl": model}
    platform = {"Shop.SemanticModel/.platform": '{"metadata": {"displayName": "Live"}}'}
    found = read(files | platform)
    (script,) = found.scripts
    assert (script.makes.parts[1:], found.gaps) == (("Live", "Tables", "Bob's sales"), [])
    assert [(x.name, x.type, x.description, x.formula) for x in script.makes.columns] == [
        ("Net amount", "decimal", "Without tax.", None),
        ("A = b", None, None, "SUM([Net amount])"),
        ("Twice", None, None, "VAR x = [A = b]\n\nRETURN x * 2"),
    ]
    flows = lineage_of(script).statements[0].writes[0].flows
    assert {(x.source_column, x.target_column, x.line) for x in flows} == {
        ("net", "Net amount", 20),
        ("net", "A = b", 3),
        ("net", "Twice", 8),
    }


def test_a_whole_model_in_one_file():
    (text,) = table("A", ["x"]).values()
    found = read({"Shop/model.tmdl": f"model Model\n\tref table A\n{text}"})
    assert short(found.flows) == {"a.x > A.x IDENTITY"}


def test_a_bad_file_costs_itself_and_leaves_gaps():
    bad = {f"{MODEL}/relationships.tmdl": "relationship r\n<<<<<<< HEAD"}
    found = find(table("A", ["x"]) | bad)
    assert [(k, x.line) for k, x in found.failed.items()] == [(*bad, 2)]
    assert len(Read(found.scripts).flows) == 1
    assert "relationships.tmdl" in Read(found.scripts).gaps[0]


def bim(source, **more):
    columns = [{"name": "X", "sourceColumn": "x"}, {"name": "RowNumber", "type": "rowNumber"}]
    own = {"name": "T", "columns": columns, "partitions": [{"source": source}]}
    return json.dumps({"model": {"tables": [own | more.pop("own", {})], **more}}, indent=1)


LAKE = 'Sql.Database("h", "a84cbf81-01b0-41c9-8969-a1f66d006f38")'
STRING = "Provider=SQLNCLI11;Data Source=h;Password=hunter2;Initial Catalog=dw"
DETAILS = {"protocol": "tds", "address": {"server": "h", "database": "dw"}}
ENTITY = {"type": "entity", "entityName": "t", "expressionSource": "E"}


def shared(text):
    return {"expressions": [{"name": "E", "expression": text}]}


@pytest.mark.parametrize(
    ("partition", "more", "name"),
    [
        (
            {"query": "SELECT x FROM u"},
            {"expressions": [{"name": "T", "expression": source("t")}]},
            "u",
        ),
        ({"type": "m", "expression": ["let a =", source("t"), "in a"]}, {}, "t"),
        (ENTITY, shared(LAKE), "dbo.t"),
        (ENTITY | {"schemaName": "s"}, shared(SERVER), "dw.s.t"),
        (ENTITY, shared('AzureStorage.DataLake("https://lake/w/l")'), "dbo.t"),
        (ENTITY, shared('let a = AnalysisServices.Database("h", "Base") in a'), "Base.Tables.t"),
        (
            {"query": "SELECT x FROM t", "dataSource": "S"},
            {"dataSources": [{"name": "S", "connectionString": STRING}]},
            "t",
        ),
        (
            {"type": "m", "expression": '#"S/h"{[Schema="dbo",Item="t"]}[Data]'},
            {"dataSources": [{"name": "S/h", "connectionDetails": DETAILS}]},
            "t",
        ),
        (
            {"type": "policyRange"},
            {"own": {"refreshPolicy": {"sourceExpression": source("t")}}},
            "t",
        ),
    ],
)
def test_partitions(partition, more, name):
    found = read({"Cube/Model.bim": bim(partition, **more)})
    assert (short(found.flows), found.gaps) == ({f"{name}.x > T.X IDENTITY"}, [])
    assert found.scripts[0].makes.parts[1] == "Cube"
    assert "hunter2" not in repr(found.scripts)


def layout():
    config = {"singleVisual": {"prototypeQuery": {"Select": [cite("T", "X")]}}}
    page = {"displayName": "T", "visualContainers": [{"config": json.dumps(config)}]}
    return {"Report/Layout": json.dumps({"sections": [page]}).encode("utf-16-le")}


def test_a_template_with_its_queries_in_a_mashup():
    section = f'section S; [Description = "a;"] shared #"A b" = {source("t")}; shared T = #"A b";'
    inner = zipped({"Formulas/Section1.m": section})
    schema = bim({"query": "SELECT * FROM [T]"}).encode("utf-16-le")
    mashup = bytes(4) + len(inner).to_bytes(4, "little") + inner + b"more"
    found = read({"Old.pbit": zipped({"DataModelSchema": schema, "DataMashup": mashup} | layout())})
    assert (short(found.flows), found.gaps) == ({"t.x > T.X IDENTITY", "T.X > T.X IDENTITY"}, [])


def test_a_pbix_with_a_live_connection_needs_no_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "pbixray", None)
    listing = json.dumps({"Connections": [{"ConnectionString": "Initial Catalog=Base"}]})
    found = read({"a.pbix": zipped({"Connections": listing} | layout())})
    assert found.flows == {"Base.Tables.T.X > T.X IDENTITY"}
    found = find({"a.pbix": zipped({"DataModel": "x"} | layout())})
    assert found.scripts == []
    assert all(x in found.failed["a.pbix"].message for x in ("extra `pbix`", ".pbip"))


class Stored:
    """Stands for pbixray, as nothing but Power BI can write the compressed model."""

    frames = {
        "tmschema_columns": [
            {"TableName": "T", "Name": "X", "Type": 1, "SourceColumn": "x"},
            {"TableName": "T", "Name": "Y", "Type": 2, "Expression": "[X] + 1"},
            {"TableName": "H$T (1)$X (2)", "Name": "POS_TO_ID", "Type": 1},
        ],
        "tmschema_partitions": [
            {"TableName": "T", "Type": 4, "QueryDefinition": source("t")},
            {"TableName": "C", "Type": 2, "QueryDefinition": "VALUES(T[X])"},
        ],
        "dax_tables": [{"TableName": "C"}],
        "schema": [{"TableName": "C", "ColumnName": "X"}],
    }

    def __init__(self, file):
        if file.read() != b"sound":
            raise RuntimeError

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def __getattr__(self, name):
        return pd.DataFrame(self.frames.get(name, []))


def test_a_pbix_through_the_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "pbixray", SimpleNamespace(PBIXRay=Stored))
    found = read({"a.pbix": zipped({"DataModel": "sound"})})
    copies = {"t.x > T.X IDENTITY", "T.X > C.X IDENTITY"}
    assert short(found.flows) == copies | {"t.x > T.Y TRANSFORMATION"}
    assert list(found.columns) == ["T", "C"]
    assert ".pbip" in find({"a.pbix": zipped({"DataModel": "x"})}).failed["a.pbix"].message


def test_models_of_one_name_stay_apart():
    files = {f"{x}/{path}": text for x in "ab" for path, text in table("T", ["x"]).items()}
    assert [x.makes.parts[1] for x in read(files).scripts] == ["Shop (a)", "Shop (b)"]
