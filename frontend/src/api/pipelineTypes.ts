/**
 * Pipelines. Paths are under /api/v1/.
 *
 *   GET    pipelines?q=TEXT            a `Page` of `PipelineSummary`, by name
 *   GET    pipelines/schema            the JSON Schema of a definition
 *   POST   pipelines/validate          `PipelineDraft` -> `PipelineCheck`; 200 also for a bad one
 *   POST   pipelines                   `PipelineText` -> 201 `Pipeline`
 *   GET    pipelines/{id}              `Pipeline`
 *   PUT    pipelines/{id}              `PipelineText` -> `Pipeline`; a new `name` in it renames it
 *   DELETE pipelines/{id}              204; its lineage ends
 *   POST   pipelines/{id}/calculate    202, a background task, whose result is a `Calculation`
 *   POST   pipelines/{id}/refresh      `Refreshed`: reads the readers' columns again
 *   POST   pipelines/{id}/copy         `CopyRequest` -> 201 `Pipeline` (Save As)
 *   GET    pipelines/{id}/download     the definition as a JSON file
 *
 * A refused save is a 400 whose `detail` names the task and line of each error.
 */
import type { Gap, Ref } from "./types";

export interface PipelineText {
  /** YAML or JSON. The pipeline's name is the `name` in it. */
  definition: string;
}

export interface PipelineDraft extends PipelineText {
  /** The ID of the pipeline being edited, whose names keep the meaning that they had. */
  pipeline?: string;
}

export interface CopyRequest {
  name: string;
  /** Copied in place of the saved text, for an editor with unsaved changes. */
  definition?: string;
}

export interface PipelineError {
  /** Without the task and the line. */
  message: string;
  task: string | null;
  line: number | null;
}

export interface PipelineTask {
  id: string;
  /** As written, so in a bad definition it may be no known type. */
  type: string;
  line: number | null;
  /** IDs of tasks. In a bad definition they may be unknown, or form a cycle. */
  inputs: string[];
  /** What a reader reads or a writer writes. */
  dataset: string | null;
  /** The columns that it gives, as far as they are known. */
  columns: string[];
  /** It may give other columns too. */
  more_columns: boolean;
  /** Why column lineage stops here, if it does. */
  stops: string | null;
}

export interface PipelineCheck {
  valid: boolean;
  name: string | null;
  errors: PipelineError[];
  /** As many as could be read, also when there are errors. */
  tasks: PipelineTask[];
  gaps: Gap[];
}

export type PipelineState = "not_calculated" | "calculating" | "up_to_date" | "out_of_date";

export interface PipelineSummary extends Ref {
  description: string | null;
  state: PipelineState;
  /** A sentence on why it is out of date. */
  reason: string | null;
  task_count: number;
  owner: string | null;
  saved_at: string;
  calculated_at: string | null;
  /** Its process in the explorer, once calculated. */
  process: Ref | null;
  /** You may save, calculate, refresh and delete it. */
  may_modify: boolean;
}

export interface PipelineDataset {
  task: string;
  name: string;
  /** Null until it is in the catalog. */
  id: string | null;
  /** A reader's as of the last save, refresh or calculation; a writer's as last calculated. */
  columns: string[];
}

export interface Pipeline extends PipelineSummary {
  definition: string;
  reads: PipelineDataset[];
  writes: PipelineDataset[];
  /** Of the last calculation. */
  gaps: Gap[];
  /** Why the last calculation failed, if it did. */
  error: string | null;
}

export interface Calculation {
  pipeline: Ref;
  outputs: number;
  column_flows: number;
  gaps: Gap[];
}

export interface Refreshed {
  pipeline: Pipeline;
  /** Only the readers whose columns changed. */
  changes: { task: string; name: string; added: string[]; removed: string[] }[];
  /** What the definition now gets wrong, such as a column that is gone. */
  errors: PipelineError[];
}
