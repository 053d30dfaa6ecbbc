const OWN_SPELLINGS: Record<string, string> = {
  bigquery: "BigQuery",
  clickhouse: "ClickHouse",
  dax: "DAX",
  duckdb: "DuckDB",
  mysql: "MySQL",
  postgres: "PostgreSQL",
  prql: "PRQL",
  risingwave: "RisingWave",
  singlestore: "SingleStore",
  spark2: "Spark 2",
  sqlite: "SQLite",
  starrocks: "StarRocks",
  "tidb-lake": "TiDB Cloud Lake",
  tsql: "T-SQL",
};

export function dialectLabel(dialect: string): string {
  return OWN_SPELLINGS[dialect] ?? dialect.charAt(0).toUpperCase() + dialect.slice(1);
}
