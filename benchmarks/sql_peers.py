"""Times another lineage tool, in its own environment, for sql_speed.py.

python sql_peers.py sqllineage|acryl-datahub CASES SCHEMA
"""

import json
import logging
import sys
import time
from importlib.metadata import version
from pathlib import Path


def sqllineage_reader(schemas):
    from sqllineage.core.metadata.dummy import DummyMetaDataProvider
    from sqllineage.runner import LineageRunner

    provider = DummyMetaDataProvider(
        {f"<default>.{name}": [*cols] for name, cols in schemas.items()}
    )
    return lambda sql: LineageRunner(sql, metadata_provider=provider).get_column_lineage()


def datahub_reader(schemas):
    from datahub.sql_parsing.schema_resolver import SchemaResolver
    from datahub.sql_parsing.sqlglot_lineage import sqlglot_lineage

    resolver = SchemaResolver(platform="postgres")
    for name, columns in schemas.items():
        urn = f"urn:li:dataset:(urn:li:dataPlatform:postgres,{name},PROD)"
        resolver.add_raw_schema_info(urn, columns)
    return lambda sql: sqlglot_lineage(sql, schema_resolver=resolver).column_lineage


def main():
    name, cases, schema = sys.argv[1:]
    logging.disable(logging.CRITICAL)
    statements = [json.loads(line)["sql"] for line in Path(cases).read_text("utf-8").splitlines()]
    make_reader = {"sqllineage": sqllineage_reader, "acryl-datahub": datahub_reader}[name]
    read = make_reader(json.loads(Path(schema).read_text("utf-8")))
    # Loads the grammar. There is only one round, because the tools cache their answers.
    read("CREATE TABLE warm AS SELECT d_date FROM date_dim")
    failures, start = 0, time.process_time()
    for sql in statements:
        try:
            failures += read(sql) is None
        except Exception:
            failures += 1
    seconds = time.process_time() - start
    print(json.dumps({"version": version(name), "seconds": seconds, "failures": failures}))


if __name__ == "__main__":
    main()
