import type { Arc, Vertex } from "./types";

/**
 * Ranks by longest path, outward from the anchor, so that what is upstream lies as far right as it
 * can and what is downstream as far left. Ranks come out numbered from 0, with none empty.
 */
export function assignRanks(vertices: Vertex[], anchor: Vertex): void {
  let waiting = topologicalOrder(vertices);
  for (let seed: Vertex | undefined = anchor; seed; seed = waiting[0]) {
    seed.rank = seed.node.pill ? 1 : 0;
    let before: number;
    do {
      before = waiting.length;
      [...waiting].reverse().forEach(rankBeforeSuccessors);
      waiting.forEach(rankAfterPredecessors);
      waiting = waiting.filter((vertex) => !isRanked(vertex));
    } while (waiting.length < before);
  }
  const used = [...new Set(vertices.map((vertex) => vertex.rank))].sort((a, b) => a - b);
  const renumbered = new Map(used.map((rank, index) => [rank, index]));
  for (const vertex of vertices) vertex.rank = renumbered.get(vertex.rank) ?? 0;
}

function isRanked(vertex: Vertex): boolean {
  return !Number.isNaN(vertex.rank);
}

/** Two cards keep a rank between them, so that cards and pills never share one. */
function span(arc: Arc): number {
  return arc.from.node.pill === arc.to.node.pill ? 2 : 1;
}

function rankBeforeSuccessors(vertex: Vertex): void {
  if (isRanked(vertex)) return;
  let rank = Infinity;
  for (const arc of vertex.outgoing) {
    if (isRanked(arc.to)) rank = Math.min(rank, arc.to.rank - span(arc));
  }
  if (Number.isFinite(rank)) vertex.rank = rank;
}

function rankAfterPredecessors(vertex: Vertex): void {
  if (isRanked(vertex)) return;
  let rank = -Infinity;
  for (const arc of vertex.incoming) {
    if (isRanked(arc.from)) rank = Math.max(rank, arc.from.rank + span(arc));
  }
  if (Number.isFinite(rank)) vertex.rank = rank;
}

function topologicalOrder(vertices: Vertex[]): Vertex[] {
  const unmet = new Map(vertices.map((vertex) => [vertex, vertex.incoming.length]));
  const order = vertices.filter((vertex) => vertex.incoming.length === 0);
  for (const vertex of order) {
    for (const { to } of vertex.outgoing) {
      const remaining = (unmet.get(to) ?? 0) - 1;
      unmet.set(to, remaining);
      if (remaining === 0) order.push(to);
    }
  }
  return order;
}
