/** What changed, and when. */
import type {
  DatasetSummary,
  Direction,
  Flow,
  Gap,
  InfluenceType,
  Origin,
  Page,
  ProcessSummary,
  RunSummary,
} from "./types";

export type ChangeKind =
  | "dataset_made"
  | "dataset_dropped"
  | "dataset_renamed"
  | "edge_added"
  | "edge_removed"
  | "column_added"
  | "column_removed"
  | "type_changed"
  | "expression_changed"
  | "rows_changed";

/** One change to a revision's dataset. */
export interface Change {
  kind: ChangeKind;
  /** The change in a sentence, without the dataset's name. */
  summary: string;
  /** For `column_added`, `column_removed`, `type_changed` and `expression_changed`. */
  column: string | null;
  /** An edge's input, or a renamed dataset's new name. Null if it is hidden. */
  other: DatasetSummary | null;
  /** For `rows_changed`. */
  influence: InfluenceType | null;
  /** A type, or the SQL of expressions, one a line. Null when there is none, or it is hidden. */
  before: string | null;
  after: string | null;
  /** The column flows and row influences that ended and began. A changed one is in both. */
  removed_flows: Flow[];
  added_flows: Flow[];
}

/** What one run, file or import changed about one dataset. An edge belongs to its output. */
export interface Revision {
  dataset: DatasetSummary;
  /** Null for the anchor. */
  direction: Direction | null;
  distance: number;
  /** When it was complete. A comparison from `before` to `at` shows it. */
  at: string;
  before: string;
  /** For a file or an import, the process is named after it, and there is no run. */
  process: ProcessSummary | null;
  run: RunSummary | null;
  origin: Origin | null;
  /** The process's whole SQL, where it is known and differs. */
  sql_before: string | null;
  sql_after: string | null;
  changes: Change[];
}

/**
 * GET diff?anchor=NAME_OR_ID&from=TIME&to=TIME&direction=upstream|downstream|both&depth=N
 *
 * The net difference, newest first, among all that was related to the anchor (a dataset or a
 * process) at either moment. Without `to`, it ends now. `upstream=N` and `downstream=N` give each
 * side a depth of its own. What was removed is in `graph?as_of=FROM`.
 */
export interface Diff {
  anchor: string;
  from: string;
  to: string | null;
  results: Revision[];
  hidden: number;
  gaps: Gap[];
}

/** GET datasets/ID/history?depth=N: changes to it and to all that was ever upstream, newest first. */
export interface History extends Page<Revision> {
  hidden: number;
  gaps: Gap[];
}
