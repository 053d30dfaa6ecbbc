import type { Column } from "../../api/types";
import { type Kind, kindOf } from "../../ui/kinds";
import { uniqueBy } from "../collections";
import { placeOf } from "./filters";
import type { VisibleGraph } from "./visible";

export interface Match {
  node: string;
  column: string | null;
  kind: Kind;
  label: string;
  context: string;
}

/** Artifacts and columns in the diagram: whole names first, then beginnings, then the rest. */
export function searchDiagram(
  graph: VisibleGraph,
  columns: Record<string, Column[]>,
  query: string,
): Match[] {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const found: (Match & { rank: number })[] = [];
  const offer = (match: Match, fullName: string) => {
    const label = match.label.toLowerCase();
    const tests = [label === wanted, label.startsWith(wanted), label.includes(wanted)];
    const closeness = [...tests, fullName.toLowerCase().includes(wanted)].indexOf(true);
    if (closeness >= 0) found.push({ ...match, rank: closeness * 2 + (match.column ? 1 : 0) });
  };

  const nodes = uniqueBy(graph.nodes.values(), (node) =>
    node.shape === "pill" ? node.process : node,
  );
  for (const node of nodes) {
    const artifact = { node: node.id, column: null };
    if (node.shape === "pill") {
      const { label, name, workspace } = node.process;
      offer({ ...artifact, kind: kindOf(node.process), label, context: workspace.name }, name);
    } else if (node.shape === "card") {
      const { kind, label, name } = node.dataset;
      offer({ ...artifact, kind, label, context: placeOf(node.dataset) }, name);
      for (const { name: column } of columns[node.id] ?? []) {
        const fullName = wanted.includes(".") ? `${name}.${column}` : "";
        offer({ node: node.id, column, kind: "column", label: column, context: name }, fullName);
      }
    }
  }
  return found.sort((a, b) => a.rank - b.rank);
}
