/** What an exported file holds. `catalog/questions/export/shapes.py` writes it, and says more. */
import type {
  DatasetDetail,
  DatasetLabels,
  Direction,
  FlowType,
  Gap,
  Listing,
  ManualLink,
  Origin,
  OverviewGraph,
  Process,
  SourceLabel,
} from "../api/types";

export interface HeldDataset {
  id: string;
  detail: DatasetDetail | null;
  declared_columns: number;
  is_external: boolean;
  labels: DatasetLabels | null;
  cut: Direction[];
  unread: number[];
}

export interface HeldProcess {
  detail: Process;
  is_cut: boolean;
}

export type HeldFlow = [
  source: string,
  target: string | null,
  type: FlowType,
  expression: string | null,
  line: number | null,
  masking: boolean,
  sourceFields: string[],
  targetFields: string[],
  lit: [listing: number, first: number | null, last: number | null] | null,
];

export interface HeldLink {
  source: number | null;
  target: number | null;
  flows: HeldFlow[];
  manual_links: ManualLink[];
}

export interface HeldStatement {
  id: number;
  process: number | null;
  origin: Origin;
  stale: boolean;
  since: string;
  has_flows: boolean;
  fields: Record<string, string[]>;
  gaps: Gap[];
  links: HeldLink[];
  file: string | null;
  sql: string | null;
  listings: Listing[];
  code_gaps: Gap[];
}

export interface Snapshot {
  made_at: string;
  anchor: string | null;
  title: string;
  has_sql: boolean;
  datasets: HeldDataset[];
  processes: HeldProcess[];
  statements: HeldStatement[];
  unread: Gap[];
  manual_links: ManualLink[];
  sources: SourceLabel[];
  overview: OverviewGraph | null;
}
