/** Tags on columns, and where they reach. A request's `dataset` is a name or an ID. */
import type { DatasetSummary, Gap, Ref, ValueFlowType } from "./types";

/** GET tags gives a `Page` of these. The counts leave out what only inherits the tag. */
export interface TagSummary {
  tag: string;
  column_count: number;
  table_count: number;
}

export type StepMark = "hashed" | "masked" | "aggregated";

/** A column on a path, and how it is made from the one before. The first has no `type`. */
export interface TagStep {
  id: string;
  name: string;
  label: string;
  column: string | null;
  type: ValueFlowType | null;
  mark: StepMark | null;
  expression: string | null;
  process: Ref | null;
  ended_at: string | null;
}

/** A column, or with none a whole table, that carries a tag. At distance 0 the tag is its own. */
export interface Tagged extends Omit<DatasetSummary, "source" | "catalog" | "schema" | "format"> {
  tag: string;
  namespace: string;
  column: string | null;
  distance: number;
  path: TagStep[];
  /** Who tagged it by hand. */
  author: string | null;
  /** When the first flow on its path ended; null while the tag still flows here. */
  ended_at: string | null;
  can_modify: boolean;
}

export interface TagStop {
  tag: string;
  id: string;
  name: string;
  label: string;
  column: string;
  /** The column whose flow is stopped; null if the caller may not see it. */
  source: { id: string; name: string; label: string; column: string } | null;
  reason: string | null;
  author: string;
  created_at: string;
  /** False once the step is gone, or no longer hashes or aggregates. */
  holds: boolean;
  can_modify: boolean;
}

/**
 * GET tags/columns?dataset=ID. POST tags takes `{tag, dataset, column}`, and POST tags/stops a `reason`
 * too; both give this. DELETE on either takes the three as parameters.
 */
export interface DatasetTags {
  results: Tagged[];
  stops: TagStop[];
  gaps: Gap[];
  can_modify: boolean;
}

/** GET tags/report?tag=TAG. `format=csv` downloads it. */
export interface TagReport {
  tag: string;
  results: Tagged[];
  count: number;
  /** Columns that only flows which have ended lead to. */
  ended: Tagged[];
  stops: TagStop[];
  hidden: number;
  gaps: Gap[];
}
