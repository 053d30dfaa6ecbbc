/** The first stage: every answer from the server, merged into one graph. */
import type {
  DatasetLabels,
  DatasetNode,
  Direction,
  Gap,
  Graph,
  GraphEdge,
  GraphNode,
  Trace,
} from "../../api/types";
import { keyOf } from "../collections";
import { DIRECTIONS, type Growth } from "./view";

export interface Answer {
  growth: Growth;
  graph: Graph;
}

/** Neighbours on one side of a dataset that have not been fetched. */
export interface Remainder {
  count: number;
  /** The side was walked and had too many; otherwise it has not been walked yet. */
  folded: boolean;
}

export interface FetchedGraph {
  anchor: GraphNode;
  /** The anchor, and the tasks of a job that is the anchor. */
  anchors: Set<string>;
  nodes: Map<string, GraphNode>;
  edges: GraphEdge[];
  /** For each node and edge, the number of the answer that brought it. */
  waves: Map<GraphNode | GraphEdge, number>;
  /** The nodes that a later answer holds, whether or not the first does too. */
  grown: Set<string>;
  remainders: Map<string, Partial<Record<Direction, Remainder>>>;
  gaps: Gap[];
  /** The owners and tags of its datasets, once they have arrived. */
  labels: Record<string, DatasetLabels>;
}

export function isDataset(node: GraphNode | undefined): node is DatasetNode {
  return node !== undefined && node.kind !== "process" && node.kind !== "restricted";
}

export function datasetsOn(trace: Trace): string[] {
  return trace.columns.map(({ dataset }) => dataset);
}

export function mergeAnswers(first: Graph, later: Answer[]): FetchedGraph {
  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();
  const waves: FetchedGraph["waves"] = new Map();
  const foldedSides = new Set<string>();
  const walkedSides = new Set<string>();
  const grown = new Set<string>();
  const gaps: Gap[] = [];

  const merge = (graph: Graph, wave: number) => {
    const keep = <T extends GraphNode | GraphEdge>(known: Map<string, T>, item: T) => {
      if (known.has(item.id)) return;
      known.set(item.id, item);
      waves.set(item, wave);
    };
    for (const node of graph.nodes) keep(nodes, node);
    for (const edge of inOrderOfNodes(graph)) keep(edges, edge);
  };
  const noteOmissions = (graph: Graph) => {
    // What a walk from a dataset leaves out is counted on "+N more" cards instead.
    const folds = isDataset(nodes.get(graph.anchor));
    gaps.push(...graph.gaps.filter(({ kind }) => !folds || kind !== "truncated"));
    for (const node of graph.nodes.filter(isDataset)) {
      for (const side of DIRECTIONS) {
        if (node[`folded_${side}`] > 0) foldedSides.add(keyOf(node.id, side));
      }
    }
  };

  merge(first, 0);
  noteOmissions(first);
  later.forEach(({ growth, graph }, index) => {
    // A smaller depth may have left out the dataset that it grew from.
    if (!nodes.has(growth.dataset)) return;
    merge(graph, index + 1);
    for (const { id } of graph.nodes) grown.add(id);
    if (growth.kind !== "hop" && growth.kind !== "all") return;
    noteOmissions(graph);
    walkedSides.add(keyOf(growth.dataset, growth.direction));
  });

  const anchor = nodes.get(first.anchor);
  if (!anchor) throw new Error("The answer does not hold its own anchor.");
  const tasks = first.nodes.filter(
    (node) => anchor.kind === "process" && node.kind === "process" && node.direction === null,
  );
  return {
    anchor,
    anchors: new Set([anchor, ...tasks].map((node) => node.id)),
    nodes,
    edges: [...edges.values()],
    waves,
    grown,
    remainders: findRemainders(nodes, edges.values(), foldedSides, walkedSides),
    gaps,
    labels: {},
  };
}

/** The same, with none of the anchor's neighbours' lines that the user has not asked for. */
export function mergeOwnLines(first: Graph, later: Answer[]): FetchedGraph {
  const { anchor } = first;
  const own = (graph: Graph): Graph => ({
    ...graph,
    edges: graph.edges.filter(({ source, target }) => source === anchor || target === anchor),
  });
  const isAround = ({ growth }: Answer) => growth.kind === "all" && growth.dataset === anchor;
  return mergeAnswers(
    own(first),
    later.map((answer) => (isAround(answer) ? { ...answer, graph: own(answer.graph) } : answer)),
  );
}

/** Nodes come by distance and name. So the same lineage gives the same picture, whatever its IDs. */
function inOrderOfNodes({ nodes, edges }: Graph): GraphEdge[] {
  const places = new Map<string | null, number>(nodes.map(({ id }, index) => [id, index]));
  const by = (end: "source" | "target" | "process", a: GraphEdge, b: GraphEdge) =>
    (places.get(a[end]) ?? -1) - (places.get(b[end]) ?? -1);
  return edges.toSorted((a, b) => by("target", a, b) || by("source", a, b) || by("process", a, b));
}

function findRemainders(
  nodes: Map<string, GraphNode>,
  edges: Iterable<GraphEdge>,
  foldedSides: Set<string>,
  walkedSides: Set<string>,
): FetchedGraph["remainders"] {
  const fetched = { upstream: new Map<string, Set<string>>(), downstream: new Map() };
  for (const { source, target } of edges) {
    if (source === null || target === null || source === target) continue;
    fetched.upstream.set(target, (fetched.upstream.get(target) ?? new Set()).add(source));
    fetched.downstream.set(source, (fetched.downstream.get(source) ?? new Set()).add(target));
  }
  const remainders: FetchedGraph["remainders"] = new Map();
  for (const node of [...nodes.values()].filter(isDataset)) {
    for (const side of DIRECTIONS) {
      const count = node[`${side}_count`] - (fetched[side].get(node.id)?.size ?? 0);
      const folded = foldedSides.has(keyOf(node.id, side));
      if (count <= 0 || (!folded && walkedSides.has(keyOf(node.id, side)))) continue;
      remainders.set(node.id, { ...remainders.get(node.id), [side]: { count, folded } });
    }
  }
  return remainders;
}

/** The part of an answer that joins two datasets directly. */
export function between(graph: Graph, source: string, target: string): Graph {
  const edges = graph.edges.filter((edge) => edge.source === source && edge.target === target);
  const kept = new Set(edges.flatMap((edge) => [edge.source, edge.target, edge.process]));
  return { ...graph, edges, nodes: graph.nodes.filter((node) => kept.has(node.id)), gaps: [] };
}
