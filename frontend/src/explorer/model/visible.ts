/** The second stage: the cards, pills and links to be drawn, with no positions yet. */
import type { DatasetNode, Direction, GraphEdge, GraphNode, ProcessNode } from "../../api/types";
import type { KindStyle } from "../../ui/kinds";
import { append, groupBy, keyOf } from "../collections";
import type { Caption } from "../scene/metrics";
import { type FetchedGraph, isDataset } from "./fetched";
import { placeOf } from "./filters";
import type { Step, Subgraph } from "./scope";

interface Shared {
  id: string;
  wave: number;
  anchor: boolean;
}

export interface CardNode extends Shared {
  shape: "card";
  dataset: DatasetNode;
  /** Where it lives, without what all the cards share. */
  place: string;
  /** It is in the anchor's schema, which the page's heading names. */
  atHome?: boolean;
  /** Set when cards are coloured by a trait: its colour, and the same in words. */
  tint?: { tone: KindStyle["tone"]; text: string };
  /** The process that makes it, when that is shown as a badge and not as a pill. */
  process?: ProcessNode;
  /** How many neighbours a (+) on each side would load. */
  more: Partial<Record<Direction, number>>;
}

export interface PillNode extends Shared {
  shape: "pill";
  process: ProcessNode;
}

export interface FoldNode extends Shared {
  shape: "fold";
  owner: DatasetNode;
  direction: Direction;
  count: number;
}

/** Stands for whatever its caption says, such as a schema in the overview. */
export interface GroupNode extends Shared {
  shape: "group";
  caption: Caption;
  stacked: boolean;
}

export type VisibleNode =
  CardNode | PillNode | FoldNode | GroupNode | (Shared & { shape: "restricted" });

export interface VisibleLink {
  id: string;
  source: string;
  target: string;
  edges: GraphEdge[];
  /** A link is `indirect` when what lies behind it is filtered out, folded or restricted. */
  style: "plain" | "stale" | "indirect" | "manual";
  feedback: boolean;
}

export interface VisibleGraph {
  /** The node that the layout is built around. */
  centre: string;
  nodes: Map<string, VisibleNode>;
  links: VisibleLink[];
}

export function processOf(node: VisibleNode): ProcessNode | undefined {
  return "process" in node ? node.process : undefined;
}

/** Marks the links between open cards, which column edges run beside. */
export function withTaut(
  links: VisibleLink[],
  isOpen: (id: string) => boolean,
): (VisibleLink & { taut: boolean })[] {
  return links.map((link) => ({
    ...link,
    taut: [link, ...link.edges].some(
      ({ source, target }) => isOpen(source ?? "") && isOpen(target ?? ""),
    ),
  }));
}

/** The links that join a node to its neighbours. Those of a pill beside it lead on to them. */
export function linksAround<Link extends { source: string; target: string }>(
  links: Link[],
  id: string,
  nodeOf: (id: string) => VisibleNode | undefined,
): Set<Link> {
  const side = (near: "source" | "target", far: "source" | "target") => {
    const own = links.filter((link) => link[near] === id);
    const pills = new Set(own.map((link) => link[far]).filter((x) => nodeOf(x)?.shape === "pill"));
    return [...own, ...links.filter((link) => pills.has(link[near]))];
  };
  return new Set([...side("target", "source"), ...side("source", "target")]);
}

/**
 * `sides` are those on which neighbours that are not fetched yet are offered. A process that only
 * repeats its one output becomes a badge on that card, unless `keepsPill` says otherwise.
 */
export function buildVisible(
  fetched: FetchedGraph,
  { nodes, steps }: Subgraph,
  sides: readonly Direction[],
  keepsPill: (process: ProcessNode) => boolean = () => false,
): VisibleGraph {
  const graph: VisibleGraph = { centre: fetched.anchor.id, nodes: new Map(), links: [] };
  const place = placesAmong(
    nodes.filter(isDataset),
    isDataset(fetched.anchor) ? fetched.anchor : undefined,
  );
  for (const node of nodes) addCard(graph, fetched, node, sides, place);

  const byProcess = new Map<ProcessNode, Step[]>();
  const direct: Step[] = [];
  for (const step of steps) {
    const process = fetched.nodes.get(step.process ?? "");
    const hasPill =
      process?.kind === "process" && (process.type !== "definition" || process === fetched.anchor);
    if (hasPill) append(byProcess, process, step);
    else direct.push(step);
  }
  const edgesOf = groupBy(fetched.edges, (edge) => edge.process);
  for (const [process, own] of byProcess) {
    const card = graph.nodes.get(own[0]?.target ?? "");
    const isFree = card?.shape === "card" && !card.process && !fetched.anchors.has(process.id);
    const edges = edgesOf.get(process.id) ?? [];
    if (isFree && !keepsPill(process) && onlyRepeats(process, edges, card.dataset)) {
      card.process = process;
      direct.push(...own);
    } else for (const group of groupBySources(own)) addPill(graph, fetched, process, group);
  }
  for (const alike of groupBy(direct, (step) => keyOf(step.source, step.target)).values()) {
    addLink(graph, alike[0]?.source ?? null, alike[0]?.target ?? null, alike);
  }
  for (const node of nodes.filter(isDataset)) {
    for (const side of sides) addFold(graph, fetched, node, side);
  }
  if (fetched.anchor.kind === "process") graph.centre = centralPill(graph, fetched.anchor);
  return graph;
}

