// Generated from the OpenAPI document. Do not edit it: change the Python annotations,
// then run `make frontend`.

/**
 * @minItems 2
 */
export type ProcessName = unknown[];
/**
 * An identifier in its normal form. A path's name starts with a slash.
 *
 * @minItems 2
 */
export type DatasetName = unknown[];
/**
 * How a source column affects a target column or, for the last four, the target's rows.
 */
export type FlowType =
  | "AGGREGATION"
  | "CONDITIONAL"
  | "FILTER"
  | "GROUP_BY"
  | "IDENTITY"
  | "JOIN"
  | "SORT"
  | "TRANSFORMATION"
  | "WINDOW";
export type ProcessType = "definition" | "job" | "notebook" | "pipeline" | "query" | "task";
export type Direction = "downstream" | "upstream";
export type DatasetKind = "dashboard" | "stream" | "table" | "view" | "volume";
export type DifferenceKind =
  | "column_added"
  | "column_removed"
  | "dataset_dropped"
  | "dataset_made"
  | "dataset_renamed"
  | "edge_added"
  | "edge_removed"
  | "expression_changed"
  | "rows_changed"
  | "type_changed";
export type Origin = "dbt" | "event" | "manual" | "pipeline" | "sql";
export type GraphNode = DatasetNode | ProcessNode | RestrictedNode;
export type Difference = "dropped" | "recomputed" | "renamed" | "retyped";
export type RelationKind =
  "foreign table" | "materialized view" | "partitioned table" | "table" | "view";
export type NoteKind = "dropped" | "gap" | "kept" | "refused";
/**
 * @minItems 2
 */
export type GapFact = unknown[];
export type ObjectKind = "dashboard" | "stream" | "table" | "view" | "volume";
/**
 * @minItems 1
 */
export type ColumnFact = unknown[];
/**
 * @minItems 1
 * @maxItems 2
 */
export type Part = unknown[];

export interface Api {
  routes: Routes;
  problem: Problem;
}
/**
 * By method and path under /api/v1/. `{}` stands for an ID or a name.
 */
