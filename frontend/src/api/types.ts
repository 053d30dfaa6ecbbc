/** The shapes of the REST API under /api/v1. Times are ISO 8601 in UTC. */

/** Lists take `limit` (default 100, at most 1,000) and `offset`. */
export interface Page<T> {
  count: number;
  next: string | null;
  previous: string | null;
  results: T[];
}

/** The body of every 4xx and 5xx answer. */
export interface Problem {
  detail: string;
  /** Near names for an unknown name (404), or the matches of an ambiguous one (409). */
  candidates?: { id: string; name: string; namespace: string }[];
  /** Where a console query is at fault, counted from 1. */
  line?: number;
  column?: number;
}

export interface Ref {
  id: string;
  name: string;
}

export interface Gap {
  /** Such as `hidden`, `truncated`, `unresolved_star` or `parse_error`. */
  kind: string;
  message: string;
  line: number | null;
}

export type DatasetKind = "table" | "view" | "volume" | "stream" | "dashboard";
/** A `definition` is a dataset's own declaration, such as a view's: draw its edges with no pill. */
export type ProcessType = "job" | "task" | "notebook" | "query" | "pipeline" | "definition";
export type RunState = "running" | "succeeded" | "failed" | "aborted";
export type Origin = "event" | "sql" | "dbt" | "manual" | "pipeline";
export type Direction = "upstream" | "downstream";
export type ValueFlowType =
  "IDENTITY" | "TRANSFORMATION" | "AGGREGATION" | "CONDITIONAL" | "WINDOW";
export type InfluenceType = "FILTER" | "JOIN" | "GROUP_BY" | "SORT";
export type FlowType = ValueFlowType | InfluenceType;

export interface Preferences {
  upstream_depth: number;
  downstream_depth: number;
  theme: "system" | "light" | "dark";
}

/** GET me. PATCH me/preferences takes any part of `Preferences` and returns the whole. */
export interface Me {
  username: string;
  is_admin: boolean;
  has_password: boolean;
  preferences: Preferences;
}

/** GET overview */
export interface Overview {
  has_datasets: boolean;
  last_captured_at: string | null;
  pending: number;
  failed: number;
}

/** POST tokens, with `{name, scope, sources}` and, by an administrator, `user`. It is shown once. */
export interface NewToken {
  token: string;
}

/** GET sources, sources/ID. The name is the OpenLineage namespace. */
export type Source = Ref;

/** GET catalogs?source=ID, catalogs/ID. An administrator's PATCH takes `{external}`. */
export interface Catalog extends Ref {
  source: Ref;
  /** Its datasets are end points: graph, impact and trace stop there without `external=true`. */
  external: boolean;
  dataset_count: number;
}

/** GET schemas?catalog=ID, schemas/ID. For volumes, a schema is a folder. */
export interface Schema extends Ref {
  source: Ref;
  catalog: Ref;
  dataset_count: number;
}

/** GET datasets?schema=ID&catalog=ID&kind=KIND&q=TEXT lists live datasets by name. */
export interface DatasetSummary {
  id: string;
  kind: DatasetKind;
  /** The full name, or a path's URI. */
  name: string;
  /** The last part of the name. */
  label: string;
  source: Ref;
  catalog: Ref;
  schema: Ref;
  format: string | null;
  dropped: boolean;
  /** A placeholder for an object of another system, until its connection is assigned. */
  reference: boolean;
}

export interface Column {
  name: string;
  type: string | null;
  description: string | null;
  /** Nested fields, as dotted paths. */
  fields: { name: string; type: string | null }[];
}

export interface Tag {
  key: string;
  value: string;
  column: string | null;
}

/** GET datasets/ID. PATCH takes `{description}`; null returns to the reported one. */
export interface Dataset extends DatasetSummary {
  description: string | null;
  updated_at: string | null;
  /** When a run or a logged query last read it. */
  last_read_at: string | null;
  owners: string[];
  tags: Tag[];
  /** What else was reported, such as the storage layer: label to value. */
  properties: Record<string, string>;
  other_names: { namespace: string; name: string }[];
  reference_id: string;
  columns: (Column & { reference_id: string })[];
  written_by: ProcessSummary[];
  can_modify: boolean;
}

/** GET workspaces, workspaces/ID */
export interface Workspace extends Ref {
  process_count: number;
}

export interface RunSummary {
  id: string;
  state: RunState;
  started_at: string;
  ended_at: string | null;
  duration_seconds: number | null;
}

