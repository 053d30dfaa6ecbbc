/** The third stage: cards and links become a graph that the explorer's layout can place. */

import { isReference } from "../api/references";
import type { DatasetNode, GraphEdge } from "../api/types";
import { fitting, ZOOM } from "../explorer/canvas/camera";
import { append, groupBy, lookUp, reach } from "../explorer/collections";
import { type Box, boundsOf, grow } from "../explorer/geometry";
import { layOut } from "../explorer/layout/layout";
import type { VisibleGraph, VisibleLink, VisibleNode } from "../explorer/model/visible";
import { BADGE } from "../explorer/scene/marks";
import { sizeNode } from "../explorer/scene/metrics";
import { type Room, widthIn } from "../explorer/state/folding";
import { AT_FIRST, type Opened } from "./address";
import { captionOfCard } from "./captions";
import type { Item, Tree } from "./items";
import { type Card, type Link, openAtFirst, type Shown, show } from "./shown";

/** Room for a count on each link. */
export const GUTTER = 62;
/** Lines for each card. The lighter links beyond this are drawn faint. */
const LINES = 1.7;
const LEAST_LINES = 16;
/** The numbers of cards, and of columns, that the first view tries. */
const ROOMS = [18, 15, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4];
const RANKS = [Infinity, 7, 6, 5, 4, 3];
const SPARSE = 6;
const STRETCHES = [1.7, 1.5, 1.3, 1.15];
/** With more `links` for each card, a view has fewer `cards`, and fewer `around` what is opened. */
const TANGLED = { links: 3.2, cards: 12, around: 6, ranks: 6 };

export interface Picture {
  graph: VisibleGraph;
  /** The links that the layout does not follow. */
  faint: Link[];
}

/** How much the first view holds: its cards, and the most columns that they may stand in. */
export interface Fit {
  /** The groups that start open. */
  first: ReadonlySet<string>;
  cards: number;
  ranks: number;
}

function nodeOf(card: Card, namesakes: Card[]): VisibleNode {
  const { id, dataset, group } = card.item;
  const caption = captionOfCard(card, namesakes);
  const shared = { id, wave: 0, anchor: false };
  if (!dataset || !group) return { ...shared, shape: "group", caption, stacked: true };
  const { source, catalog, schema } = group;
  const node: DatasetNode = {
    ...{ ...dataset, source, catalog, schema, reference: isReference(source), format: null },
    ...{ direction: null, distance: 0, can_modify: false, column_count: 0 },
    ...{ upstream_count: 0, downstream_count: 0, folded_upstream: 0, folded_downstream: 0 },
  };
  return { ...shared, shape: "card", dataset: node, place: caption.subtitle, more: {} };
}

/** The scene joins column flows to links by their edges, and lets only such links be pressed. */
export function edgesOf({ id, source, target }: Link): GraphEdge[] {
  return [{ id, source, target, process: null, origin: "sql", stale: false }];
}

/**
 * Groups often feed each other both ways, and nearly all may be joined. The heaviest links decide
 * the layout, as long as they close no cycle and keep it within `ranks` columns.
 */
function mainLinks({ cards, links }: Shown, ranks: number): Set<Link> {
  const types = ({ source, target }: Link) =>
    [source, target].map((id) => lookUp(cards, id).item.type);
  const tier = (link: Link) => {
    if (types(link).every((type) => type === "dataset")) return 0;
    if (types(link).includes("rest")) return 4;
    return 3 - [link.source, link.target].filter((id) => lookUp(cards, id).asked).length;
  };
  const main = new Set<Link>();
  const [after, before] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const longest = (
    id: string,
    next: Map<string, string[]>,
    known = new Map<string, number>(),
  ): number => {
    if (known.has(id)) return known.get(id) ?? 0;
    known.set(id, 0);
    known.set(id, 1 + Math.max(0, ...(next.get(id) ?? []).map((x) => longest(x, next, known))));
    return known.get(id) ?? 0;
  };
  const offer = (link: Link) => {
    const { source, target } = link;
    const isRefused = () =>
      reach([target], (id) => after.get(id) ?? []).has(source) ||
      (tier(link) > 1 && longest(source, before) + longest(target, after) > ranks);
    if (main.has(link) || (tier(link) > 0 && isRefused())) return;
    main.add(link);
    append(after, source, target);
    append(before, target, source);
  };
  const ordered = links.toSorted((a, b) => tier(a) - tier(b) || b.count - a.count);
  for (const link of ordered) {
    const isNeeded = !after.has(link.source) || !before.has(link.target);
    if (tier(link) === 0 || isNeeded || main.size < Math.max(LINES * cards.size, LEAST_LINES))
      offer(link);
  }
  return main;
}

