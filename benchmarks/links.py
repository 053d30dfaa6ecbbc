"""Loads files of links through a server's background task, each into a new database.

python -m benchmarks.links [--links 10000 50000 100000] [--postgresql]
"""

import argparse
import time
from contextlib import ExitStack
from random import Random
from tempfile import TemporaryDirectory

from catalog.readers.links.sheets import zipped
from tests.support.server import Server
from tests.support.services import Postgres

COLUMNS = 9


def table(number: int) -> str:
    return f"erp/s{number // 200}/t{number}"


def bundle(links: int) -> bytes:
    """Each table has one link from an earlier table, and one for each of its columns."""
    rng, tables = Random(1), range(links // (COLUMNS + 1) + 1)
    schemas = sorted({table(n).rpartition("/")[0] for n in tables})
    columns = [f"{table(n)}/c{c}" for n in tables for c in range(COLUMNS)]
    rows = ["Source,Target,Association", "$resource,erp,core.ResourceParentChild"]
    for ids, association in (
        ([*schemas, *map(table, tables)], "DataSourceParentChild"),
        (columns, "DataSetToDataElementParentship"),
    ):
        rows += [f"{x.rpartition('/')[0]},{x},core.{association}" for x in ids]
    for n in tables[1:]:
        source, target = table(rng.randrange(n)), table(n)
        rows.append(f"{source},{target},core.DataSetDataFlow")
        rows += [f"{source}/c{c},{target}/c{c},core.DirectionalDataFlow" for c in range(COLUMNS)]
    classes = {
        "DataSource": ["erp", *schemas],
        "DataSet": map(table, tables),
        "DataElement": columns,
    }
    files = {
        f"core.{name}.csv": ["core.externalId,core.name", *(f"{x},{x.split('/')[-1]}" for x in ids)]
        for name, ids in classes.items()
    }
    return zipped(
        {name: "\n".join(x).encode() for name, x in (files | {"links.csv": rows}).items()}
    )


def plain_names(links: int) -> bytes:
    """Each link leads to a table of its own, which is the most work for one link."""
    rng = Random(1)
    names = [table(n).replace("/", ".") for n in range(links + 1)]
    rows = (
        f"{names[rng.randrange(n)]},{names[n]},core.DataSetDataFlow" for n in range(1, links + 1)
    )
    return "\n".join(["Source,Target,Association", *rows]).encode()


def load(server: Server, data: bytes, links: int) -> str:
    start = time.perf_counter()
    upload = server.request("POST", "links/uploads?name=benchmark", body=data).json()
    previewed = time.perf_counter()
    task = server.request("POST", f"links/uploads/{upload['id']}/apply", body="{}").json()
    path = f"background-tasks/{task['id']}"
    while not server.get(path)["ended_at"]:
        time.sleep(0.2)
    applied = time.perf_counter()
    assert server.get(path)["result"]["file"]["link_count"] == links
    return f"previewed in {previewed - start:.1f} s, applied in {applied - previewed:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, nargs="+", default=[10_000, 50_000, 100_000])
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if options.postgresql else None
        for shape, make in (("A custom source", bundle), ("Table links", plain_names)):
            for links in options.links:
                settings = {"DATABASE_URL": postgres.new_database()} if postgres else {}
                with TemporaryDirectory() as home:
                    server = Server(home, **settings)
                    try:
                        print(f"{shape}, {links:,}: {load(server, make(links), links)}", flush=True)
                    finally:
                        server.stop()


if __name__ == "__main__":
    main()
