import pytest

from tests.support.powerbi import MODEL, SERVER, read, short, source, table

A, B = source("a"), source("b")
PARAMETER = "meta [IsParameterQuery=true]"


def query(text, columns="x", tables=None, shared="", **settings):
    files = table("T", columns.split(), text) | {f"{MODEL}/expressions.tmdl": shared}
    return read(files, tables and {f"dw.dbo.{k}": x.split() for k, x in tables.items()}, **settings)


def flows(found):
    """Like "a.x>y T", with the first letter of the type."""
    parts = (x.replace(" > T.", ">").rpartition(" ") for x in short(found.flows))
    return ", ".join(sorted(f"{flow} {kind[0]}" for flow, _, kind in parts))


def down(*keys):
    return "".join(f"{{[{x}]}}[Data]" for x in keys)


KINDS = down('Name="d",Kind="Database"', 'Name="s",Kind="Schema"', 'Name="t",Kind="View"')
FLAT = down('Schema="s",Item="t"')


@pytest.mark.parametrize(
    ("text", "name", "connection"),
    [
        ('Sql.Databases("h,1444")' + down('Name="d"') + FLAT, "d.s.t", "mssql://h:1444"),
        ('(Sql.Database("h", "d"))' + down('Name="t"'), "d.dbo.t", "mssql://h:1433"),
        ('PostgreSQL.Database("h:5433", "d")' + FLAT, "d.s.t", "postgres://h:5433"),
        ('MySQL.Database("h", "s")' + FLAT, "s.t", "mysql://h:3306"),
        ('Snowflake.Databases("o.snowflakecomputing.com", "WH")' + KINDS, "d.s.t", "snowflake://o"),
        (
            "GoogleBigQuery.Database()" + down('Name="d"', 'Name="s"', 'Name="t"'),
            "d.s.t",
            "bigquery",
        ),
        (
            'Databricks.Catalogs("h", "/p")' + down('Item="t",Schema="s",Catalog="d"'),
            "d.s.t",
            "databricks://h",
        ),
        (
            'AmazonRedshift.Database("h", "d")' + down('Name="s"', 'Name="t"'),
            "d.s.t",
            "redshift://h:5439",
        ),
        (
            'Oracle.Database("h:1522/d")' + down('Schema="s"', 'Name="t"'),
            "d.s.t",
            "oracle://h:1522",
        ),
        ('Odbc.DataSource("dsn=Dw;pwd=hunter2")' + KINDS, "d.s.t", "Dw"),
        (
            'Odbc.DataSource("dsn=Dw")' + down('Name="d",Kind="Database"', 'Name="t",Kind="Table"'),
            "d.t",
            "Dw",
        ),
        (
            'Odbc.Query("Driver={MySQL};Server=h;Database=s", "select x from t")',
            "s.t",
            "mysql://h:3306",
        ),
        (
            'Sql.Database("h", "d", [Query="select#(lf)[x] from ""t"""])',
            "d.dbo.t",
            "mssql://h:1433",
        ),
        (
            'Value.NativeQuery(Snowflake.Databases("o"){[Name="D"]}[Data], "select x from S.T")',
            "D.S.T",
            "snowflake://o",
        ),
    ],
)
def test_connectors(text, name, connection):
    found = query(text)
    assert (found.edges, list(found.connections), found.gaps) == ({f"{name} > T"}, [connection], [])
    assert "hunter2" not in repr(found.scripts)


