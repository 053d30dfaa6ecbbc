"""Times another lineage tool, in its own environment, for sql_speed.py and log_speed.py.

python sql_peers.py sqllineage|acryl-datahub CASES SCHEMA
python sql_peers.py datahub-log LOG
"""

import json
import logging
import sys
import time
from datetime import datetime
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


def aggregate(lines):
    """DataHub's reading of a Snowflake log, at its defaults. It sends and stores nothing."""
    from datahub.metadata.urns import CorpUserUrn
    from datahub.sql_parsing.sql_parsing_aggregator import ObservedQuery, SqlParsingAggregator

    with SqlParsingAggregator(platform="snowflake") as aggregator:
        for row in map(json.loads, lines):
            query = ObservedQuery(
                row["text"],
                session_id=row["session"],
                timestamp=datetime.fromisoformat(row["time"]),
                user=CorpUserUrn(row["user"]),
                default_db=row["database"],
                default_schema=row["schema"],
            )
            aggregator.add_observed_query(query)
        return list(aggregator.gen_metadata()), aggregator.report.num_observed_queries_failed


def time_log(log):
    lines = Path(log).read_text("utf-8").splitlines()
    aggregate([json.dumps(json.loads(lines[0]) | {"text": "CREATE TABLE warm AS SELECT a FROM b"})])
    start = time.process_time()
    proposals, failures = aggregate(lines)
    seconds = time.process_time() - start
    lineage = [x.aspect for x in proposals if x.aspectName == "upstreamLineage"]
    flows = (flow for x in lineage for flow in x.fineGrainedLineages or ())
    return {
        "version": version("acryl-datahub"),
        "seconds": seconds,
        "failures": failures,
        "edges": sum(len({source.dataset for source in x.upstreams}) for x in lineage),
        "flows": len({(a, b) for x in flows for a in x.upstreams for b in x.downstreams}),
        "queries": sum(x.aspectName == "queryProperties" for x in proposals),
    }


def time_statements(name, cases, schema):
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
    return {"version": version(name), "seconds": seconds, "failures": failures}


def main():
    name, *files = sys.argv[1:]
    logging.disable(logging.CRITICAL)
    print(json.dumps(time_log(*files) if name == "datahub-log" else time_statements(name, *files)))


if __name__ == "__main__":
    main()