export interface Routes {
  "DELETE aliases/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE assignments/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE computes/{}": {
    query: {
      version?: string;
    };
    body: undefined;
    answer: undefined;
  };
  "DELETE events/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE grants/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE groups/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE groups/{}/members/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE imports/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE links/files/{}": {
    query: {
      version?: string;
    };
    body: undefined;
    answer: undefined;
  };
  "DELETE manual-links/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE pipelines/{}": {
    query: {
      version?: string;
    };
    body: undefined;
    answer: undefined;
  };
  "DELETE removals/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE source-merges/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE tags": {
    query: {
      dataset: string;
      namespace?: string;
      tag: string;
      column: string;
    };
    body: undefined;
    answer: undefined;
  };
  "DELETE tags/stops": {
    query: {
      dataset: string;
      namespace?: string;
      tag: string;
      column: string;
    };
    body: undefined;
    answer: undefined;
  };
  "DELETE tokens/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: undefined;
  };
  "DELETE volumes/{}": {
    query: {
      version?: string;
    };
    body: undefined;
    answer: undefined;
  };
  "GET aliases": {
    query: {
      dataset?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageAlias;
  };
  "GET audit": {
    query: {
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageAuditEntry;
  };
  "GET background-tasks": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageBackgroundTaskSummary;
  };
  "GET background-tasks/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: BackgroundTaskLinkResult | BackgroundTaskPipelineResult | BackgroundTaskRepoOutcome;
  };
  "GET catalogs": {
    query: {
      source?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageCatalogDetail;
  };
  "GET catalogs/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: CatalogDetail;
  };
  "GET code": {
    query: {
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
      column: string;
    };
    body: undefined;
    answer: Code;
  };
  "GET column-tree": {
    query: {
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
      column: string;
      direction?: "downstream" | "upstream";
      limit?: number;
    };
    body: undefined;
    answer: ColumnTree;
  };
  "GET computes": {
    query: {
      workspace?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageComputeDetail;
  };
  "GET computes/lookup": {
    query: {
      name: string;
      workspace?: string;
    };
    body: undefined;
    answer: ComputeSummary;
  };
  "GET computes/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: ComputeDetail;
  };
  "GET computes/{}/settings": {
    query: {
      scala?: "2.12" | "2.13";
    };
    body: undefined;
    answer: ClusterSettings;
  };
  "GET connections": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageConnection;
  };
  "GET connections/{}/matches": {
    query: {
      target?: string;
      namespace?: string;
      ignore_case?: boolean;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: Matches;
  };
  "GET datasets": {
    query: {
      catalog?: string;
      q?: string;
      schema?: string;
      kind?: "dashboard" | "stream" | "table" | "view" | "volume";
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageDatasetSummary;
  };
  "GET datasets/{}": {
    query: {
      as_of?: string;
    };
    body: undefined;
    answer: DatasetDetail;
  };
  "GET datasets/{}/history": {
    query: {
      limit?: number;
      offset?: number;
      depth?: number;
      count_ahead?: number;
    };
    body: undefined;
    answer: History;
  };
  "GET diff": {
    query: {
      anchor: string;
      from: string;
      to?: string;
      direction?: "both" | "downstream" | "upstream";
      depth?: number;
      upstream?: number;
      downstream?: number;
      namespace?: string;
      external?: boolean;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: Diff;
  };
  "GET duplicate-sources": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageDuplicate;
  };
  "GET edges/{}": {
    query: {
      as_of?: string;
    };
    body: undefined;
    answer: EdgeDetail;
  };
  "GET edges/{}/code": {
    query: {
      as_of?: string;
    };
    body: undefined;
    answer: Code;
  };
  "GET events": {
    query: {
      state?: "done" | "failed" | "pending";
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageInboxEvent;
  };
  "GET events/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: InboxEventDetail;
  };
  "GET export/html": {
    query: {
      anchor?: string;
      namespace?: string;
      depth?: number;
      sql?: boolean;
    };
    body: undefined;
    answer: Blob;
  };
  "GET export/mermaid": {
    query: {
      column?: string;
      direction?: "both" | "downstream" | "upstream";
      depth?: number;
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
    };
    body: undefined;
    answer: Chart;
  };
  "GET failures": {
    query: {
      anchor?: string;
      namespace?: string;
      as_of?: string;
    };
    body: undefined;
    answer: Recovery;
  };
  "GET grants": {
    query: {
      object?: string;
      principal?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageGrant;
  };
  "GET graph": {
    query: {
      upstream?: number;
      downstream?: number;
      fan_out?: number;
      limit?: number;
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
    };
    body: undefined;
    answer: Graph;
  };
  "GET graph/overview": {
    query: {
      of?: string;
      open?: string;
    };
    body: undefined;
    answer: OverviewGraph;
  };
  "GET groups": {
    query: {
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageGroup;
  };
  "GET groups/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: Group;
  };
  "GET health": {
    query: Record<string, never>;
    body: undefined;
    answer: Health;
  };
  "GET impact": {
    query: {
      column?: string;
      direction?: "both" | "downstream" | "upstream";
      depth?: number;
      influences?: boolean;
      to?: string;
      to_column?: string;
      q?: string;
      kind?: "dashboard" | "process" | "stream" | "table" | "view" | "volume";
      limit?: number;
      offset?: number;
      format?: "csv" | "json";
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
    };
    body: undefined;
    answer: Impact;
  };
  "GET impact/tree": {
    query: {
      column?: string;
      direction?: "both" | "downstream" | "upstream";
      depth?: number;
      influences?: boolean;
      to?: string;
      to_column?: string;
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
    };
    body: undefined;
    answer: ImpactTrees;
  };
  "GET imports": {
    query: {
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageImportBrief;
  };
  "GET imports/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: ImportDetail;
  };
  "GET imports/{}/gap": {
    query: {
      number?: number;
    };
    body: undefined;
    answer: GapInFile;
  };
  "GET imports/{}/gaps": {
    query: {
      kind?: string;
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageLinkedGap;
  };
  "GET links/files": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageLinkFile;
  };
  "GET links/template": {
    query: {
      bundle?: boolean;
    };
    body: undefined;
    answer: Blob;
  };
  "GET manual-links": {
    query: {
      dataset?: string;
      as_of?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageManualLink;
  };
  "GET manual-links/export": {
    query: {
      as_of?: string;
    };
    body: undefined;
    answer: Blob;
  };
  "GET me": {
    query: Record<string, never>;
    body: undefined;
    answer: Me;
  };
  "GET neighbours": {
    query: {
      limit?: number;
      offset?: number;
      anchor: string;
      direction: "downstream" | "upstream";
      q?: string;
      as_of?: string;
    };
    body: undefined;
    answer: PageNeighbour;
  };
  "GET overview": {
    query: Record<string, never>;
    body: undefined;
    answer: Overview;
  };
  "GET paths": {
    query: {
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
      to: string;
      column?: string;
      to_column?: string;
      influences?: boolean;
    };
    body: undefined;
    answer: Trace;
  };
  "GET pipelines": {
    query: {
      q?: string;
      process?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PagePipelineSummary;
  };
  "GET pipelines/schema": {
    query: Record<string, never>;
    body: undefined;
    answer: {};
  };
  "GET pipelines/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: PipelineDetail;
  };
  "GET pipelines/{}/download": {
    query: Record<string, never>;
    body: undefined;
    answer: {};
  };
  "GET preflight/drop": {
    query: {
      anchor: string;
      column?: string;
      namespace?: string;
      steps?: number;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: Preflight;
  };
  "GET principals": {
    query: {
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PagePrincipal;
  };
  "GET processes": {
    query: {
      workspace?: string;
      parent?: string;
      top_level?: boolean;
      type?: "definition" | "job" | "notebook" | "pipeline" | "query" | "task";
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageProcessSummary;
  };
  "GET processes/{}": {
    query: {
      as_of?: string;
    };
    body: undefined;
    answer: Process;
  };
  "GET processes/{}/edges": {
    query: {
      q?: string;
      type?:
        | "AGGREGATION"
        | "CONDITIONAL"
        | "FILTER"
        | "GROUP_BY"
        | "IDENTITY"
        | "JOIN"
        | "SORT"
        | "TRANSFORMATION"
        | "WINDOW";
      as_of?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageEdgeDetail;
  };
  "GET queries": {
    query: {
      dataset?: string;
      process?: string;
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageQueryRecord;
  };
  "GET removals": {
    query: {
      subject?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageRemoval;
  };
  "GET runs": {
    query: {
      process?: string;
      compute?: string;
      parent?: string;
      top_level?: boolean;
      as_of?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageRun;
  };
  "GET runs/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: RunDetail;
  };
  "GET schemas": {
    query: {
      catalog?: string;
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageSchemaDetail;
  };
  "GET schemas/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: SchemaDetail;
  };
  "GET search": {
    query: {
      q?: string;
      kind?:
        | "catalog"
        | "column"
        | "dashboard"
        | "process"
        | "schema"
        | "stream"
        | "table"
        | "view"
        | "volume";
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageSearchHit;
  };
  "GET short-links/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: SharedView;
  };
  "GET source-labels": {
    query: Record<string, never>;
    body: undefined;
    answer: SourceLabel[];
  };
  "GET source-merges": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageSourceMerge;
  };
  "GET sources": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageSourceDetail;
  };
  "GET sources/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: SourceDetail;
  };
  "GET sql/dialects": {
    query: Record<string, never>;
    body: undefined;
    answer: Dialects;
  };
  "GET tags": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageTagSummary;
  };
  "GET tags/columns": {
    query: {
      dataset: string;
      namespace?: string;
    };
    body: undefined;
    answer: DatasetTags;
  };
  "GET tags/report": {
    query: {
      tag: string;
      format?: "csv" | "json";
      steps?: number;
      limit?: number;
      offset?: number;
      q?: string;
      dataset?: string;
      namespace?: string;
      column?: string;
    };
    body: undefined;
    answer: TagReport;
  };
  "GET tokens": {
    query: {
      user?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageToken;
  };
  "GET trace": {
    query: {
      as_of?: string;
      anchor: string;
      namespace?: string;
      external?: boolean;
      column: string;
      influences?: boolean;
      limit?: number;
    };
    body: undefined;
    answer: Trace;
  };
  "GET unused": {
    query: {
      days?: number;
      format?: "csv" | "json";
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: UnusedList;
  };
  "GET unused/columns": {
    query: {
      anchor: string;
      namespace?: string;
      as_of?: string;
    };
    body: undefined;
    answer: ColumnUses;
  };
  "GET users": {
    query: {
      q?: string;
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageUser;
  };
  "GET users/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: User;
  };
  "GET volumes": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageVolume;
  };
  "GET workspaces": {
    query: {
      limit?: number;
      offset?: number;
    };
    body: undefined;
    answer: PageWorkspace;
  };
  "GET workspaces/{}": {
    query: Record<string, never>;
    body: undefined;
    answer: Workspace;
  };
  "PATCH catalogs/{}": {
    query: Record<string, never>;
    body: CatalogChange;
    answer: CatalogDetail;
  };
  "PATCH computes/{}": {
    query: Record<string, never>;
    body: Reconfiguration;
    answer: ComputeDetail;
  };
  "PATCH datasets/{}": {
    query: Record<string, never>;
    body: Description;
    answer: DatasetDetail;
  };
  "PATCH me/preferences": {
    query: Record<string, never>;
    body: PreferencesChange;
    answer: Preferences;
  };
  "PATCH processes/{}": {
    query: Record<string, never>;
    body: Description;
    answer: Process;
  };
  "PATCH users/{}": {
    query: Record<string, never>;
    body: UserChange;
    answer: User;
  };
  "POST aliases": {
    query: Record<string, never>;
    body: AliasRequest;
    answer: Alias;
  };
  "POST computes": {
    query: Record<string, never>;
    body: NewCompute;
    answer: AddedCompute;
  };
  "POST computes/{}/lineage": {
    query: Record<string, never>;
    body: {};
    answer: Accepted;
  };
  "POST computes/{}/token": {
    query: Record<string, never>;
    body: ComputeTokenRequest;
    answer: ComputeToken;
  };
  "POST connections/{}/assignments": {
    query: Record<string, never>;
    body: AssignmentRequest;
    answer: Connection;
  };
  "POST database-scans": {
    query: Record<string, never>;
    body: Scan;
    answer: ScanOutcome;
  };
  "POST dbt": {
    query: Record<string, never>;
    body: DbtRequest;
    answer: DbtOutcome;
  };
  "POST dbt/retire": {
    query: Record<string, never>;
    body: DbtProjectsRequest;
    answer: DbtProjectsOutcome;
  };
  "POST events/replay": {
    query: Record<string, never>;
    body: undefined;
    answer: Replayed;
  };
  "POST events/{}/replay": {
    query: Record<string, never>;
    body: undefined;
    answer: Replayed;
  };
  "POST export/mermaid": {
    query: Record<string, never>;
    body: ChartRequest;
    answer: Blob;
  };
  "POST grants": {
    query: Record<string, never>;
    body: GrantRequest;
    answer: Grant;
  };
  "POST graph/columns": {
    query: Record<string, never>;
    body: ColumnsRequest;
    answer: GraphColumns;
  };
  "POST graph/failures": {
    query: Record<string, never>;
    body: FailureRequest;
    answer: Recovery;
  };
  "POST graph/labels": {
    query: Record<string, never>;
    body: LabelsRequest;
    answer: GraphLabels;
  };
  "POST groups": {
    query: Record<string, never>;
    body: GroupRequest;
    answer: Group;
  };
  "POST groups/{}/members": {
    query: Record<string, never>;
    body: MemberRequest;
    answer: Group;
  };
  "POST imports": {
    query: Record<string, never>;
    body: ImportReport;
    answer: SummarisedImport;
  };
  "POST lineage": {
    query: Record<string, never>;
    body: {};
    answer: Accepted;
  };
  "POST lineage/batch": {
    query: {
      wait?: boolean;
      list_recorded?: boolean;
    };
    body: {}[];
    answer: BatchResult;
  };
  "POST links/import": {
    query: {
      filename?: string;
      name?: string;
      create_missing?: boolean;
      encoding?: string;
      skip_bad_rows?: boolean;
    };
    body: Blob;
    answer: BackgroundTaskLinkResult;
  };
  "POST links/preview": {
    query: {
      filename?: string;
      name?: string;
      create_missing?: boolean;
      encoding?: string;
    };
    body: Blob;
    answer: LinkPreview;
  };
  "POST links/uploads": {
    query: {
      filename?: string;
      name?: string;
      create_missing?: boolean;
      encoding?: string;
    };
    body: Blob;
    answer: LinkUpload;
  };
  "POST links/uploads/{}/apply": {
    query: Record<string, never>;
    body: ApplyRequest;
    answer: BackgroundTaskLinkResult;
  };
  "POST manual-links": {
    query: Record<string, never>;
    body: ManualLinkRequest;
    answer: ManualLink;
  };
  "POST pipelines": {
    query: Record<string, never>;
    body: PipelineText;
    answer: PipelineDetail;
  };
  "POST pipelines/import": {
    query: Record<string, never>;
    body: PipelineEdit;
    answer: BackgroundTaskPipelineResult;
  };
  "POST pipelines/validate": {
    query: Record<string, never>;
    body: PipelineDraft;
    answer: PipelineCheck;
  };
  "POST pipelines/{}/calculate": {
    query: Record<string, never>;
    body: undefined;
    answer: BackgroundTaskPipelineResult;
  };
  "POST pipelines/{}/copy": {
    query: Record<string, never>;
    body: PipelineCopy;
    answer: PipelineDetail;
  };
  "POST pipelines/{}/refresh": {
    query: Record<string, never>;
    body: undefined;
    answer: PipelineRefresh;
  };
  "POST preflight": {
    query: Record<string, never>;
    body: PreflightRequest;
    answer: PreflightWithReach;
  };
  "POST queries": {
    query: Record<string, never>;
    body: LogRequest;
    answer: LogOutcomes;
  };
  "POST query": {
    query: Record<string, never>;
    body: ConsoleRequest;
    answer: QueryResult;
  };
  "POST removals": {
    query: Record<string, never>;
    body: RemovalRequest;
    answer: RemovalEffects;
  };
  "POST repositories/columns": {
    query: Record<string, never>;
    body: TableRequest;
    answer: KnownColumns;
  };
  "POST repositories/import": {
    query: Record<string, never>;
    body: RepoRequest;
    answer: BackgroundTaskRepoOutcome;
  };
  "POST short-links": {
    query: Record<string, never>;
    body: ViewRequest;
    answer: SharedView;
  };
  "POST source-merges": {
    query: Record<string, never>;
    body: MergeRequest;
    answer: SourceMerge;
  };
  "POST sql": {
    query: Record<string, never>;
    body: SqlRequest;
    answer: SqlAnswer;
  };
  "POST sql/files": {
    query: Record<string, never>;
    body: FilesRequest;
    answer: FileOutcomes;
  };
  "POST tags": {
    query: Record<string, never>;
    body: TagRequest;
    answer: DatasetTags;
  };
  "POST tags/stops": {
    query: Record<string, never>;
    body: TagStopRequest;
    answer: DatasetTags;
  };
  "POST text": {
    query: {
      encoding?: string;
    };
    body: Blob;
    answer: FileText;
  };
  "POST tokens": {
    query: Record<string, never>;
    body: TokenRequest;
    answer: NewToken;
  };
  "POST users": {
    query: Record<string, never>;
    body: UserRequest;
    answer: NewUser;
  };
  "POST users/{}/link": {
    query: Record<string, never>;
    body: undefined;
    answer: SignInLink;
  };
  "POST volumes": {
    query: Record<string, never>;
    body: VolumeRequest;
    answer: RegisteredVolume;
  };
  "PUT pipelines/{}": {
    query: Record<string, never>;
    body: PipelineEdit;
    answer: PipelineDetail;
  };
}
export interface PageAlias {
  count: number;
  next: string | null;
  previous: string | null;
  results: Alias[];
}
export interface Alias {
  first: Identifier;
  id: string;
  second: Identifier;
}
export interface Identifier {
  name: string;
  namespace: string;
}
export interface PageAuditEntry {
  count: number;
  next: string | null;
  previous: string | null;
  results: AuditEntry[];
}
export interface AuditEntry {
  action: string;
  actor: string | null;
  at: string;
  detail: string;
  id: number;
}
export interface PageBackgroundTaskSummary {
  count: number;
  next: string | null;
  previous: string | null;
  results: BackgroundTaskSummary[];
}
/**
 * A task in a list, which leaves its result out.
 */
export interface BackgroundTaskSummary {
  created_at: string;
  ended_at: string | null;
  error: string | null;
  id: string;
  kind: string;
  progress: number;
  result: null;
  stage: string;
  state: "done" | "failed" | "running" | "waiting";
  subject: string;
}
/**
 * `progress` runs from 0 to 1. `result` is null until the task is done.
 */
export interface BackgroundTaskLinkResult {
  created_at: string;
  ended_at: string | null;
  error: string | null;
  id: string;
  kind: string;
  progress: number;
  result: LinkResult | null;
  stage: string;
  state: "done" | "failed" | "running" | "waiting";
  subject: string;
}
export interface LinkResult {
  added_links: NamedLink[];
  encodings: FileEncoding[];
  file: LinkFile | null;
  links: Counts;
  name: string;
  new_dataset_count: number;
  new_datasets: string[];
  notes: string[];
  objects: Counts;
  problems: RowProblem[];
  recorded?: Recorded;
  reference_sources: string[];
  removed_links: NamedLink[];
  replaces: boolean;
  source: string | null;
  unchanged: boolean;
}
export interface NamedLink {
  source: string;
  source_column: string | null;
  target: string;
  target_column: string | null;
}
export interface FileEncoding {
  detected: boolean;
  file: string;
  line: number | null;
  name: string;
}
export interface LinkFile {
  can_modify: boolean;
  id: string;
  imported_at: string;
  imported_by: string | null;
  is_unfinished: boolean;
  link_count: number;
  name: string;
  object_count: number;
  process: Ref | null;
  source: Ref | null;
  version: string;
}
export interface Ref {
  id: string;
  name: string;
}
export interface Counts {
  added: number;
  kept: number;
  removed: number;
}
export interface RowProblem {
  column: string;
  file: string;
  message: string;
  nearest: string | null;
  row: number;
  value: string;
}
/**
 * What an import holds. Its figures are counted from these.
 */
export interface Recorded {
  processes?: ProcessName[];
  datasets?: DatasetName[];
}
/**
 * `progress` runs from 0 to 1. `result` is null until the task is done.
 */
export interface BackgroundTaskPipelineResult {
  created_at: string;
  ended_at: string | null;
  error: string | null;
  id: string;
  kind: string;
  progress: number;
  result: PipelineResult | null;
  stage: string;
  state: "done" | "failed" | "running" | "waiting";
  subject: string;
}
export interface PipelineResult {
  column_flows: number;
  gaps: Gap[];
  outputs: number;
  pipeline: Ref;
  recorded?: Recorded;
}
/**
 * Something that an answer is known to lack.
 */
export interface Gap {
  kind: string;
  line: number | null;
  message: string;
}
/**
 * `progress` runs from 0 to 1. `result` is null until the task is done.
 */
export interface BackgroundTaskRepoOutcome {
  created_at: string;
  ended_at: string | null;
  error: string | null;
  id: string;
  kind: string;
  progress: number;
  result: RepoOutcome | null;
  stage: string;
  state: "done" | "failed" | "running" | "waiting";
  subject: string;
}
export interface RepoOutcome {
  connections: Landed[];
  retired: string[];
  scripts: ScriptOutcome[];
  workspace: string;
}
/**
 * The tables behind one connection of a BI file that are in one source.
 */
export interface Landed {
  connection: string;
  source: string;
  tables: number;
  unassigned: number;
}
export interface ScriptOutcome {
  file: string;
  gaps: Gap[];
  is_changed: boolean;
  name: string;
  recorded: Recorded;
  refused: string | null;
  statements: number;
}
export interface PageCatalogDetail {
  count: number;
  next: string | null;
  previous: string | null;
  results: CatalogDetail[];
}
export interface CatalogDetail {
  dataset_count: number;
  external: boolean;
  id: string;
  name: string;
  reference_id: string;
  source: Ref;
}
export interface Code {
  complete: boolean;
  gaps: Gap[];
  listings: Listing[];
}
/**
 * One file or query. `excerpts` are all of it, unless it is long or partly withheld.
 */
export interface Listing {
  excerpts: Excerpt[];
  file: string | null;
  flows: LitFlow[];
  form: "compiled" | "formulas" | "written";
  process: ProcessSummary | null;
}
export interface Excerpt {
  first_line: number;
  lines: string[];
}
/**
 * The lines of a flow's expression. They are null if its place in this text is not known.
 */
export interface LitFlow {
  first_line: number | null;
  flow: Flow;
  last_line: number | null;
}
/**
 * A column flow or, with no target column, a row influence.
 */
export interface Flow {
  expression: string | null;
  line: number | null;
  manual: boolean;
  masking: boolean;
  process: string | null;
  source: FlowSource;
  target: FlowTarget;
  type: FlowType;
}
export interface FlowSource {
  column: string;
  dataset: string;
}
export interface FlowTarget {
  column: string | null;
  dataset: string;
}
export interface ProcessSummary {
  id: string;
  kind: "process";
  label: string;
  latest_run: RunSummary | null;
  name: string;
  parent: Ref | null;
  type: ProcessType;
  workspace: Ref;
}
export interface RunSummary {
  duration_seconds: number | null;
  ended_at: string | null;
  id: string;
  started_at: string;
  state: "aborted" | "failed" | "running" | "succeeded";
}
export interface ColumnTree {
  column: string;
  complete: boolean;
  dataset: Ref;
  direction: Direction;
  gaps: Gap[];
  nodes: ColumnTreeNode[];
  truncated: boolean;
}
export interface ColumnTreeNode {
  children: number[];
  column?: string;
  dataset?: TreeDataset;
  expression?: string;
  id: number;
  kind: "column" | "step" | "stop";
  line?: number;
  process?: TreeProcess;
  reason?: string;
  references?: TreeReference[];
  task?: TreeTask;
  type?: FlowType;
}
export interface TreeDataset {
  id: string;
  kind: DatasetKind;
  name: string;
}
export interface TreeProcess {
  id: string;
  name: string;
  type: ProcessType;
}
export interface TreeReference {
  node: number;
  reason: "cycle" | "shared";
}
export interface TreeTask {
  id: string;
  type: string;
}
export interface PageComputeDetail {
  count: number;
  next: string | null;
  previous: string | null;
  results: ComputeDetail[];
}
export interface ComputeDetail {
  acts_as: string | null;
  can_modify: boolean;
  capturing: boolean;
  created_at: string;
  has_token: boolean;
  id: string;
  last_event_at: string | null;
  last_turned_away_at: string | null;
  name: string;
  spark_conf: {
    [k: string]: string;
  };
  spark_conf_text: string;
  turned_away: number;
  version: string;
  withheld: string[];
  workspace: Ref;
}
export interface ComputeSummary {
  capturing: boolean;
  id: string;
  name: string;
  spark_conf: {
    [k: string]: string;
  };
  withheld: string[];
  workspace: Ref;
}
export interface ClusterSettings {
  settings: {
    [k: string]: string;
  };
  text: string;
}
export interface PageConnection {
  count: number;
  next: string | null;
  previous: string | null;
  results: Connection[];
}
/**
 * A reference source.
 */
export interface Connection {
  asset_count: number;
  assignments: ConnectionAssignment[];
  can_modify: boolean;
  id: string;
  label: string;
  matched_count: number;
  name: string;
  version: string;
}
export interface ConnectionAssignment {
  author: string | null;
  created_at: string;
  id: string;
  ignore_case: boolean;
  target: Target | null;
}
export interface Target {
  id: string;
  kind: "catalog" | "schema" | "source";
  name: string;
  source: string;
}
export interface Matches {
  count: number;
  matched_count: number;
  next: string | null;
  previous: string | null;
  results: Match[];
}
export interface Match {
  datasets: DatasetSummary[];
  id: string;
  name: string;
  status: "ambiguous" | "matched" | "unmatched";
  unmatched_columns: string[];
}
export interface DatasetSummary {
  catalog: Ref;
  dropped: boolean;
  format: string | null;
  id: string;
  kind: DatasetKind;
  label: string;
  name: string;
  reference: boolean;
  schema: Ref;
  source: Ref;
}
export interface PageDatasetSummary {
  count: number;
  next: string | null;
  previous: string | null;
  results: DatasetSummary[];
}
export interface DatasetDetail {
  can_modify: boolean;
  catalog: Ref;
  columns: ColumnDetail[];
  description: string | null;
  description_version: string;
  dropped: boolean;
  format: string | null;
  id: string;
  kind: DatasetKind;
  label: string;
  last_read_at: string | null;
  name: string;
  other_names: Identifier[];
  owners: string[];
  properties: {
    [k: string]: string;
  };
  reference: boolean;
  reference_id: string;
  schema: Ref;
  source: Ref;
  tags: Tag[];
  updated_at: string | null;
  written_by: ProcessSummary[];
  required?: [];
  additionalProperties?: never;
}
export interface ColumnDetail {
  charts?: string[];
  description: string | null;
  fields: Field[];
  formula?: string;
  name: string;
  reference_id: string;
  type: string | null;
}
export interface Field {
  name: string;
  type: string | null;
}
export interface Tag {
  column: string | null;
  key: string;
  value: string;
}
export interface History {
  complete: boolean;
  count: number;
  counted_all: boolean;
  gaps: Gap[];
  hidden: number;
  next: string | null;
  previous: string | null;
  results: Revision[];
}
/**
 * What one run, file or import changed about one dataset, between `before` and `at`.
 */
export interface Revision {
  at: string;
  before: string;
  changes: Change[];
  dataset: DatasetSummary;
  direction: Direction | null;
  distance: number;
  origin: Origin | null;
  process: ProcessSummary | null;
  run: RunSummary | null;
  sql_after: string | null;
  sql_before: string | null;
}
/**
 * `before` and `after` are a type, or expressions. `other` is an input, or a new name.
 */
export interface Change {
  added_flows: Flow[];
  after: string | null;
  before: string | null;
  column: string | null;
  influence: FlowType | null;
  kind: DifferenceKind;
  other: DatasetSummary | null;
  removed_flows: Flow[];
  summary: string;
}
export interface Diff {
  anchor: string;
  complete: boolean;
  count: number;
  from: string;
  gaps: Gap[];
  hidden: number;
  results: Revision[];
  to: string | null;
}
export interface PageDuplicate {
  count: number;
  next: string | null;
  previous: string | null;
  results: Duplicate[];
}
export interface Duplicate {
  examples: string[];
  into: Ref;
  reasons: string[];
  shared_count: number;
  source: Ref;
}
export interface EdgeDetail {
  complete: boolean;
  file: string | null;
  flows: Flow[];
  gaps: Gap[];
  hidden: number;
  id: string;
  manual_links: ManualLink[];
  origin: Origin;
  process: ProcessSummary | null;
  since: string;
  source: DatasetSummary | null;
  sql: string | null;
  stale: boolean;
  target: DatasetSummary | null;
}
/**
 * Between two datasets or, with both columns, between columns.
 */
export interface ManualLink {
  author: string;
  can_remove: boolean;
  created_at: string;
  id: string;
  note: string | null;
  source: DatasetSummary;
  source_column: string | null;
  target: DatasetSummary;
  target_column: string | null;
}
export interface PageInboxEvent {
  count: number;
  next: string | null;
  previous: string | null;
  results: InboxEvent[];
}
export interface InboxEvent {
  attempts: number;
  id: number;
  reason: string | null;
  received_at: string;
  sender: string | null;
  state: "done" | "failed" | "pending";
  subject: string;
}
export interface InboxEventDetail {
  attempts: number;
  body: string;
  id: number;
  reason: string | null;
  received_at: string;
  sender: string | null;
  state: "done" | "failed" | "pending";
  subject: string;
}
export interface Chart {
  complete: boolean;
  gaps: Gap[];
  text: string;
}
export interface Recovery {
  assertions: FailedAssertion[];
  complete: boolean;
  failures: Failure[];
  gaps: Gap[];
  rerun: Rerun[];
  stale: StaleDataset[];
  stale_count: number;
  suspect: DatasetSummary[];
  suspect_count: number;
}
export interface FailedAssertion {
  column: string | null;
  dataset: DatasetSummary;
  failed_at: string;
  is_warning: boolean;
  name: string;
}
export interface Failure {
  error: string | null;
  process: ProcessSummary;
  recovered: boolean;
  run: RunSummary;
  stale_count: number;
}
export interface Rerun {
  process: ProcessSummary;
  stage: number;
  writes: Ref[];
}
export interface StaleDataset {
  cause: string;
  dataset: DatasetSummary;
}
export interface PageGrant {
  count: number;
  next: string | null;
  previous: string | null;
  results: Grant[];
}
/**
 * `object` is null for SUPER. An `inherited` grant is on a container, or held by a group.
 */
export interface Grant {
  id: string;
  inherited: boolean;
  object: GrantObject | null;
  principal: Principal;
  privilege: "BROWSE" | "MODIFY" | "SELECT" | "SUPER";
}
export interface GrantObject {
  id: string;
  kind: "catalog" | "dataset" | "schema" | "source" | "workspace";
  name: string;
}
export interface Principal {
  kind: "group" | "service" | "user";
  name: string;
}
export interface Graph {
  anchor: string;
  complete: boolean;
  edges: GraphEdge[];
  gaps: Gap[];
  hidden: number;
  nodes: GraphNode[];
  truncated: boolean;
}
/**
 * `process` used `source` to write `target`.
 *
 * `source` is null when no input is known, and `target` when the process only reads. `process` is
 * null for a manual link, and when the caller may not see it. A `stale` edge's process has since
 * succeeded without writing the target.
 */
export interface GraphEdge {
  id: string;
  origin: Origin;
  process: string | null;
  source: string | null;
  stale: boolean;
  target: string | null;
}
/**
 * `upstream_count` and `downstream_count` count all adjacent datasets, in this answer or not.
 *
 * `folded_upstream` and `folded_downstream` count those that `fan_out` or `limit` left out.
 */
export interface DatasetNode {
  can_modify: boolean;
  catalog: Ref;
  column_count: number;
  direction: Direction | null;
  distance: number;
  downstream_count: number;
  dropped: boolean;
  folded_downstream: number;
  folded_upstream: number;
  format: string | null;
  id: string;
  kind: DatasetKind;
  label: string;
  name: string;
  reference: boolean;
  schema: Ref;
  source: Ref;
  upstream_count: number;
}
export interface ProcessNode {
  direction: Direction | null;
  distance: number;
  id: string;
  kind: "process";
  label: string;
  latest_run: RunSummary | null;
  name: string;
  parent: Ref | null;
  type: ProcessType;
  workspace: Ref;
}
/**
 * A dataset that the caller may not see.
 */
export interface RestrictedNode {
  direction: Direction | null;
  distance: number;
  id: string;
  kind: "restricted";
}
/**
 * `datasets` are those of the open groups. With no `subject`, it is of everything.
 */
export interface OverviewGraph {
  complete: boolean;
  datasets: OverviewDataset[];
  gaps: Gap[];
  groups: OverviewGroup[];
  links: OverviewLink[];
  subject: OverviewSubject | null;
}
/**
 * `folder` is that of the file that writes it.
 */
export interface OverviewDataset {
  dropped: boolean;
  folder: string | null;
  group: string;
  id: string;
  kind: DatasetKind;
  label: string;
  name: string;
}
/**
 * The datasets of one schema that belong to the subject or, if `outside`, only touch it.
 */
export interface OverviewGroup {
  catalog: Ref;
  dataset_count: number;
  id: string;
  outside: boolean;
  schema: Ref;
  source: Ref;
}
/**
 * `count` pairs of datasets, of which the first feeds the second.
 *
 * An end is a dataset if its group is open, and otherwise the group.
 */
export interface OverviewLink {
  count: number;
  source: string;
  target: string;
}
export interface OverviewSubject {
  id: string;
  kind: "catalog" | "import" | "schema" | "source" | "tag" | "workspace";
  name: string;
}
export interface PageGroup {
  count: number;
  next: string | null;
  previous: string | null;
  results: Group[];
}
export interface Group {
  kind: "group" | "service" | "user";
  members: string[];
  name: string;
}
export interface Health {
  failed: number;
  pending: number;
  status: "ok";
}
export interface Impact {
  complete: boolean;
  count: number;
  gaps: Gap[];
  hidden: number;
  results: ImpactRow[];
  totals: ImpactTotals;
  truncated: boolean;
}
export interface ImpactRow {
  charts?: string[];
  column: string | null;
  direction: Direction;
  distance: number;
  dropped: boolean;
  id: string;
  kind: "dashboard" | "process" | "stream" | "table" | "view" | "volume";
  label: string;
  name: string;
  namespace: string;
}
/**
 * Counted before `q` and `kind` filter the rows, and without processes.
 */
export interface ImpactTotals {
  downstream: number;
  upstream: number;
}
export interface ImpactTrees {
  complete: boolean;
  downstream: ImpactBranch[];
  gaps: Gap[];
  upstream: ImpactBranch[];
}
/**
 * It is a child of the last branch before it that has a lower `level`. The anchor's is 0.
 */
export interface ImpactBranch {
  column: string | null;
  dropped: boolean;
  hidden: number;
  id: string | null;
  kind: ("dashboard" | "process" | "stream" | "table" | "view" | "volume") | null;
  label: string | null;
  level: number;
  name: string | null;
  repeats: ("cycle" | "earlier" | "later") | null;
  steps: ImpactStep[];
}
/**
 * How a branch is joined to its parent. Only columns have a `type`.
 */
export interface ImpactStep {
  expression: string | null;
  line: number | null;
  process: string | null;
  type: FlowType | null;
}
export interface PageImportBrief {
  count: number;
  next: string | null;
  previous: string | null;
  results: ImportBrief[];
}
export interface ImportBrief {
  assumptions: number;
  figures: ImportFigures | null;
  id: string;
  imported_at: string;
  imported_by: string | null;
  kind: string;
  losses: number;
  name: string;
  refused: number;
  warnings: string[];
}
export interface ImportFigures {
  tables?: number;
  placeholders?: number;
  edges?: number;
  column_flows?: number;
  traced_columns?: number;
  output_columns?: number;
  unknown_outputs?: number;
  unread_scripts?: number;
  traced_share?: number | null;
  hidden?: number;
}
export interface ImportDetail {
  history: ImportBrief[];
  summary: ImportSummary;
}
export interface ImportSummary {
  id?: string | null;
  kind: string;
  name: string;
  imported_at?: string | null;
  imported_by?: string | null;
  headline: string;
  read: FilesRead[];
  skipped: FilesSkipped[];
  choices: ImportNote[];
  changes: ImportChanges | null;
  figures: ImportFigures | null;
  anchor?: string | null;
  gap_count: number;
  causes: GapCause[];
  refused: number;
  refusals: ImportNote[];
  warnings: string[];
}
export interface FilesRead {
  kind: string;
  count: number;
}
export interface FilesSkipped {
  kind: string;
  reason: string;
  count: number;
  files?: string[];
}
export interface ImportNote {
  place: string;
  message: string;
}
/**
 * Compared with the last import. A count is null if the source cannot tell.
 */
export interface ImportChanges {
  unit: string;
  changed?: number | null;
  unchanged?: number | null;
  retired?: number;
}
export interface GapCause {
  kind: string;
  title: string;
  remedy: string;
  is_assumption: boolean;
  count: number;
  files: number;
  example: ImportGap;
  variables?: string[];
}
export interface ImportGap {
  kind: string;
  message: string;
  file: string;
  line?: number | null;
}
export interface GapInFile {
  excerpt: Excerpt | null;
  gap: LinkedGap;
  next: number | null;
  other_lines: number[];
  previous: number | null;
}
export interface LinkedGap {
  dataset: DatasetSummary | null;
  file: string;
  kind: string;
  line: number | null;
  message: string;
  number: number;
  process: ProcessSummary | null;
}
export interface PageLinkedGap {
  count: number;
  next: string | null;
  previous: string | null;
  results: LinkedGap[];
}
export interface PageLinkFile {
  count: number;
  next: string | null;
  previous: string | null;
  results: LinkFile[];
}
export interface PageManualLink {
  count: number;
  next: string | null;
  previous: string | null;
  results: ManualLink[];
}
export interface Me {
  has_password: boolean;
  is_admin: boolean;
  preferences: Preferences;
  username: string;
}
export interface Preferences {
  downstream_depth: number;
  theme: "dark" | "light" | "system";
  upstream_depth: number;
}
export interface PageNeighbour {
  count: number;
  next: string | null;
  previous: string | null;
  results: Neighbour[];
}
export interface Neighbour {
  edges: GraphEdge[];
  node: DatasetNode;
  processes: ProcessNode[];
}
export interface Overview {
  catalog_version: string;
  failed: number;
  folder_readings: number | null;
  has_datasets: boolean;
  last_captured_at: string | null;
  pending: number;
}
export interface Trace {
  anchor: string;
  columns: TracedColumn[];
  complete: boolean;
  edges: GraphEdge[];
  flows: Flow[];
  gaps: Gap[];
  hidden: number;
  nodes: GraphNode[];
  truncated: boolean;
}
export interface TracedColumn {
  column: string;
  dataset: string;
  direction: Direction | null;
  distance: number;
}
export interface PagePipelineSummary {
  count: number;
  next: string | null;
  previous: string | null;
  results: PipelineSummary[];
}
export interface PipelineSummary {
  calculated_at: string | null;
  description: string | null;
  id: string;
  may_modify: boolean;
  name: string;
  owner: string | null;
  process: Ref | null;
  reason: string | null;
  saved_at: string;
  state: "calculating" | "not_calculated" | "out_of_date" | "up_to_date";
  task_count: number;
}
export interface PipelineDetail {
  calculated_at: string | null;
  definition: string;
  description: string | null;
  error: string | null;
  gaps: Gap[];
  id: string;
  may_modify: boolean;
  name: string;
  owner: string | null;
  process: Ref | null;
  reads: PipelineDataset[];
  reason: string | null;
  saved_at: string;
  state: "calculating" | "not_calculated" | "out_of_date" | "up_to_date";
  task_count: number;
  version: string;
  writes: PipelineDataset[];
}
export interface PipelineDataset {
  columns: string[];
  id: string | null;
  name: string;
  task: string;
}
export interface Preflight {
  affected: Finding[];
  affected_count?: number;
  breaking: Finding[];
  breaking_count?: number;
  changes: ProposedChange[];
  complete: boolean;
  gaps: Gap[];
}
/**
 * A consuming dataset or, with the kind `process`, a process that only reads.
 */
export interface Finding {
  column: string | null;
  expression: string | null;
  file: string | null;
  id: string | null;
  kind: string;
  line: number | null;
  name: string;
  omitted_steps?: number;
  owner: string | null;
  path: Stop[];
  process: Subject | null;
  reason: string;
}
export interface Stop {
  column: string | null;
  id: string | null;
  name: string;
}
export interface Subject {
  id: string | null;
  name: string;
}
export interface ProposedChange {
  column: string | null;
  description: string;
  file: string | null;
  id: string | null;
  kind: Difference;
  name: string;
}
export interface PagePrincipal {
  count: number;
  next: string | null;
  previous: string | null;
  results: Principal[];
}
export interface PageProcessSummary {
  count: number;
  next: string | null;
  previous: string | null;
  results: ProcessSummary[];
}
export interface Process {
  can_modify: boolean;
  compute: string | null;
  description: string | null;
  description_version: string;
  error: string | null;
  id: string;
  integration: string | null;
  is_folded: boolean;
  job_type: string | null;
  kind: "process";
  label: string;
  latest_run: RunSummary | null;
  name: string;
  owners: string[];
  parent: Ref | null;
  parent_run: RunSummary | null;
  path: string | null;
  processing_type: string | null;
  sql: string | null;
  tags: Tag[];
  task_count: number;
  type: ProcessType;
  workspace: Ref;
}
export interface PageEdgeDetail {
  count: number;
  next: string | null;
  previous: string | null;
  results: EdgeDetail[];
}
export interface PageQueryRecord {
  count: number;
  next: string | null;
  previous: string | null;
  results: QueryRecord[];
}
export interface QueryRecord {
  at: string;
  id: string;
  kind: string;
  process: Ref | null;
  reads: Ref[];
  text: string;
  user: string | null;
  writes: Ref[];
}
export interface PageRemoval {
  count: number;
  next: string | null;
  previous: string | null;
  results: Removal[];
}
export interface Removal {
  at: string;
  author: string | null;
  can_undo: boolean;
  ended_at: string | null;
  ended_by: string | null;
  has_new_version: boolean;
  id: string;
  reason: string | null;
  state: "in_force" | "lapsed" | "undone";
  subject: RemovalItem;
}
export interface RemovalItem {
  id: string;
  kind: "dashboard" | "process" | "stream" | "table" | "view" | "volume";
  name: string;
  namespace: string;
}
export interface PageRun {
  count: number;
  next: string | null;
  previous: string | null;
  results: Run[];
}
export interface Run {
  action: string | null;
  compute: string | null;
  duration_seconds: number | null;
  ended_at: string | null;
  engine: string | null;
  error: string | null;
  id: string;
  parent: ParentRun | null;
  path: string | null;
  process: Ref;
  reported_name: string | null;
  run_id: string;
  sql: string | null;
  stack_trace: string | null;
  started_at: string;
  state: "aborted" | "failed" | "running" | "succeeded";
  tags: Tag[];
}
export interface ParentRun {
  id: string;
  process: Ref;
}
export interface RunDetail {
  action: string | null;
  complete: boolean;
  compute: string | null;
  duration_seconds: number | null;
  ended_at: string | null;
  engine: string | null;
  error: string | null;
  failed_step_count: number;
  failed_steps: Run[];
  gaps: Gap[];
  id: string;
  inputs: DatasetSummary[];
  outputs: DatasetSummary[];
  parent: ParentRun | null;
  path: string | null;
  process: Ref;
  reported_name: string | null;
  run_id: string;
  sql: string | null;
  stack_trace: string | null;
  started_at: string;
  state: "aborted" | "failed" | "running" | "succeeded";
  tags: Tag[];
}
export interface PageSchemaDetail {
  count: number;
  next: string | null;
  previous: string | null;
  results: SchemaDetail[];
}
export interface SchemaDetail {
  catalog: Ref;
  dataset_count: number;
  id: string;
  name: string;
  reference_id: string;
  source: Ref;
}
export interface PageSearchHit {
  count: number;
  next: string | null;
  previous: string | null;
  results: SearchHit[];
}
/**
 * For a column, `id` is its dataset's. `context` says where it lives.
 */
export interface SearchHit {
  column: string | null;
  context: string;
  id: string;
  kind:
    | "catalog"
    | "column"
    | "dashboard"
    | "process"
    | "schema"
    | "stream"
    | "table"
    | "view"
    | "volume";
  label: string;
  name: string;
  source?: string;
}
export interface SharedView {
  id: string;
  query: string;
}
export interface SourceLabel {
  label: string;
  name: string;
  platform: string;
  platform_name: string;
}
export interface PageSourceMerge {
  count: number;
  next: string | null;
  previous: string | null;
  results: SourceMerge[];
}
export interface SourceMerge {
  author: string | null;
  created_at: string;
  id: string;
  into: Ref;
  source: Ref;
}
export interface PageSourceDetail {
  count: number;
  next: string | null;
  previous: string | null;
  results: SourceDetail[];
}
export interface SourceDetail {
  id: string;
  name: string;
  reference_id: string;
}
export interface Dialects {
  dialects: string[];
}
export interface PageTagSummary {
  count: number;
  next: string | null;
  previous: string | null;
  results: TagSummary[];
}
export interface TagSummary {
  column_count: number;
  table_count: number;
  tag: string;
}
export interface DatasetTags {
  can_modify: boolean;
  complete: boolean;
  gaps: Gap[];
  results: Tagged[];
  stops: TagStop[];
}
export interface Tagged {
  author: string | null;
  can_modify: boolean;
  column: string | null;
  distance: number;
  dropped: boolean;
  ended_at: string | null;
  id: string;
  kind: DatasetKind;
  label: string;
  name: string;
  namespace: string;
  omitted?: OmittedSteps;
  path: TagStep[];
  reference: boolean;
  tag: string;
}
/**
 * The steps that a path lacks after its first. `ended_at` is the earliest of theirs.
 */
export interface OmittedSteps {
  ended_at: string | null;
  marks: ("aggregated" | "hashed" | "masked")[];
  steps: number;
}
export interface TagStep {
  column: string | null;
  ended_at: string | null;
  expression: string | null;
  id: string;
  label: string;
  mark: ("aggregated" | "hashed" | "masked") | null;
  name: string;
  process: Ref | null;
  type: FlowType | null;
}
export interface TagStop {
  author: string;
  can_modify: boolean;
  column: string | null;
  created_at: string;
  holds: boolean;
  id: string;
  label: string;
  name: string;
  reason: string | null;
  source: TagPlace | null;
  tag: string;
}
export interface TagPlace {
  column: string | null;
  id: string;
  label: string;
  name: string;
}
export interface TagReport {
  complete: boolean;
  count: number;
  ended: Tagged[];
  ended_count: number;
  gaps: Gap[];
  hidden: number;
  next: string | null;
  results: Tagged[];
  stops: TagStop[];
  tag: string;
}
export interface PageToken {
  count: number;
  next: string | null;
  previous: string | null;
  results: Token[];
}
export interface Token {
  created_at: string;
  id: string;
  name: string;
  scope: "all" | "ingest" | "read";
  sources: string[];
  user: string;
}
export interface UnusedList {
  complete: boolean;
  count: number;
  days: number;
  gaps: Gap[];
  next: string | null;
  previous: string | null;
  results: UnusedDataset[];
  watched_days: number;
  watching_since: string | null;
}
export interface UnusedDataset {
  dataset: DatasetSummary;
  feeds: Ref[];
  last_read_at: string | null;
  reason: "feeds_only_unused" | "unread";
}
export interface ColumnUses {
  complete: boolean;
  dataset: Ref;
  gaps: Gap[];
  results: ColumnUse[];
}
export interface ColumnUse {
  column: string;
  dashboards: Ref[];
  is_sure: boolean;
}
export interface PageUser {
  count: number;
  next: string | null;
  previous: string | null;
  results: User[];
}
/**
 * `is_admin` is SUPER of their own. They also have it through each of `super_groups`.
 */
export interface User {
  groups: string[];
  has_password: boolean;
  is_active: boolean;
  is_admin: boolean;
  kind: "group" | "service" | "user";
  last_sign_in_at: string | null;
  name: string;
  super_groups: string[];
}
export interface PageVolume {
  count: number;
  next: string | null;
  previous: string | null;
  results: Volume[];
}
export interface Volume {
  can_modify: boolean;
  dataset: DatasetSummary;
  location: string | null;
  path_count: number;
  version: string;
}
export interface PageWorkspace {
  count: number;
  next: string | null;
  previous: string | null;
  results: Workspace[];
}
export interface Workspace {
  id: string;
  name: string;
  process_count: number;
}
export interface CatalogChange {
  external: boolean;
}
export interface Reconfiguration {
  spark_conf?:
    | (
        | string
        | {
            [k: string]: string;
          }
      )
    | null;
  changes?: {
    [k: string]: string | null;
  };
  version?: string | null;
}
/**
 * Null returns to the reported description.
 */
export interface Description {
  description: string | null;
  version?: string | null;
}
export interface PreferencesChange {
  downstream_depth?: number;
  theme?: "dark" | "light" | "system";
  upstream_depth?: number;
}
export interface UserChange {
  is_admin?: boolean | null;
  is_active?: boolean | null;
}
export interface AliasRequest {
  first: AliasEnd;
  second: AliasEnd;
}
export interface AliasEnd {
  /**
   * A name, or an ID.
   */
  name: string;
  namespace?: string | null;
}
export interface NewCompute {
  name: string;
  workspace?: string;
  /**
   * Values by key, or the text of a spark-defaults.conf.
   */
  spark_conf?:
    | string
    | {
        [k: string]: string;
      };
}
export interface AddedCompute {
  acts_as: string | null;
  can_modify: boolean;
  capturing: boolean;
  created_at: string;
  has_token: boolean;
  id: string;
  last_event_at: string | null;
  last_turned_away_at: string | null;
  name: string;
  spark_conf: {
    [k: string]: string;
  };
  spark_conf_text: string;
  token: string;
  turned_away: number;
  version: string;
  withheld: string[];
  workspace: Ref;
}
export interface Accepted {
  status: "success";
}
export interface ComputeTokenRequest {
  acts_as?: string | null;
}
export interface ComputeToken {
  token: string;
}
export interface AssignmentRequest {
  /**
   * A source, catalog or schema, by name or ID.
   */
  target: string;
  namespace?: string | null;
  ignore_case?: boolean;
  version?: string | null;
}
export interface Scan {
  namespace: string;
  catalogs: ScannedCatalog[];
  dialect?: string | null;
  schemas?: SchemaFilter | null;
  /**
   * All that the server has, scanned or not. Any other is gone.
   */
  server_catalogs?: string[] | null;
  /**
   * Routines were looked for.
   */
  has_routines?: boolean;
  /**
   * Nothing was hidden from the login, so what is missing is gone.
   */
  is_complete?: boolean;
}
export interface ScannedCatalog {
  /**
   * Null where names have no catalog.
   */
  name?: string | null;
  schemas?: ScannedSchema[];
  /**
   * For names in views; by default each view's own.
   */
  default_schema?: string | null;
}
export interface ScannedSchema {
  name: string;
  relations?: ScannedRelation[];
  routines?: ScannedRoutine[];
  /**
   * Tables that exist but are not described, such as partitions.
   */
  unlisted?: string[];
}
export interface ScannedRelation {
  name: string;
  kind?: RelationKind;
  columns?: ScannedColumn[];
  comment?: string | null;
  owner?: string | null;
  partitioned_by?: string | null;
  /**
   * A view's query, or the CREATE of a view or foreign table.
   */
  definition?: string | null;
  /**
   * The schema and name of what a view depends on.
   */
  reads?: never[][];
  /**
   * The schema and name of each of its parents.
   */
  inherits?: never[][];
}
export interface ScannedColumn {
  name: string;
  type?: string | null;
  comment?: string | null;
  /**
   * An INSERT by position passes over it. Null if not known.
   */
  is_skipped?: boolean | null;
  /**
   * `*` leaves it out.
   */
  is_hidden?: boolean;
  is_computed?: boolean;
}
export interface ScannedRoutine {
  name: string;
  definition: string;
  arguments?: string;
  is_procedure?: boolean;
  language?: string;
  comment?: string | null;
  owner?: string | null;
  default_schema?: string | null;
}
/**
 * Patterns with `*` and `?`, in any letter case.
 */
export interface SchemaFilter {
  include?: string[];
  exclude?: string[];
}
export interface ScanOutcome {
  tables?: number;
  views?: number;
  routines?: number;
  new?: number;
  changed?: number;
  notes?: ScanNote[];
  recorded?: Recorded;
}
export interface ScanNote {
  kind: NoteKind;
  name: string;
  message: string;
  line?: number | null;
  cause?: string | null;
}
export interface DbtRequest {
  manifest: Manifest;
  catalog?: Catalog | null;
  run_results?: RunResults | null;
  namespace?: string | null;
  workspace?: string | null;
  home?: never[] | null;
  /**
   * Its tables that the repository's other SQL names.
   */
  named?: string[];
}
export interface Manifest {
  metadata?: Metadata;
  nodes: {
    [k: string]: Node;
  };
  sources?: {
    [k: string]: Node;
  };
  exposures?: {
    [k: string]: Node;
  };
  groups?: {
    [k: string]: NodeGroup;
  };
  metrics?: {
    [k: string]: Metric;
  };
  semantic_models?: {
    [k: string]: SemanticModel;
  };
  saved_queries?: {
    [k: string]: Dependent;
  };
  macros?: {
    [k: string]: Macro;
  };
  checked_out?: CheckedOut | null;
}
export interface Metadata {
  generated_at?: string | null;
  invocation_id?: string | null;
  adapter_type?: string | null;
  project_name?: string | null;
}
/**
 * A model, seed, snapshot, source or exposure, or something that makes no dataset.
 */
export interface Node {
  name?: string;
  description?: string | null;
  tags?: string[] | string | null;
  config?: Config | null;
  resource_type?: string;
  package_name?: string | null;
  original_file_path?: string | null;
  depends_on?: Dependencies | null;
  meta?: Meta | null;
  database?: string | null;
  schema?: string | null;
  alias?: string | null;
  relation_name?: string | null;
  columns?: {
    [k: string]: DocumentedColumn;
  };
  language?: string | null;
  compiled_code?: string | null;
  compiled_sql?: string | null;
  checksum?: Checksum | null;
  rendering?: Rendering | null;
  source_name?: string | null;
  identifier?: string | null;
  source_meta?: Meta | null;
  attached_node?: string | null;
  column_name?: string | null;
  test_metadata?: GenericTest | null;
  label?: string | null;
  type?: string | null;
  url?: string | null;
  maturity?: string | null;
  owner?: string | Owner | null;
}
export interface Config {
  materialized?: string | null;
  group?: string | null;
  tags?: string[] | string | null;
  meta?: Meta | null;
  snapshot_meta_column_names?: {
    [k: string]: string | null;
  } | null;
  unique_key?: {
    [k: string]: unknown;
  };
  updated_at?: {
    [k: string]: unknown;
  };
  hard_deletes?: {
    [k: string]: unknown;
  };
  "pre-hook"?: {
    [k: string]: unknown;
  };
  "post-hook"?: {
    [k: string]: unknown;
  };
}
export interface Meta {
  owner?: {
    [k: string]: unknown;
  };
}
export interface Dependencies {
  nodes?: string[];
}
export interface DocumentedColumn {
  name?: string;
  description?: string | null;
  tags?: string[] | string | null;
  config?: Config | null;
  data_type?: string | null;
}
export interface Checksum {
  checksum?: string | null;
  forms?: string[];
}
/**
 * What Headwater made of a node's file, in place of what dbt would compile.
 */
export interface Rendering {
  queries?: RenderedSql[];
  hooks?: RenderedSql[];
  columns?: string[];
  gaps?: GapFact[];
  text?: string;
}
export interface RenderedSql {
  sql: string;
  lines?: number[];
}
export interface GenericTest {
  kwargs?: GenericTestArguments;
}
export interface GenericTestArguments {
  model?: string;
}
export interface Owner {
  name?: string | null;
  email?: string | string[] | null;
}
export interface NodeGroup {
  name: string;
  owner?: Owner | null;
}
export interface Metric {
  name?: string;
  description?: string | null;
  tags?: string[] | string | null;
  config?: Config | null;
  resource_type?: string;
  package_name?: string | null;
  original_file_path?: string | null;
  depends_on?: Dependencies | null;
  meta?: Meta | null;
  database?: string | null;
  schema?: string | null;
  alias?: string | null;
  relation_name?: string | null;
  columns?: {
    [k: string]: DocumentedColumn;
  };
  language?: string | null;
  compiled_code?: string | null;
  compiled_sql?: string | null;
  checksum?: Checksum | null;
  rendering?: Rendering | null;
  source_name?: string | null;
  identifier?: string | null;
  source_meta?: Meta | null;
  attached_node?: string | null;
  column_name?: string | null;
  test_metadata?: GenericTest | null;
  label?: string | null;
  type?: string | null;
  url?: string | null;
  maturity?: string | null;
  owner?: string | Owner | null;
  type_params?: {
    [k: string]: unknown;
  };
  filter?: {
    [k: string]: unknown;
  };
  calculation_method?: {
    [k: string]: unknown;
  };
  expression?: {
    [k: string]: unknown;
  };
  sql?: {
    [k: string]: unknown;
  };
  timestamp?: {
    [k: string]: unknown;
  };
  dimensions?: {
    [k: string]: unknown;
  };
  filters?: {
    [k: string]: unknown;
  };
}
/**
 * Its parts have several forms, which `semantic.definitions` reads.
 */
export interface SemanticModel {
  name?: string;
  description?: string | null;
  tags?: string[] | string | null;
  config?: Config | null;
  resource_type?: string;
  package_name?: string | null;
  original_file_path?: string | null;
  depends_on?: Dependencies | null;
  meta?: Meta | null;
  database?: string | null;
  schema?: string | null;
  alias?: string | null;
  relation_name?: string | null;
  columns?: {
    [k: string]: DocumentedColumn;
  };
  language?: string | null;
  compiled_code?: string | null;
  compiled_sql?: string | null;
  checksum?: Checksum | null;
  rendering?: Rendering | null;
  source_name?: string | null;
  identifier?: string | null;
  source_meta?: Meta | null;
  attached_node?: string | null;
  column_name?: string | null;
  test_metadata?: GenericTest | null;
  label?: string | null;
  type?: string | null;
  url?: string | null;
  maturity?: string | null;
  owner?: string | Owner | null;
  entities?: {
    [k: string]: unknown;
  };
  dimensions?: {
    [k: string]: unknown;
  };
  measures?: {
    [k: string]: unknown;
  };
  defaults?: {
    [k: string]: unknown;
  };
  primary_entity?: {
    [k: string]: unknown;
  };
}
export interface Dependent {
  depends_on?: Dependencies | null;
}
export interface Macro {
  macro_sql?: string | null;
}
/**
 * Marks a manifest that Headwater made from a project's files.
 *
 * A database or schema that only a profile would give is an `unknowns.unknown`.
 */
export interface CheckedOut {
  only_packages?: string[] | null;
  switched_off?: string[];
  is_partial?: boolean;
}
export interface Catalog {
  metadata?: Metadata | null;
  nodes: {
    [k: string]: RealTable;
  };
  sources?: {
    [k: string]: RealTable;
  };
}
export interface RealTable {
  metadata?: TableMetadata;
  columns?: {
    [k: string]: RealColumn;
  };
}
export interface TableMetadata {
  type?: string | null;
  database?: string | null;
  comment?: string | null;
}
export interface RealColumn {
  name?: string;
  type?: string | null;
  index?: number;
  comment?: string | null;
}
export interface RunResults {
  metadata?: Metadata;
  args?: RunArguments;
  results?: NodeResult[];
}
export interface RunArguments {
  target?: string | null;
}
export interface NodeResult {
  unique_id?: string;
  status?: string | null;
}
export interface DbtOutcome {
  namespace: string;
  nodes: {
    [k: string]: NodeOutcome;
  };
  project: string;
  recorded: Recorded;
  retired: string[];
  tests_left_out: string[];
}
export interface NodeOutcome {
  gaps: NodeGap[];
  is_changed: boolean;
  recorded: Recorded;
  refused: string | null;
}
export interface NodeGap {
  kind: string;
  line: number | null;
  message: string;
}
export interface DbtProjectsRequest {
  repository: string;
  /**
   * The names of those that it still has.
   */
  projects: string[];
  /**
   * The folders that were read. `.` is all.
   */
  covers: string[];
  /**
   * The files that could not be read.
   */
  keeps?: string[];
}
export interface DbtProjectsOutcome {
  retired: string[];
}
export interface Replayed {
  replayed: number;
}
export interface ChartRequest {
  /**
   * @maxItems 20000
   */
  boxes: ChartBox[];
  /**
   * @maxItems 200000
   */
  arrows: ChartArrow[];
  gap_count?: number;
}
export interface ChartBox {
  id: string;
  lines: string[];
  style?: ("anchor" | "process" | "unknown") | null;
}
export interface ChartArrow {
  source: string;
  target: string;
  dotted?: boolean;
}
export interface GrantRequest {
  privilege: "BROWSE" | "MODIFY" | "SELECT" | "SUPER";
  /**
   * A name, or an ID.
   */
  principal: string;
  object?: string | null;
  namespace?: string | null;
}
export interface ColumnsRequest {
  /**
   * @maxItems 20000
   */
  datasets: string[];
  among?: string[] | null;
  as_of?: string | null;
}
export interface GraphColumns {
  columns: {
    [k: string]: Column[];
  };
  flows: Flow[];
}
export interface Column {
  charts?: string[];
  description: string | null;
  fields: Field[];
  formula?: string;
  name: string;
  type: string | null;
}
export interface FailureRequest {
  /**
   * @maxItems 20000
   */
  datasets: string[];
  as_of?: string | null;
  anchor?: string | null;
  upstream?: number;
  downstream?: number;
  /**
   * Go on through external catalogs.
   */
  external?: boolean;
}
export interface LabelsRequest {
  /**
   * @maxItems 20000
   */
  datasets: string[];
  as_of?: string | null;
}
/**
 * By the dataset's ID. One with neither owners nor tags is left out.
 */
export interface GraphLabels {
  labels: {
    [k: string]: DatasetLabels;
  };
}
/**
 * `tags` are those set on the dataset or on its columns, and not those that it inherits.
 */
export interface DatasetLabels {
  owners: string[];
  tags: string[];
}
export interface GroupRequest {
  /**
   * A name, or an ID.
   */
  name: string;
}
export interface MemberRequest {
  /**
   * A name, or an ID.
   */
  user: string;
}
export interface ImportReport {
  /**
   * The subcommand.
   */
  kind: string;
  /**
   * What was imported.
   */
  name: string;
  headline?: string;
  recorded?: Recorded;
  read?: FilesRead[];
  skipped?: FilesSkipped[];
  choices?: ImportNote[];
  changes?: ImportChanges | null;
  refused?: number;
  /**
   * The first ones.
   */
  refusals?: ImportNote[];
  gaps?: GapsOfProcesses[];
  /**
   * By file.
   */
  excerpts?: {
    [k: string]: Excerpt[];
  };
}
/**
 * The gaps of one script or model, with its processes.
 */
export interface GapsOfProcesses {
  gaps: ImportGap[];
  processes?: ProcessName[];
}
export interface SummarisedImport {
  summary: ImportSummary;
  more_gaps: ImportGap[];
}
export interface BatchResult {
  failed_events: FailedEvent[];
  notes?: EventNote[];
  recorded?: Recorded;
  status: "partial_success" | "success";
  summary: BatchSummary;
}
export interface FailedEvent {
  index: number;
  reason: string;
  retriable: boolean;
}
export interface EventNote {
  index: number;
  message: string;
}
export interface BatchSummary {
  failed: number;
  non_retriable: number;
  received: number;
  retriable: number;
  successful: number;
}
/**
 * What a file would change. The lists of links and new datasets give the first 100.
 */
export interface LinkPreview {
  added_links: NamedLink[];
  encodings: FileEncoding[];
  links: Counts;
  name: string;
  new_dataset_count: number;
  new_datasets: string[];
  notes: string[];
  objects: Counts;
  problems: RowProblem[];
  reference_sources: string[];
  removed_links: NamedLink[];
  replaces: boolean;
  source: string | null;
  unchanged: boolean;
}
export interface LinkUpload {
  added_links: NamedLink[];
  encodings: FileEncoding[];
  id: string;
  links: Counts;
  name: string;
  new_dataset_count: number;
  new_datasets: string[];
  notes: string[];
  objects: Counts;
  problems: RowProblem[];
  reference_sources: string[];
  removed_links: NamedLink[];
  replaces: boolean;
  source: string | null;
  unchanged: boolean;
  version: string;
}
export interface ApplyRequest {
  skip_bad_rows?: boolean;
  version?: string | null;
}
export interface ManualLinkRequest {
  source: ManualLinkEnd;
  target: ManualLinkEnd;
  note?: string;
}
export interface ManualLinkEnd {
  /**
   * A name, or an ID.
   */
  name: string;
  namespace?: string | null;
  column?: string | null;
}
export interface PipelineText {
  /**
   * YAML or JSON, as text.
   */
  definition: string;
}
export interface PipelineEdit {
  /**
   * YAML or JSON, as text.
   */
  definition: string;
  version?: string | null;
}
export interface PipelineDraft {
  /**
   * YAML or JSON, as text.
   */
  definition: string;
  pipeline?: string | null;
}
export interface PipelineCheck {
  errors: PipelineError[];
  gaps: Gap[];
  name: string | null;
  tasks: PipelineTask[];
  valid: boolean;
}
export interface PipelineError {
  line: number | null;
  message: string;
  task: string | null;
}
export interface PipelineTask {
  columns: string[];
  dataset: string | null;
  id: string;
  inputs: string[];
  line: number | null;
  more_columns: boolean;
  stops: string | null;
  type: string;
}
export interface PipelineCopy {
  name: string;
  definition?: string | null;
}
export interface PipelineRefresh {
  changes: ReaderChange[];
  errors: PipelineError[];
  pipeline: PipelineDetail;
}
export interface ReaderChange {
  added: string[];
  name: string;
  removed: string[];
  task: string;
}
export interface PreflightRequest {
  dialect?: string | null;
  namespace?: string | null;
  default_catalog?: string | null;
  default_schema?: string | null;
  workspace?: string | null;
  /**
   * The SQL of each file, by its name.
   */
  files?: {
    [k: string]: string;
  };
  /**
   * Folders whose other recorded files of SQL are deleted.
   */
  covers?: string[];
  /**
   * Files there that are only left out.
   */
  keeps?: string[];
  manifest?: Manifest | null;
  catalog?: Catalog | null;
  repository?: RepoRequest | null;
  /**
   * That repository's dbt projects.
   */
  projects?: DbtRequest[];
  reach?: Reach | null;
  steps?: number | null;
  limit?: number | null;
  offset?: number;
}
export interface RepoRequest {
  /**
   * Its placeholders are its own.
   */
  repository: string;
  workspace?: string | null;
  scripts: FoundScript[];
  /**
   * Folders whose other scripts are gone. `.` is all of them.
   */
  covers?: string[];
  /**
   * Files and folders that could not be read, and so stay.
   */
  keeps?: string[];
}
/**
 * The SQL of one process. A variable with no value stands in it as `unknowns.unknown`.
 */
export interface FoundScript {
  file: string;
  sql: string;
  lines?: number[];
  name?: string | null;
  type?: ProcessType;
  job?: string | null;
  integration?: string;
  dialect?: string | null;
  namespace?: string | null;
  default_catalog?: string | null;
  default_schema?: string | null;
  makes?: Makes | null;
  gaps?: GapFact[];
  conditions?: never[][];
  written?: never[][];
  connections?: BiConnection[];
  unread_names?: never[][];
  $defs?: Definitions | null;
}
/**
 * The table that a script's last bare SELECT fills. With no SELECT, it is only declared.
 */
export interface Makes {
  parts: string[];
  kind?: ObjectKind;
  appends?: boolean;
  columns?: ColumnFact[];
  description?: string | null;
  inputs?: string[][];
  column_descriptions?: never[][];
  queries?: number;
  hooks?: never[][];
  column_lines?: number[];
}
/**
 * How a BI file reaches a warehouse. It never holds a credential.
 */
export interface BiConnection {
  name: string;
  platform?: string | null;
  address?: string | null;
  dialect?: string | null;
  database?: string | null;
  schema?: string | null;
  namespace?: string | null;
}
export interface Definitions {
  routines?: Routine[];
  triggers?: Trigger[];
  types?: RowType[];
  partitions?: Partition[];
  tables?: Part[][];
  synonyms?: Synonym[];
  surroundings?: Surroundings;
}
export interface Routine {
  name: Part[];
  sql: string;
  dialect: string;
  defaults?: Defaults;
  members?: string[];
}
/**
 * What completes a short name at some place in a script.
 */
export interface Defaults {
  catalog?: Part | null;
  schema?: Part | null;
  search?: Part[];
}
/**
 * One whose body is a function of its own, as in PostgreSQL.
 */
export interface Trigger {
  function: Part[];
  table: Part[];
  defaults?: Defaults;
  aliases?: string[];
}
/**
 * Or another object that is no dataset: a sequence, or a package with its variables.
 */
export interface RowType {
  name: Part[];
  columns?: string[];
  under?: Part[];
}
export interface Partition {
  name: Part[];
  parent: Part[];
  is_attached?: boolean;
}
export interface Synonym {
  name: Part[];
  original: Part[];
}
/**
 * The defaults that a script gets from the files that run it, and from those that it runs.
 */
export interface Surroundings {
  search?: Part[];
  after?: never[][];
}
/**
 * All that a change does inside a repository, for a server to follow further.
 */
export interface Reach {
  covers: string[];
  repository: string;
  tables: ReachedTable[];
  workspace: string | null;
}
export interface ReachedTable {
  added: string[];
  is_made: boolean;
  model: string | null;
  name: string;
  namespace: string;
  parts: ReachedPart[];
}
export interface ReachedPart {
  column: string | null;
  description: string;
  is_direct: boolean;
  kind: Difference;
  new_name: string | null;
}
export interface PreflightWithReach {
  affected: Finding[];
  affected_count?: number;
  breaking: Finding[];
  breaking_count?: number;
  changes: ProposedChange[];
  complete: boolean;
  gaps: Gap[];
  reach?: Reach;
}
export interface LogRequest {
  dialect?: string | null;
  namespace?: string | null;
  default_catalog?: string | null;
  default_schema?: string | null;
  workspace?: string | null;
  /**
   * @maxItems 10000
   */
  queries: LoggedQuery[];
}
export interface LoggedQuery {
  text: string;
  time: string;
  user?: string | null;
  database?: string | null;
  schema?: string | null;
  /**
   * Its temporary tables are its own.
   */
  session?: string | null;
  /**
   * The default catalog or project.
   */
  catalog?: string | null;
  /**
   * The name's parts of the table that a SELECT filled.
   */
  destination?: string[];
  /**
   * Used if the request implies none.
   */
  dialect?: string | null;
  /**
   * The log holds only the start of the text.
   */
  is_cut?: boolean;
}
export interface LogOutcomes {
  queries: Outcome[];
}
export interface Outcome {
  gaps: Gap[];
  recorded: Recorded;
  refused: string | null;
  statements: number;
}
export interface ConsoleRequest {
  sql: string;
  /**
   * Go on through external catalogs.
   */
  external?: boolean;
  format?: "csv" | "json";
}
export interface QueryResult {
  columns: string[];
  complete: boolean;
  gaps: Gap[];
  rows: unknown[][];
  truncated: boolean;
}
export interface RemovalRequest {
  version?: string | null;
  /**
   * A dataset or a process, by name or ID.
   */
  name: string;
  namespace?: string | null;
  reason?: string;
  /**
   * Answer alike, and remove nothing.
   */
  dry_run?: boolean;
}
/**
 * What a removal takes and gives back, as far as the caller may see it.
 */
export interface RemovalEffects {
  also_removed: RemovalItem[];
  complete: boolean;
  edges_removed: RemovalEdge[];
  edges_restored: RemovalEdge[];
  gaps: Gap[];
  removal: Removal | null;
  restored: RemovalItem[];
  subject: RemovalItem;
  version: string;
}
export interface RemovalEdge {
  process: string | null;
  source: string | null;
  target: string | null;
}
export interface TableRequest {
  /**
   * @minItems 1
   * @maxItems 10
   */
  parts: string[];
  namespace?: string | null;
}
export interface KnownColumns {
  columns: KnownColumn[];
}
export interface KnownColumn {
  name: string;
  type: string | null;
}
export interface ViewRequest {
  /**
   * The query string of an address of the explorer.
   */
  query: string;
}
export interface MergeRequest {
  /**
   * A name, or an ID.
   */
  source: string;
  /**
   * The source whose name is shown.
   */
  into: string;
}
export interface SqlRequest {
  process?: string | null;
  at?: string | null;
  dialect?: string | null;
  namespace?: string | null;
  default_catalog?: string | null;
  default_schema?: string | null;
  workspace?: string | null;
  sql: string;
  /**
   * Answer alike, and store nothing.
   */
  dry_run?: boolean;
  version?: string | null;
}
export interface SqlAnswer {
  columns: GraphColumns;
  ended_edge_count: number;
  ended_edges: EndedEdge[];
  gaps: Gap[];
  graph: Graph | null;
  name: string;
  process: Ref | null;
  reads: DatasetSummary[];
  recorded: boolean;
  replaces: EarlierScript | null;
  restored: string[];
  statements: number;
  unlisted: string[];
  version: string;
  writes: DatasetSummary[];
}
/**
 * A name is null if there is no such end, or if the caller may not see it.
 */
export interface EndedEdge {
  process: string | null;
  source: string | null;
  target: string | null;
}
/**
 * Whoever may replace a process without seeing it learns only that it exists.
 */
export interface EarlierScript {
  process: Ref | null;
  recorded_at: string | null;
  recorded_by: string | null;
  version: string;
}
export interface FilesRequest {
  process?: string | null;
  at?: string | null;
  dialect?: string | null;
  namespace?: string | null;
  default_catalog?: string | null;
  default_schema?: string | null;
  workspace?: string | null;
  /**
   * The SQL of each file, by its name.
   */
  files: {
    [k: string]: string;
  };
  /**
   * Folders whose other files are gone, with their lineage.
   */
  prune?: string[];
  templates?: Templates | null;
}
export interface Templates {
  scope: string;
  rendered: {
    [k: string]: FoundScript;
  };
}
export interface FileOutcomes {
  files: {
    [k: string]: Outcome;
  };
  replaced: {
    [k: string]: string;
  };
  restored: string[];
  unchanged: string[];
  unlisted: string[];
}
export interface TagRequest {
  /**
   * A name, or an ID.
   */
  dataset: string;
  namespace?: string | null;
  /**
   * A word, or KEY=VALUE.
   */
  tag: string;
  column: string;
}
export interface TagStopRequest {
  /**
   * A name, or an ID.
   */
  dataset: string;
  namespace?: string | null;
  /**
   * A word, or KEY=VALUE.
   */
  tag: string;
  column: string;
  reason: string;
  /**
   * Answer 409 if no path into the column hashes or aggregates.
   */
  only_masked?: boolean;
}
export interface FileText {
  encoding: Encoding | null;
  text: string;
}
/**
 * How a file was read that was not read as UTF-8.
 */
export interface Encoding {
  detected: boolean;
  line: number | null;
  name: string;
}
export interface TokenRequest {
  name?: string;
  scope?: "all" | "ingest" | "read";
  /**
   * If given, the only sources whose lineage it may state.
   */
  sources?: string[];
  user?: string | null;
}
export interface NewToken {
  token: string;
}
export interface UserRequest {
  /**
   * A name, or an ID.
   */
  name: string;
  is_admin?: boolean;
  is_service?: boolean;
}
/**
 * `link` sets the password, once. A service has none.
 */
export interface NewUser {
  groups: string[];
  has_password: boolean;
  is_active: boolean;
  is_admin: boolean;
  kind: "group" | "service" | "user";
  last_sign_in_at: string | null;
  link: string | null;
  name: string;
  super_groups: string[];
}
export interface SignInLink {
  link: string;
}
export interface VolumeRequest {
  /**
   * Like `catalog.schema.volume`.
   */
  name: string;
  /**
   * An absolute path or a URI.
   */
  location: string;
  namespace?: string | null;
  version?: string | null;
}
export interface RegisteredVolume {
  can_modify: boolean;
  dataset: DatasetSummary;
  location: string | null;
  moved_from: string | null;
  path_count: number;
  version: string;
}
export interface Problem {
  candidates?: Candidate[];
  column?: number;
  conflict?: Conflict;
  detail: string;
  line?: number;
}
export interface Candidate {
  id: string;
  name: string;
  namespace: string;
}
/**
 * The thing as it is now. `current` is null if it has no text to show.
 */
export interface Conflict {
  current: string | null;
  version: string;
}
