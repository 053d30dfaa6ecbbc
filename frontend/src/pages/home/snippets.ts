/** Ways to send lineage to the server at `url`, ready to paste. */

function exampleEvent(now: Date): string {
  const fields = {
    eventTime: now.toISOString(),
    producer: "urn:headwater:first-event",
    schemaURL: "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/JobEvent",
    job: { namespace: "example", name: "daily_revenue" },
    inputs: [{ namespace: "example", name: "shop.sales.orders" }],
    outputs: [{ namespace: "example", name: "shop.sales.revenue" }],
  };
  const lines = Object.entries(fields).map(
    ([name, value]) => `  "${name}": ${JSON.stringify(value)}`,
  );
  return `{\n${lines.join(",\n")}\n}`;
}

export function snippets(url: string, token: string, now: Date) {
  return [
    {
      id: "curl",
      label: "curl",
      hint: "Sends one example event: a job that makes one table from another.",
      lines: [
        `curl ${url}/api/v1/lineage \\`,
        `  -H 'Authorization: Bearer ${token}' \\`,
        `  -H 'Content-Type: application/json' -d '${exampleEvent(now)}'`,
      ],
    },
    {
      id: "spark",
      label: "Spark",
      hint: "Add these to spark-defaults.conf, with the openlineage-spark package on the classpath.",
      lines: [
        "spark.extraListeners=io.openlineage.spark.agent.OpenLineageSparkListener",
        "spark.openlineage.transport.type=http",
        `spark.openlineage.transport.url=${url}`,
        "spark.openlineage.transport.auth.type=api_key",
        `spark.openlineage.transport.auth.apiKey=${token}`,
      ],
    },
    {
      id: "python",
      label: "Airflow, dbt, Python",
      hint: "Airflow's OpenLineage provider, dbt-ol and the Python client all read these.",
      lines: [`export OPENLINEAGE_URL=${url}`, `export OPENLINEAGE_API_KEY=${token}`],
    },
    {
      id: "file",
      label: "A file of events",
      hint: "Takes JSON, JSON Lines or gzip. On the server itself it needs no token.",
      lines: ["headwater import events events.jsonl"],
    },
  ] as const;
}