/** GET processes?workspace=ID&parent=ID&top_level=true&type=TYPE&q=TEXT */
export interface ProcessSummary {
  id: string;
  kind: "process";
  type: ProcessType;
  name: string;
  /** The name without its parent's prefix. */
  label: string;
  workspace: Ref;
  parent: Ref | null;
  latest_run: RunSummary | null;
}

/** GET processes/ID. PATCH takes `{description}`. */
export interface Process extends ProcessSummary {
  description: string | null;
  /** Such as SPARK or AIRFLOW. */
  integration: string | null;
  /** The producer's own word, such as TASK or MODEL. */
  job_type: string | null;
  processing_type: string | null;
  owners: string[];
  tags: Tag[];
  sql: string | null;
  task_count: number;
  parent_run: RunSummary | null;
  /** These two are the latest run's. */
  compute: string | null;
  path: string | null;
  error: string | null;
  can_modify: boolean;
}

/** GET runs?process=ID, runs?parent=RUN_ID (its tasks' runs and its actions), runs/ID; newest first. */
export interface Run extends RunSummary {
  /** The producer's own UUID. */
  run_id: string;
  process: Ref;
  /** Set when this is one action inside its process's run, such as a Spark command. */
  action: string | null;
  parent: { id: string; process: Ref } | null;
  compute: string | null;
  path: string | null;
  engine: string | null;
  error: string | null;
  stack_trace: string | null;
  sql: string | null;
  tags: Tag[];
}

/** GET runs/ID */
export interface RunDetail extends Run {
  inputs: DatasetSummary[];
  outputs: DatasetSummary[];
}

/** GET search?q=TEXT&kind=KIND gives a `Page` of these, best first; `count` stops at 1,000. */
export interface SearchHit {
  /** For a column, its dataset's. */
  id: string;
  kind: DatasetKind | "process" | "column" | "schema" | "catalog";
  name: string;
  label: string;
  column: string | null;
  /** Where it lives, to show beneath the label. */
  context: string;
}

/** GET events?state=pending|failed. POST events/ID/replay and events/replay give `{replayed}`. */
export interface InboxEvent {
  id: number;
  state: "pending" | "failed" | "done";
  received_at: string;
  /** The job or dataset that the event is about. */
  subject: string;
  sender: string | null;
  attempts: number;
  reason: string | null;
}

/** GET events/ID adds the redacted text. DELETE discards a failed event. */
export interface InboxEventDetail extends InboxEvent {
  body: string;
}

interface Placed {
  /** Null for the anchor, and for a process that is the anchor's task. */
  direction: Direction | null;
  distance: number;
}

export interface DatasetNode extends DatasetSummary, Placed {
  can_modify: boolean;
  /** Of its known schema. With none, lineage may still name columns. */
  column_count: number;
  /** All its adjacent datasets, whether in this answer or not. */
  upstream_count: number;
  downstream_count: number;
  /** Adjacent datasets that `fan_out` or `limit` left out, on the side that was walked. */
  folded_upstream: number;
  folded_downstream: number;
}

export interface ProcessNode extends ProcessSummary, Placed {}

/** A neighbour that the caller may not see. */
export interface RestrictedNode extends Placed {
  id: string;
  kind: "restricted";
}

export type GraphNode = DatasetNode | ProcessNode | RestrictedNode;

/**
 * `process` used `source` to write `target`. Edges are per output: one process may have several
 * targets with different sources, and may read what it wrote.
 */
export interface GraphEdge {
  id: string;
  /** Null when the process wrote the target from no known input. */
  source: string | null;
  /** Null when the process only reads. */
  target: string | null;
  /** Null when the caller may not see it, and for a manual link. */
  process: string | null;
  origin: Origin;
  /** The process has since succeeded without writing this target. */
  stale: boolean;
}

/**
 * GET graph?anchor=NAME_OR_ID&upstream=3&downstream=3&fan_out=N&limit=N&as_of=TIME
 *
 * The anchor is a dataset or a process. `fan_out` keeps at most N new neighbours of one dataset;
 * `limit` (default 1,000) caps the datasets. A node's next hop is this route with depth 1.
 */
export interface Graph {
  anchor: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  hidden: number;
  truncated: boolean;
  gaps: Gap[];
}

