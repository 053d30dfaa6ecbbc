import type { Column } from "../../api/types";
import { type Kind, kindOf } from "../../ui/kinds";
import { uniqueBy } from "../collections";
import { placeOf } from "./filters";
import { foldCase } from "./rows";
import type { Growth } from "./view";
import { processOf, type VisibleGraph } from "./visible";

export interface Match {
  node: string;
  column: string | null;
  kind: Kind;
  label: string;
  context: string;
  /** What must be fetched before it can be shown. */
  growth?: Growth;
  /** It is a process, which `node` has as its badge. */
  badge?: true;
}

export function foldedMatch(
  dataset: { id: string; kind: Kind; label: string; name: string },
  growth: Growth,
): Match {
  const { id, kind, label, name } = dataset;
  return { node: id, column: null, kind, label, context: `Not drawn · ${name}`, growth };
}

/** Artifacts and columns in the diagram: whole names first, then beginnings, then the rest. */
export function searchDiagram(
  graph: VisibleGraph,
  columns: ReadonlyMap<string, Column[]>,
  query: string,
): Match[] {
  const wanted = foldCase(query.trim());
  if (!wanted) return [];
  const found: (Match & { rank: number })[] = [];
  const offer = (match: Match, fullName: string) => {
    const label = foldCase(match.label);
    const tests = [label === wanted, label.startsWith(wanted), label.includes(wanted)];
    const closeness = [...tests, foldCase(fullName).includes(wanted)].indexOf(true);
    if (closeness >= 0)
      found.push({ ...match, rank: (match.badge ? 8 : closeness * 2) + (match.column ? 1 : 0) });
  };

  const nodes = uniqueBy(graph.nodes.values(), (node) =>
    node.shape === "pill" ? node.process : node,
  );
  for (const node of nodes) {
    const artifact = { node: node.id, column: null };
    const process = processOf(node);
    if (process) {
      const { label, name, workspace } = process;
      const badge = node.shape === "card" || undefined;
      offer({ ...artifact, kind: kindOf(process), label, context: workspace.name, badge }, name);
    }
    if (node.shape === "card") {
      const { kind, label, name } = node.dataset;
      offer({ ...artifact, kind, label, context: placeOf(node.dataset) }, name);
      for (const { name: column } of columns.get(node.id) ?? []) {
        const fullName = wanted.includes(".") ? `${name}.${column}` : "";
        offer({ node: node.id, column, kind: "column", label: column, context: name }, fullName);
      }
    }
  }
  return found.sort((a, b) => a.rank - b.rank);
}
