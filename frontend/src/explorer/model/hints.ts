/** Explains entity edges that have no column arrows beside them. */
import type { Flow } from "../../api/types";
import { groupBy, keyOf, uniqueBy } from "../collections";
import { isInfluence } from "./highlight";
import type { VisibleGraph } from "./visible";

export interface Hint {
  text: string;
  /** Showing row influences would draw something here. */
  influence: { source: string; target: string } | null;
}

/** `flows` must hold all that touch the anchor or an open card. */
export function findHint(graph: VisibleGraph, flows: Flow[], open: Set<string>): Hint | null {
  const byPair = groupBy(flows, (flow) => keyOf(flow.source.dataset, flow.target.dataset));
  const anchorFeedsColumns = flows.some(
    (flow) => flow.source.dataset === graph.centre && !isInfluence(flow),
  );
  const edges = uniqueBy(
    graph.links.filter((link) => link.style !== "indirect").flatMap((link) => link.edges),
    (edge) => keyOf(edge.source, edge.target),
  );
  let unreported: Hint | null = null;
  for (const edge of edges) {
    const [source, target] = [edge.source, edge.target].map((id) => graph.nodes.get(id ?? ""));
    if (source?.shape !== "card" || target?.shape !== "card" || source === target) continue;
    const bothOpen = open.has(source.id) && open.has(target.id);
    if (!bothOpen && !(source.anchor && !anchorFeedsColumns)) continue;
    const between = byPair.get(keyOf(source.id, target.id)) ?? [];
    const [from, to] = [source.dataset.label, target.dataset.label];
    if (between.length > 0 && between.every(isInfluence)) {
      return {
        text: `${from} only decides which rows ${to} gets. None of its values are copied, so there are no column arrows.`,
        influence: { source: source.id, target: target.id },
      };
    }
    if (between.length === 0 && bothOpen) {
      unreported ??= {
        text: `No column lineage was reported from ${from} to ${to}.`,
        influence: null,
      };
    }
  }
  return unreported;
}
