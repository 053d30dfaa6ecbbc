/** The icon of each platform that the server names. The logos are from Simple Icons. */
import {
  ChartColumn,
  CircleDashed,
  Cloud,
  Database,
  HardDrive,
  type IconNode,
  Radio,
  Server,
  Unplug,
} from "lucide";
import cassandra from "simple-icons/icons/apachecassandra.svg" with { type: "text" };
import hdfs from "simple-icons/icons/apachehadoop.svg" with { type: "text" };
import hive from "simple-icons/icons/apachehive.svg" with { type: "text" };
import kafka from "simple-icons/icons/apachekafka.svg" with { type: "text" };
import pulsar from "simple-icons/icons/apachepulsar.svg" with { type: "text" };
import spark from "simple-icons/icons/apachespark.svg" with { type: "text" };
import superset from "simple-icons/icons/apachesuperset.svg" with { type: "text" };
import clickhouse from "simple-icons/icons/clickhouse.svg" with { type: "text" };
import databricks from "simple-icons/icons/databricks.svg" with { type: "text" };
import duckdb from "simple-icons/icons/duckdb.svg" with { type: "text" };
import elasticsearch from "simple-icons/icons/elasticsearch.svg" with { type: "text" };
import bigquery from "simple-icons/icons/googlebigquery.svg" with { type: "text" };
import gs from "simple-icons/icons/googlecloudstorage.svg" with { type: "text" };
import pubsub from "simple-icons/icons/googlepubsub.svg" with { type: "text" };
import looker from "simple-icons/icons/looker.svg" with { type: "text" };
import mariadb from "simple-icons/icons/mariadb.svg" with { type: "text" };
import metabase from "simple-icons/icons/metabase.svg" with { type: "text" };
import mongodb from "simple-icons/icons/mongodb.svg" with { type: "text" };
import mysql from "simple-icons/icons/mysql.svg" with { type: "text" };
import postgres from "simple-icons/icons/postgresql.svg" with { type: "text" };
import presto from "simple-icons/icons/presto.svg" with { type: "text" };
import snowflake from "simple-icons/icons/snowflake.svg" with { type: "text" };
import sqlite from "simple-icons/icons/sqlite.svg" with { type: "text" };
import teradata from "simple-icons/icons/teradata.svg" with { type: "text" };
import trino from "simple-icons/icons/trino.svg" with { type: "text" };

const LOGOS = {
  bigquery,
  cassandra,
  clickhouse,
  databricks,
  duckdb,
  elasticsearch,
  gs,
  hdfs,
  hive,
  kafka,
  looker,
  mariadb,
  metabase,
  mongodb,
  mysql,
  postgres,
  presto,
  pubsub,
  pulsar,
  snowflake,
  spark,
  sqlite,
  superset,
  teradata,
  trino,
  dbfs: databricks,
};

/** For platforms whose logos the library does not have. */
const PLAIN: [IconNode, string[]][] = [
  [Cloud, ["s3", "abfss", "adl", "wasbs"]],
  [
    Database,
    ["awsathena", "databend", "db2", "fabric-warehouse", "glue", "mssql", "oracle", "redshift"],
  ],
  [ChartColumn, ["powerbi", "tableau"]],
  [Radio, ["kinesis"]],
  [HardDrive, ["file"]],
  [Unplug, ["reference"]],
  [CircleDashed, ["placeholder"]],
];

/** A logo is one filled path. */
function logo(markup: string): IconNode {
  const [, d = ""] = / d="([^"]+)"/.exec(markup) ?? [];
  return [["path", { d, fill: "currentColor", stroke: "none" }]];
}

const ICONS = new Map([
  ...Object.entries(LOGOS).map(([platform, markup]) => [platform, logo(markup)] as const),
  ...PLAIN.flatMap(([icon, platforms]) => platforms.map((platform) => [platform, icon] as const)),
]);

export const platformIcon = (platform: string): IconNode => ICONS.get(platform) ?? Server;
