/** Narrows the fetched graph to one direction, or to the chosen columns' paths. */
import type { GraphEdge, GraphNode } from "../../api/types";
import { groupBy, keyOf } from "../collections";
import type { FetchedGraph } from "./fetched";
import type { Highlight } from "./highlight";
import type { Scope, View } from "./view";

/** A step from one dataset to another. It starts as an edge, and may lose an end or its process. */
export interface Step {
  source: string | null;
  target: string | null;
  process: string | null;
  /** The edges that it stands for. */
  edges: GraphEdge[];
  /** It passes through something that a filter hides. */
  indirect: boolean;
  /** It leads from the anchor's downstream side back to its upstream side. */
  closes?: boolean;
}

export interface Subgraph {
  nodes: GraphNode[];
  steps: Step[];
}

export function inScope(
  graph: FetchedGraph,
  scope: Scope,
  only: Highlight | null,
  depths?: View["depths"],
): Subgraph {
  // A later answer gives sides as seen from another dataset.
  const sideOf = (id: string | null) => {
    const node = graph.nodes.get(id ?? "");
    return node && graph.waves.get(node) === 0 ? node.direction : null;
  };
  let steps = graph.edges.map((edge): Step => {
    const { source, target, process } = edge;
    const closes =
      scope === "both" && sideOf(source) === "downstream" && sideOf(target) === "upstream";
    return { source, target, process, edges: [edge], indirect: false, closes };
  });
  if (scope !== "both") steps = stepsToward(graph, steps, scope, depths?.[scope] ?? Infinity);
  if (only) steps = steps.filter((step) => only.pairs.has(keyOf(step.source, step.target)));
  const kept = new Set(steps.flatMap((step) => [step.source, step.target, step.process]));
  for (const origin of only?.origins.values() ?? []) kept.add(origin.dataset);
  kept.add(graph.anchor.id);
  return { nodes: [...graph.nodes.values()].filter((node) => kept.has(node.id)), steps };
}

function stepsToward(graph: FetchedGraph, steps: Step[], scope: Scope, depth: number): Step[] {
  const near = scope === "upstream" ? "target" : "source";
  const far = scope === "upstream" ? "source" : "target";
  const own = new Set(steps.filter((step) => step.process && graph.anchors.has(step.process)));
  const byNearEnd = groupBy(steps, (step) => step[near]);
  const farEnds = (from: Iterable<Step>) => [...from].flatMap((step) => step[far] ?? []);
  const hops = new Map(farEnds(own).map((id) => [id, 1])).set(graph.anchor.id, 0);
  // On a cycle, the other side's datasets lie this way too, but may be beyond the depth.
  for (const [id, distance] of hops) {
    for (const next of farEnds(byNearEnd.get(id) ?? [])) {
      const node = graph.nodes.get(next);
      const isWithin = distance < depth || graph.grown.has(next) || node?.direction === scope;
      if (isWithin && !hops.has(next)) hops.set(next, distance + 1);
    }
  }
  return steps.flatMap((step) => {
    if (hops.has(step[near] ?? "") && hops.has(step[far] ?? graph.anchor.id)) return [step];
    return own.has(step) ? [{ ...step, [near]: null }] : [];
  });
}
