/**
 * What a proposed change would break. Neither route records anything.
 *
 *   POST preflight                          PreflightRequest -> Preflight
 *   GET  preflight/drop?anchor=ID&column=C  -> Preflight; with no column, the table is dropped
 */
import type { Gap } from "./types";

export interface PreflightRequest {
  /** The SQL of each file, by its name. Pasted SQL has the empty name. */
  files: Record<string, string>;
  dialect?: string | null;
  namespace?: string | null;
  default_catalog?: string | null;
  default_schema?: string | null;
}

export type ChangeKind = "dropped" | "renamed" | "retyped" | "recomputed";

/** A dataset or, with a column, one of its columns. */
export interface Stop {
  /** Null for what only the proposal has. */
  id: string | null;
  name: string;
  column: string | null;
}

export interface ProposedChange extends Stop {
  kind: ChangeKind;
  description: string;
  file: string | null;
}

export interface Finding {
  /** The consuming dataset. For a process that only reads, null, and `name` is the process's. */
  id: string | null;
  name: string;
  kind: string;
  /** The consumer's column or, if none is fed, the column that it uses. */
  column: string | null;
  reason: string;
  /** From what changes to the consumer. */
  path: Stop[];
  process: { id: string | null; name: string } | null;
  line: number | null;
  expression: string | null;
  owner: string | null;
}

export interface Preflight {
  changes: ProposedChange[];
  breaking: Finding[];
  affected: Finding[];
  gaps: Gap[];
}