export function pictureOf(shown: Shown, ranks: number, allLinks: boolean): Picture {
  const byTitle = groupBy(shown.cards.values(), ({ item }) => item.title);
  const nodes = new Map(
    [...shown.cards].map(([id, card]) => [id, nodeOf(card, lookUp(byTitle, card.item.title))]),
  );
  const main = allLinks ? new Set(shown.links) : mainLinks(shown, ranks);
  const links = [...main].map((link): VisibleLink => {
    const { id, source, target } = link;
    return { id, source, target, edges: edgesOf(link), style: "plain", feedback: false };
  });
  const centre = links[0]?.source ?? [...nodes.keys()][0] ?? "";
  return { graph: { centre, nodes, links }, faint: shown.links.filter((link) => !main.has(link)) };
}

const isTangled = ({ cards, links }: Shown) => links.length > TANGLED.links * cards.size;

/**
 * What the user opens may grow beyond the screen. In a tangle it would be lost, so there the rest
 * is folded further and kept narrow.
 */
export function unfold(
  tree: Tree,
  { first, cards, ranks }: Fit,
  opened: Opened,
): { shown: Shown; ranks: number } {
  const shown = show(tree, first, opened, cards);
  if (opened.open.length === 0) return { shown, ranks };
  if (!isTangled(shown)) return { shown, ranks: Infinity };
  return {
    shown: show(tree, first, opened, Math.min(cards, TANGLED.around)),
    ranks: TANGLED.ranks,
  };
}

function boundsOfGraph({ nodes, links, centre }: VisibleGraph, room: Room, stretch = 1): Box {
  const { boxes, routes } = layOut({
    nodes: [...nodes.values()].map((node) => sizeNode(node, null, room.measure)),
    ...{
      links,
      anchor: centre,
      unroll: "downstream",
      leastGutter: GUTTER,
      stretch,
      room: widthIn(room),
    },
  });
  return grow(
    boundsOf([...boxes.values(), ...[...routes.values()].flatMap((x) => x.points)]),
    BADGE / 2,
  );
}

const zoomOf = (graph: VisibleGraph, room: Room, stretch = 1) =>
  fitting(boundsOfGraph(graph, room, stretch), room.screen, room.margins).zoom;

function fits(shown: Shown, ranks: number, room: Room): boolean {
  return zoomOf(pictureOf(shown, ranks, false).graph, room) >= ZOOM.readable;
}

/** Lines and their counts are easier to tell apart when the rows use all the height that there is. */
export function stretchOf(graph: VisibleGraph, room: Room): number {
  const zoom = zoomOf(graph, room);
  if (zoom < ZOOM.readable) return 1;
  return (
    STRETCHES.find(
      (stretch) => zoomOf(graph, room, stretch) >= Math.max(0.95 * zoom, ZOOM.readable),
    ) ?? 1
  );
}

/** Folds the first view until all of it can be read. */
export function fit(tree: Tree, room: Room): Fit {
  const first = openAtFirst(tree);
  for (const cards of ROOMS) {
    const shown = show(tree, first, AT_FIRST, cards);
    if (cards > TANGLED.cards && isTangled(shown)) continue;
    const ranks = RANKS.find((most) => fits(shown, most, room));
    if (ranks === Infinity && shown.cards.size <= SPARSE) return withEnds(tree, first, shown, room);
    if (ranks) return { first, cards, ranks };
  }
  // Nothing fits a phone, and there it is better to pan than to see almost nothing.
  return { first, cards: TANGLED.cards, ranks: TANGLED.ranks };
}

/** A sparse view opens the group in which most lineage ends, if there is room for all of it. */
function withEnds(tree: Tree, first: Set<string>, shown: Shown, room: Room): Fit {
  const inflow = ({ id }: Item) =>
    shown.links.reduce(
      (sum, x) => sum + x.count * (Number(x.target === id) - Number(x.source === id)),
      0,
    );
  const [end] = [...shown.cards.values()]
    .map(({ item }) => item)
    .filter((item) => !item.group && !item.outside && item.type !== "rest" && inflow(item) > 0)
    .sort((a, b) => inflow(b) - inflow(a));
  const plain = { first, cards: Math.max(...ROOMS), ranks: Infinity };
  if (!end || shown.cards.size + end.children().length > plain.cards) return plain;
  const fuller = new Set([...first, end.id]);
  return fits(show(tree, fuller, AT_FIRST, plain.cards), Infinity, room)
    ? { ...plain, first: fuller }
    : plain;
}
