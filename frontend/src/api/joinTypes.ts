/** Merged sources, assigned connections and volumes. */
import type { DatasetSummary, Page, Ref } from "./types";

export interface Duplicate {
  source: Ref;
  into: Ref;
  reasons: string[];
  shared_count: number;
  examples: string[];
}

export interface SourceMerge {
  id: string;
  source: Ref;
  into: Ref;
  author: string | null;
  created_at: string;
}

export interface Assignment {
  id: string;
  /** Null when it is hidden. */
  target: (Ref & { kind: "source" | "catalog" | "schema"; source: string }) | null;
  ignore_case: boolean;
  author: string | null;
  created_at: string;
}

export interface Connection extends Ref {
  label: string;
  asset_count: number;
  matched_count: number;
  assignments: Assignment[];
  can_modify: boolean;
}

export interface Match extends Ref {
  status: "matched" | "unmatched" | "ambiguous";
  datasets: DatasetSummary[];
  unmatched_columns: string[];
}

export interface Matches extends Page<Match> {
  matched_count: number;
}

export interface Volume {
  dataset: DatasetSummary;
  location: string | null;
  path_count: number;
  can_modify: boolean;
}
