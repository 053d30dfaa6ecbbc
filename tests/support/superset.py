"""Small Superset exports. Each function gives one file, and a thing's UUID is its name."""

import io
import zipfile

import yaml

URI = "postgresql+psycopg2://ana:hunter2@db/shop"


def _file(path, **body):
    return {f"{path}.yaml": yaml.safe_dump(body, sort_keys=False)}


def database(name="Shop", uri=URI, **more):
    body = {"database_name": name, "sqlalchemy_uri": uri, "uuid": name} | more
    return _file(f"databases/{name}", **body)


def dataset(name, columns, metrics=None, *, file=None, **more):
    """`columns` are names, or expressions by name."""
    columns = dict.fromkeys(columns.split()) if isinstance(columns, str) else columns
    body = {
        "table_name": name,
        "schema": "public",
        "sql": None,
        "uuid": name,
        "metrics": [{"metric_name": k, "expression": x} for k, x in (metrics or {}).items()],
        "columns": [{"column_name": k, "expression": x} for k, x in columns.items()],
        "database_uuid": "Shop",
    }
    return _file(f"datasets/Shop/{file or name}", **body | more)


def chart(name, on="orders", type="pie", *, uuid=None, context=None, **params):
    body = {"slice_name": name, "viz_type": type, "params": params, "query_context": context}
    return _file(f"charts/{uuid or name}", **body, uuid=uuid or name, dataset_uuid=on)


def dashboard(name, *charts, filters=(), **more):
    """Its charts have the IDs 1, 2 and so on, and each is in a tab: TAB-1, TAB-2."""
    position = {"DASHBOARD_VERSION_KEY": "v2"}
    for number, uuid in enumerate(charts, 1):
        meta = {"chartId": number, "sliceName": uuid, "uuid": uuid}
        position[f"TAB-{number}"] = {"type": "TAB", "children": [f"CHART-{number}"]}
        position[f"CHART-{number}"] = {"type": "CHART", "meta": meta}
    metadata = {"native_filter_configuration": list(filters)}
    body = {"dashboard_title": name, "uuid": name, "position": position, "metadata": metadata}
    return _file(f"dashboards/{more.get('uuid', name)}", **body | more)


def metadata(day="2025-01-01"):
    return _file("metadata", version="1.0.0", type="assets", timestamp=f"{day}T00:00:00+00:00")


def sql(expression, label=None, **more):
    return {"expressionType": "SQL", "sqlExpression": expression, "label": label, **more}


def simple(column, operator="==", **more):
    return {"expressionType": "SIMPLE", "subject": column, "operator": operator, **more}


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path, text in under("export_20250101", files).items():
            archive.writestr(path, text)
    return content.getvalue()


ORDERS = database() | dataset("orders", "amount region status day", {"revenue": "SUM(amount)"})