/** GET neighbours?anchor=ID&direction=D&q=TEXT gives a `Page` of adjacent datasets. */
export interface Neighbour {
  node: DatasetNode;
  /** The edges that join it to the anchor, and their processes. */
  edges: GraphEdge[];
  processes: ProcessNode[];
}

export interface Flow {
  source: { dataset: string; column: string };
  /** The column is null for a row influence. */
  target: { dataset: string; column: string | null };
  type: FlowType;
  expression: string | null;
  line: number | null;
  /** The step hashes or otherwise obscures the value. */
  masking: boolean;
  /** It was drawn by hand, or imported from a file of links. */
  manual: boolean;
  process: string | null;
}

/**
 * POST graph/columns, with `{datasets: IDS, among: IDS}`: the columns of `datasets`, and every flow
 * and row influence between one of them and one of `among`. Without `among`, all that touch them.
 * Flows spell each column as `columns` does.
 */
export interface GraphColumns {
  columns: Record<string, Column[]>;
  flows: Flow[];
}

/** GET trace?anchor=ID&column=NAME&influences=false&limit=N: a column's whole path, both ways. */
export interface Trace extends Graph {
  /** Includes the traced column, at distance 0. */
  columns: ({ dataset: string; column: string } & Placed)[];
  flows: Flow[];
}

/**
 * GET manual-links?dataset=ID gives a `Page`, newest first. POST takes `{source, target, note}`, where
 * an end is `{name, column}`. DELETE manual-links/ID removes one.
 */
export interface ManualLink {
  id: string;
  source: DatasetSummary;
  /** Both columns are null in a link between datasets. */
  source_column: string | null;
  target: DatasetSummary;
  target_column: string | null;
  note: string | null;
  author: string;
  created_at: string;
  can_remove: boolean;
}

/** GET edges/ID. GET processes/ID/edges?q=TEXT&type=FLOW_TYPE gives a `Page`, its tasks' included. */
export interface EdgeDetail {
  id: string;
  source: DatasetSummary | null;
  target: DatasetSummary | null;
  process: ProcessSummary | null;
  origin: Origin;
  stale: boolean;
  since: string;
  sql: string | null;
  /** What a `manual` edge comes from: links drawn by hand, or an imported file. */
  manual_links: ManualLink[];
  file: string | null;
  flows: Flow[];
  gaps: Gap[];
}

export interface ImpactRow {
  id: string;
  name: string;
  label: string;
  kind: DatasetKind | "process";
  /** A dataset's source, or a process's workspace. */
  namespace: string;
  column: string | null;
  direction: Direction;
  distance: number;
  dropped: boolean;
}

/**
 * GET impact?anchor=NAME_OR_ID&column=C&direction=upstream|downstream|both&depth=N&influences=false
 *
 * `q` and `kind` filter the rows; `limit` and `offset` page them (all by default; `limit=0` for the
 * totals alone). `format=csv` downloads every matching row.
 */
export interface Impact {
  results: ImpactRow[];
  /** Rows that match `q` and `kind`. */
  count: number;
  /** Before `q` and `kind`, and without processes. */
  totals: Record<Direction, number>;
  hidden: number;
  truncated: boolean;
  gaps: Gap[];
}

/** GET sql/dialects */
export interface Dialects {
  dialects: string[];
}

/**
 * POST sql, with `{sql, dialect, namespace, process, default_catalog, default_schema, dry_run}`; all
 * but `sql` are optional. A dry run stores nothing, so the IDs of what is new in it lead nowhere.
 */
export interface SqlResult {
  recorded: boolean;
  /** The process that the script is; null if it only defines views. */
  process: Ref | null;
  statements: number;
  reads: DatasetSummary[];
  writes: DatasetSummary[];
  /** Lines count from 1, in the SQL that was sent. */
  gaps: Gap[];
  /** The script's own edges, anchored on its last output; null if it names no dataset. */
  graph: Graph | null;
  columns: GraphColumns;
}

/** GET queries?dataset=ID&process=ID&q=TEXT gives a `Page` of recorded statements, newest first. */
export interface QueryRecord {
  id: string;
  text: string;
  /** Such as `select`, `insert` or `create`. */
  kind: string;
  user: string | null;
  at: string;
  process: Ref | null;
  reads: Ref[];
  writes: Ref[];
}

/** POST query, with `{sql, external}`. With `format: "csv"` the answer is a download instead. */
export interface QueryResult {
  columns: string[];
  rows: unknown[][];
  /** The row cap cut the result short. */
  truncated: boolean;
  gaps: Gap[];
}