JOINED = f'Table.NestedJoin({A}, {{"k"}}, {B}, {{"id"}}, "B", JoinKind.LeftOuter)'


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ('Table.RenameColumns(A, {{"x", "y"}, {"y", "x"}})', "x y", "a.x>y I, a.y>x I"),
        ('Table.RenameColumns(A, {"old", "x"})', "x z", "a.old>x I, a.z>z I"),
        ('Table.TransformColumnTypes(A, {{"x", type text}})', "x", "a.x>x T"),
        ('Table.TransformColumns(A, {{"x", Text.Trim}, {"y", each 1}})', "x y", "a.x>x T"),
        ('Table.AddColumn(A, "x", each if [p] > 1 then [q] else null)', "x", "a.p>x C, a.q>x T"),
        (
            'Table.AddColumn(A, "x", (r) => try r[Unit price] * 2 otherwise 0)',
            "x",
            "a.Unit price>x T",
        ),
        ('Table.RemoveColumns(Table.AddColumn(A, "X", each [x] + 1), {"x"})', "X", "a.x>X T"),
        ('Table.AddColumn(A, "x", each List.Max(B[day]))', "x", "b.day>x A"),
        ('Table.DuplicateColumn(Table.AddIndexColumn(A, "n"), "p", "x")', "x n", "a.p>x I"),
        ('Table.CombineColumns(A, {"p", "q"}, Text.Combine, "x")', "x", "a.p>x T, a.q>x T"),
        ('Table.SplitColumn(A, "p", Splitter.SplitByNothing(), {"x", "y"})', "y", "a.p>y T"),
        (
            'Table.ReplaceValue(A, null, each [q], Replacer.ReplaceValue, {"x"})',
            "x",
            "a.q>x T, a.x>x T",
        ),
        (f'Table.ExpandTableColumn({JOINED}, "B", {{"n"}}, {{"y"}})', "n y", "a.n>n I, b.n>y I"),
        (f'Table.AggregateTableColumn({JOINED}, "B", {{{{"n", List.Sum, "y"}}}})', "y", "b.n>y A"),
        (
            'Table.Group(A, "k", {{"x", each List.Sum([p])}, {"n", each Table.RowCount(_)}})',
            "k x n",
            "a.k>k I, a.p>x A",
        ),
        (
            'Table.ExpandTableColumn(Table.Group(A, "k", {"all", each _}), "all", {"x"})',
            "x",
            "a.x>x I",
        ),
        ('Table.Unpivot(A, {"p", "q"}, "k", "x")', "k x", "a.p>x T, a.q>x T"),
        ('Table.Pivot(A, {"x"}, "k", "p", List.Sum)', "x", "a.k>x C, a.p>x A"),
        ('Table.Pivot(A[[k], [p]], List.Distinct(A[k]), "k", "p")', "x", "a.k>x C, a.p>x T"),
        ('Table.Combine({A, B, #table({"x"}, {{1}})})', "x", "a.x>x I, b.x>x I"),
        ('Table.RemoveColumns(A, "x") & B', "x y", "a.y>y I, b.x>x I, b.y>y I"),
        (
            'Table.AddColumn(A, "n", each 1) & Table.AddColumn(B, "n", each 2)',
            "x n",
            "a.x>x I, b.x>x I",
        ),
        (
            'let f = (t as table, n) as table => Table.RenameColumns(t, {n, "x"}) in f(A, "p")',
            "x",
            "a.p>x I",
        ),
        (
            'Table.FromList(List.Dates(List.Min(A[d]), 9, #duration(1,0,0,0)), null, {"x"})',
            "x",
            "a.d>x A",
        ),
        (
            'Table.ExpandRecordColumn(Table.TransformColumns(A, {"j", Json.Document}), "j", {"x"})',
            "x",
            "a.j>x T",
        ),
        ("Table.SelectColumns(A, List.Skip(Table.ColumnNames(A)))", "x", "a.x>x I"),
        ("let unused = Table.Transpose(B), used = A in used", "x", "a.x>x I"),
        ('Table.Transpose(#table({"x"}, {{1}}))', "x", ""),
    ],
)
def test_steps(text, columns, expected):
    found = query(f"let A = {A}, B = {B} in {text}", columns)
    assert (flows(found), found.gaps) == (expected, [])


def test_filters_joins_and_groups_are_influences():
    text = f'Table.Distinct(Table.SelectRows({JOINED}, each [day] > #date(2020, 1, 1)), {{"x"}})'
    expected = {"a.k > T JOIN", "b.id > T JOIN", "a.day > T FILTER", "a.x > T GROUP_BY"}
    assert short(query(text).influences) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'Table.UnpivotOtherColumns({A}, {{"k"}}, "n", "x")', "a.p>x T, a.q>x T"),
        (f'Table.Join(Table.RenameColumns({A}, {{"p", "y"}}), "k", {B}, "id")', "b.x>x I"),
        (f'Table.AddColumn({A}, "x", each [p]) & {B}', "a.p>x I, b.x>x I"),
    ],
)
def test_a_step_that_needs_the_columns_is_a_gap_until_they_are_known(text, expected):
    assert query(text).gaps
    known = query(text, tables={"a": "k p q", "b": "id x"})
    assert (flows(known), known.gaps) == (expected, [])


def test_a_foreign_key_is_followed_and_said():
    text = f"""
        let kept = Table.SelectColumns({A}, {{"k", "sales.Shop(id)"}}),
            shop = Table.ExpandRecordColumn(kept, "sales.Shop(id)", {{"x", "Town"}})
        in Table.ExpandRecordColumn(shop, "Town", {{"y"}})"""
    found = query(text, "x y", {"a": "k"})
    assert flows(found) == "Town.y>y I, dw.sales.Shop.x>x I"
    assert [x.partition(" to be ")[2] for x in found.gaps] == [
        "a foreign key to sales.Shop.",
        "a foreign key to dbo.Town.",
    ]


def test_a_column_with_the_name_of_a_join_elsewhere_is_plain():
    shared = f'expression other = Table.ExpandTableColumn({JOINED}, "B", {{"n"}})'
    assert flows(query(f'Table.SelectColumns({A}, "B")', "B", shared=shared)) == "a.B>B I"


