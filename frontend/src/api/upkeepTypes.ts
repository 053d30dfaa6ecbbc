/** Failures and what they left stale, and datasets that nothing reads. */
import type { DatasetSummary, Gap, Page, ProcessSummary, Ref, RunSummary } from "./types";

export interface Failure {
  process: ProcessSummary;
  run: RunSummary;
  error: string | null;
  /** It has since succeeded, but something that was built meanwhile is still stale. */
  recovered: boolean;
  stale_count: number;
}

export interface Stale {
  dataset: DatasetSummary;
  /** The ID of the failed run. */
  cause: string;
}

export interface Rerun {
  /** From 1. Those of one stage can run together. */
  stage: number;
  process: ProcessSummary;
  writes: Ref[];
}

/**
 * GET failures?anchor=DATASET&as_of=TIME: of a dataset and its upstream or, with no anchor, of all.
 * POST graph/failures {datasets: IDs, as_of}: of these and their upstream; `stale` lists only these.
 */
export interface Health {
  /** The first is the one to mend first. */
  failures: Failure[];
  stale: Stale[];
  stale_count: number;
  rerun: Rerun[];
  gaps: Gap[];
}

export interface Unused {
  dataset: DatasetSummary;
  reason: "unread" | "feeds_only_unused";
  last_read_at: string | null;
  /** The unused datasets that it feeds. */
  feeds: Ref[];
}

/** GET unused?days=N */
export interface UnusedList extends Page<Unused> {
  days: number;
  watching_since: string | null;
  watched_days: number;
  gaps: Gap[];
}