/** A file or a dbt model is known by what it writes. Jobs, tasks and notebooks are not. */
function onlyRepeats(process: ProcessNode, edges: GraphEdge[], output: DatasetNode): boolean {
  if (edges.some(({ target }) => target !== output.id)) return false;
  // dbt's own events name a model `database.schema.project.model`.
  const { name } = process;
  const isModel =
    name.startsWith(`${output.catalog.name}.${output.schema.name}.`) &&
    name.endsWith(`.${output.label}`);
  return process.type === "query" || isModel || edges.every(({ origin }) => origin === "dbt");
}

/**
 * Gives each dataset's place, without the catalog or the schema that all of them are in. The
 * catalog of `home`, which the page's heading names, is left out in any case.
 */
export function placesAmong(
  datasets: DatasetNode[],
  home?: DatasetNode,
): (dataset: DatasetNode) => string {
  const placed = datasets.filter(({ kind }) => kind !== "dashboard");
  const share = (part: "catalog" | "schema") => new Set(placed.map((x) => x[part].id)).size === 1;
  if (share("schema")) return () => "";
  if (share("catalog")) return ({ schema }) => schema.name;
  return (dataset) =>
    (dataset.catalog.id === home?.catalog.id && dataset.schema.name) || placeOf(dataset);
}

function addCard(
  graph: VisibleGraph,
  fetched: FetchedGraph,
  node: GraphNode,
  sides: readonly Direction[],
  place: (dataset: DatasetNode) => string,
): void {
  if (node.kind === "process") return;
  const shared = {
    id: node.id,
    wave: fetched.waves.get(node) ?? 0,
    anchor: node === fetched.anchor,
  };
  if (node.kind === "restricted") {
    graph.nodes.set(node.id, { ...shared, shape: "restricted" });
    return;
  }
  const more: CardNode["more"] = {};
  for (const side of sides) {
    const remainder = fetched.remainders.get(node.id)?.[side];
    if (remainder && !remainder.folded) more[side] = remainder.count;
  }
  const atHome = isDataset(fetched.anchor) && fetched.anchor.schema.id === node.schema.id;
  graph.nodes.set(node.id, {
    ...shared,
    shape: "card",
    dataset: node,
    place: place(node),
    atHome,
    more,
  });
}

/** Targets share a pill only if they have the same sources, or it would join unrelated data. */
function groupBySources(steps: Step[]): Step[][] {
  const outputs = groupBy(steps, (step) => step.target).values();
  const sourcesKey = (output: Step[]) =>
    keyOf(...[...new Set(output.flatMap((step) => step.source ?? []))].sort());
  return [...groupBy(outputs, sourcesKey).values()].map((alike) => alike.flat());
}

function addPill(
  graph: VisibleGraph,
  fetched: FetchedGraph,
  process: ProcessNode,
  steps: Step[],
): void {
  const outputs = groupBy(steps, (step) => step.target);
  const id = keyOf(process.id, steps[0]?.target ?? null);
  const wave = steps
    .flatMap((step) => step.edges)
    .reduce((first, edge) => Math.min(first, fetched.waves.get(edge) ?? 0), Infinity);
  const anchor = fetched.anchors.has(process.id);
  graph.nodes.set(id, { id, shape: "pill", process, wave, anchor });
  for (const [source, read] of groupBy(steps, (step) => step.source)) {
    addLink(graph, source, id, read, outputs.has(source));
  }
  for (const [target, written] of outputs) addLink(graph, id, target, written);
}

function isManual({ edges, indirect }: Step): boolean {
  return !indirect && edges.some(({ origin }) => origin === "manual");
}

function addLink(
  graph: VisibleGraph,
  source: string | null,
  target: string | null,
  steps: Step[],
  feedback = false,
): void {
  if (source === null || target === null) return;
  const edges = [...new Set(steps.flatMap((step) => step.edges))];
  const restricted = [source, target].some((id) => graph.nodes.get(id)?.shape === "restricted");
  let style: VisibleLink["style"] = "plain";
  if (restricted) style = "indirect";
  else if (steps.some(isManual)) style = "manual";
  else if (steps.every((step) => step.process === null)) style = "indirect";
  else if (edges.every((edge) => edge.stale)) style = "stale";
  // The part that enters a pill is the one to run backward.
  const closes = steps.some((step) => step.closes && step.source === source);
  const id = keyOf("link", source, target);
  graph.links.push({ id, source, target, edges, style, feedback: feedback || closes });
}

function addFold(
  graph: VisibleGraph,
  fetched: FetchedGraph,
  owner: DatasetNode,
  direction: Direction,
): void {
  const remainder = fetched.remainders.get(owner.id)?.[direction];
  if (!remainder?.folded) return;
  const id = keyOf("fold", owner.id, direction);
  const wave = fetched.waves.get(owner) ?? 0;
  const { count } = remainder;
  graph.nodes.set(id, { id, shape: "fold", owner, direction, count, wave, anchor: false });
  if (direction === "upstream") addLink(graph, id, owner.id, []);
  else addLink(graph, owner.id, id, []);
}

/** A process with no edges, and no task that has any, is still drawn. */
function centralPill(graph: VisibleGraph, process: ProcessNode): string {
  const pills = [...graph.nodes.values()].filter((node) => node.anchor);
  const middle = pills[Math.floor((pills.length - 1) / 2)];
  if (middle) return middle.id;
  graph.nodes.set(process.id, { id: process.id, shape: "pill", process, wave: 0, anchor: true });
  return process.id;
}