def test_parameters_choose_the_table_and_the_user_can_set_them():
    shared = f"expression Stage = \"dev\" {PARAMETER}\nexpression 'The host' = null {PARAMETER}"
    sql = '"select x from " & (if Stage = "dev" then "a" else "b")'
    text = f'Sql.Database(#"The host", "dw", [Query={sql}])'
    found = query(text, shared=shared)
    assert (flows(found), list(found.connections), found.gaps) == ("a.x>x I", ["The.host"], [])
    found = query(text, shared=shared, variables={"Stage": "live", "The.host": "h"})
    assert (flows(found), list(found.connections)) == ("b.x>x I", ["mssql://h:1433"])


def test_a_condition_with_no_value_keeps_both_branches():
    found = query(f"if P = null then {A} else {B}", shared=f"expression P = null {PARAMETER}")
    assert flows(found) == "a.x>x I, b.x>x I"


def test_a_query_on_another_table_goes_by_that_querys_columns():
    found = read(
        table("A", ["Shown:raw"]) | table("T", ["x"], 'Table.RenameColumns(A, {"raw", "x"})')
    )
    assert short(found.flows) == {"a.raw > A.Shown IDENTITY", "a.raw > T.x IDENTITY"}


@pytest.mark.parametrize(
    ("text", "location"),
    [
        (
            'Table.PromoteHeaders(Table.Skip(Csv.Document(File.Contents("/in/a.csv")), 2))',
            "/in/a.csv",
        ),
        (
            'Excel.Workbook(Web.Contents("https://u:hunter2@h/a.xlsx?k=hunter2")){[Item="S"]}[Data]',
            "https://h/a.xlsx",
        ),
        (
            "Table.PromoteHeaders(Table.ExpandTableColumn("
            'Excel.Workbook(File.Contents("/a.xlsx")), "Data", {"Column1"}))',
            "/a.xlsx",
        ),
        ('Csv.Document(Folder.Files("/in"){[Name="b.csv"]}[Content])', "/in/b.csv"),
        (
            "let f = (c) => Table.PromoteHeaders(Csv.Document(c)), "
            'all = Table.AddColumn(Folder.Files("/in"), "f", each f([Content])) '
            'in Table.ExpandTableColumn(all, "f", Table.ColumnNames(f(all{0}[Content])))',
            "/in",
        ),
        (
            'Table.ExpandRecordColumn(Table.FromList(Json.Document(Web.Contents("https://h", '
            '[RelativePath="v1", Headers=[k="hunter2"]]))), "Column1", {"x"})',
            "https://h/v1",
        ),
    ],
)
def test_files(text, location):
    found = query(text)
    assert (found.flows, found.gaps) == ({f"{location}.x > T.x IDENTITY"}, [])
    assert "hunter2" not in repr(found.scripts)


def test_typed_in_rows_are_not_stored():
    typed = 'Table.FromRows({{"k1", "Ana Lopez"}}, type table [id = text, who = nullable text])'
    found = query(
        f'Table.ExpandTableColumn(Table.NestedJoin({A}, "k", {typed}, "id", "n"), "n", {{"who"}})',
        "x who",
    )
    assert (flows(found), found.gaps) == ("a.x>x I", [])
    assert "Lopez" not in repr(found.scripts)


@pytest.mark.parametrize(
    ("text", "edges", "said"),
    [
        (f"Table.Transpose({A})", {"a > T"}, "Table.Transpose"),
        (f"Table.RenameColumns({A}, {B}[names])", {"a > T", "b > T"}, "Table.RenameColumns"),
        ('Table.Skip(Acme.Contents("hunter2"){[Name="t"]}[Data])', set(), "Acme.Contents"),
        (f"Table.Skip({SERVER})", set(), "list of the tables"),
        (f"Value.NativeQuery({SERVER}, Text.Reverse(1))", set(), "native query"),
        ("Table.Skip(Gone)", set(), "Gone"),
        ('let a = "hunter2" b', set(), "cannot be read"),
    ],
)
def test_what_is_not_understood_keeps_its_tables_and_is_a_gap(text, edges, said):
    found = query(text)
    assert (short(found.edges), found.flows) == (edges, set())
    assert [said in x for x in found.gaps] == [True]
    assert "hunter2" not in repr(found.scripts)


def test_hundreds_of_steps_and_a_function_that_calls_itself():
    steps = ", ".join(f"s{n + 1} = Table.Skip(s{n})" for n in range(400))
    text = f"let f = (t) => if t[n] = 0 then t else @f(t), s0 = {A}, {steps} in f(s400)"
    assert flows(query(text)) == "a.x>x I"
