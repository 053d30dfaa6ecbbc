/** Custom lineage from files, background tasks and Reference IDs. Paths are under /api/v1/. */

import type { Ref } from "./types";

/** A row that cannot be applied. */
export interface RowProblem {
  /** The file inside a zip or folder, or else the upload's own name. */
  file: string;
  /** As a spreadsheet numbers it. */
  row: number;
  /** The header of the cell at fault. */
  column: string;
  value: string;
  message: string;
  nearest: string | null;
}

export interface Counts {
  added: number;
  kept: number;
  removed: number;
}

export interface NamedLink {
  source: string;
  source_column: string | null;
  target: string;
  target_column: string | null;
}

/** What a file would change or, as a task's result, what it changed. */
export interface LinkPreview {
  /** A later file of this name replaces this one. */
  name: string;
  /** A file of this name has been imported before. */
  replaces: boolean;
  /** Applying it changes nothing at all. */
  unchanged: boolean;
  /** The custom source that it defines. */
  source: string | null;
  /** Counted without the rows that have problems. */
  links: Counts;
  /** The datasets and columns that it defines, reference assets included. */
  objects: Counts;
  /** The sources of its reference assets, such as `reference:Warehouse`. */
  reference_sources: string[];
  /** The first 100 of each. */
  added_links: NamedLink[];
  removed_links: NamedLink[];
  /** Plain names that nothing has yet, which become datasets of the source `default`. */
  new_dataset_count: number;
  /** The first 100. */
  new_datasets: string[];
  /** All of them, so there may be very many. */
  problems: RowProblem[];
  notes: string[];
}

/**
 * POST links/uploads?filename=F[&name=N][&create_missing=true], with the file's bytes as the body:
 * CSV, .xlsx or .zip. Answers 201, or 400, 403 or 413 for a file that is refused whole.
 * To change an option, upload again. `create_missing` also takes an unknown name that resembles a
 * known one as a new dataset.
 */
export interface LinkUpload extends LinkPreview {
  id: string;
}

/**
 * POST links/uploads/{id}/apply answers 202 with a BackgroundTask<LinkResult>,
 * or 400 if there are problems and `skip_bad_rows` is not set.
 */
export interface ApplyRequest {
  skip_bad_rows?: boolean;
}

export interface LinkResult extends LinkPreview {
  /** Null if there was nothing to record. */
  file: LinkFile | null;
}

/**
 * GET links/files is a Page of these. DELETE links/files/{id} (204) ends a file's links and
 * retires its objects. GET links/template is a links.csv to download, and
 * links/template?bundle=true a zip that defines a custom source.
 */
export interface LinkFile extends Ref {
  source: Ref | null;
  /** The process that its links belong to, if the caller may see it. An anchor for the explorer. */
  process: Ref | null;
  link_count: number;
  object_count: number;
  imported_at: string;
  imported_by: string | null;
  can_modify: boolean;
}

/** GET background-tasks/{id}. GET background-tasks is a Page of these, with no results. */
export interface BackgroundTask<Result = unknown> {
  id: string;
  kind: string;
  subject: string;
  state: "waiting" | "running" | "done" | "failed";
  /** What it is doing, in words to show. */
  stage: string;
  /** From 0 to 1. */
  progress: number;
  result: Result | null;
  error: string | null;
  created_at: string;
  ended_at: string | null;
}

/**
 * These have it: GET sources, catalogs and schemas, listed or by ID; GET datasets/{id}, and each
 * of its `columns`.
 */
export interface HasReferenceId {
  reference_id: string;
}
