/** Narrows the fetched graph to one direction, or to the chosen columns' paths. */
import type { GraphEdge, GraphNode } from "../../api/types";
import { groupBy, keyOf, reach } from "../collections";
import type { FetchedGraph } from "./fetched";
import type { Highlight } from "./highlight";
import type { Scope } from "./view";

/** A step from one dataset to another. It starts as an edge, and may lose an end or its process. */
export interface Step {
  source: string | null;
  target: string | null;
  process: string | null;
  /** The edges that it stands for. */
  edges: GraphEdge[];
  /** It passes through something that a filter hides. */
  indirect: boolean;
}

export interface Subgraph {
  nodes: GraphNode[];
  steps: Step[];
}

export function inScope(graph: FetchedGraph, scope: Scope, only: Highlight | null): Subgraph {
  let steps = graph.edges.map((edge): Step => {
    const { source, target, process } = edge;
    return { source, target, process, edges: [edge], indirect: false };
  });
  if (scope !== "both") steps = stepsToward(graph, steps, scope);
  if (only) steps = steps.filter((step) => only.pairs.has(keyOf(step.source, step.target)));
  const kept = new Set(steps.flatMap((step) => [step.source, step.target, step.process]));
  for (const origin of only?.origins.values() ?? []) kept.add(origin.dataset);
  kept.add(graph.anchor.id);
  return { nodes: [...graph.nodes.values()].filter((node) => kept.has(node.id)), steps };
}

function stepsToward(graph: FetchedGraph, steps: Step[], scope: Scope): Step[] {
  const near = scope === "upstream" ? "target" : "source";
  const far = scope === "upstream" ? "source" : "target";
  const own = new Set(steps.filter((step) => step.process && graph.anchors.has(step.process)));
  const byNearEnd = groupBy(steps, (step) => step[near]);
  const farEnds = (from: Iterable<Step>) => [...from].flatMap((step) => step[far] ?? []);
  const reached = reach([graph.anchor.id, ...farEnds(own)], (id) =>
    farEnds(byNearEnd.get(id) ?? []),
  );
  return steps.flatMap((step) => {
    if (reached.has(step[near] ?? "")) return [step];
    return own.has(step) ? [{ ...step, [near]: null }] : [];
  });
}
