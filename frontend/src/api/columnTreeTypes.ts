/** GET column-tree. The nodes are a flat list in the tree's order, and an ID is a place in it. */
import type { DatasetKind, Direction, FlowType, Gap, ProcessType, Ref } from "./types";

export interface TreeReference {
  node: number;
  reason: "shared" | "cycle";
}

export interface ColumnTreeNode {
  id: number;
  kind: "column" | "step" | "stop";
  column?: string;
  dataset?: Ref & { kind: DatasetKind };
  process?: Ref & { type: ProcessType };
  task?: { id: string; type: string };
  type?: FlowType;
  expression?: string;
  line?: number;
  /** Why lineage stops here. */
  reason?: string;
  children: number[];
  references?: TreeReference[];
}

export interface ColumnTree {
  dataset: Ref;
  column: string;
  direction: Direction;
  nodes: ColumnTreeNode[];
  truncated: boolean;
  gaps: Gap[];
}
