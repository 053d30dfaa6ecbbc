import type { DatasetNode, GraphEdge, ProcessNode } from "../../api/types";
import type { VisibleNode } from "../model/visible";

export type Artifact = DatasetNode | ProcessNode;
export type DrawerTab = "details" | "impact";

export interface NodeSelection {
  type: "node";
  /** The node's, which for a pill is not its process's. */
  id: string;
  artifact: Artifact;
  column: string | null;
  /** Turns the drawer to this tab. */
  tab?: DrawerTab;
}

export type Selection = NodeSelection | { type: "edge"; id: string; edges: GraphEdge[] };

export function artifactOf(node: VisibleNode): Artifact | null {
  if (node.shape === "card") return node.dataset;
  return node.shape === "pill" ? node.process : null;
}
