/** Chooses how much of a large graph the first view shows, so that all of it can be read. */
import type { Graph } from "../../api/types";
import { type Margins, RIM, ZOOM } from "../canvas/camera";
import { boundsOf, grow, type Size } from "../geometry";
import { layOut } from "../layout/layout";
import type { Layout } from "../layout/types";
import {
  type Answer,
  type FetchedGraph,
  isDataset,
  mergeAnswers,
  mergeOwnLines,
} from "../model/fetched";
import { applyFilters } from "../model/filters";
import type { Rows } from "../model/rows";
import { inScope } from "../model/scope";
import { DIRECTIONS, type Growth, type View } from "../model/view";
import { buildVisible, type VisibleGraph, withTaut } from "../model/visible";
import { sizeNode } from "../scene/metrics";
import type { Measure } from "../scene/text";
import { FAN_OUT } from "./requests";

/** More cards than this fit on no screen. */
export const MAX_FITTED = 120;
/** The (+) buttons reach beyond the outer cards. */
const BUTTONS = 60;

export interface Room {
  screen: Size;
  margins: Margins;
  measure: Measure;
}

/** How wide a layout may be, and still be read whole. */
export function widthIn({ screen, margins }: Omit<Room, "measure">): number {
  return (screen.width - 2 * margins.x) / ZOOM.readable - BUTTONS;
}

/** Requests for the rest of the anchor's own neighbours, where a few more might still fit. */
export function restOfNeighbours({ anchor, nodes }: Graph): Growth[] {
  const node = nodes.find(({ id }) => id === anchor);
  return DIRECTIONS.flatMap((direction): Growth[] => {
    const count = isDataset(node) ? node[`folded_${direction}`] : 0;
    return count > 0 && count <= FAN_OUT ? [{ kind: "all", dataset: anchor, direction }] : [];
  });
}

/**
 * Shows what fits: first the anchor's neighbours, then the `rest` of them, then one more step at a
 * time. The outer steps that do not fit are left to the (+) buttons, and so are the lines between
 * the neighbours if they would push one of them off the screen.
 */
export function fitted(view: View, first: Graph, rest: Answer[], room: Room): View {
  const { upstream, downstream } = view.depths;
  let depths = { upstream: Math.min(upstream, 1), downstream: Math.min(downstream, 1) };
  const later: Answer[] = [];
  const fitAt = (depths: View["depths"], answers: Answer[], merge = mergeAnswers) =>
    fitOf({ ...view, depths }, merge(within(first, depths), answers), room);
  const fitsAt = (...options: Parameters<typeof fitAt>) => isReadable(fitAt(...options));
  const ownLines =
    isDataset(first.nodes.find(({ id }) => id === first.anchor)) &&
    !fitsAt(depths, []) &&
    (fitsAt(depths, [], mergeOwnLines) ||
      (!fitAt(depths, []).fitsAcross && fitAt(depths, [], mergeOwnLines).fitsAcross));
  for (const answer of rest) {
    if (fitsAt(depths, [...later, answer], ownLines ? mergeOwnLines : mergeAnswers))
      later.push(answer);
  }
  const grown = { ...view, growth: [...view.growth, ...later.map(({ growth }) => growth)] };

  if (ownLines) return { ...grown, depths, unfolded: view.depths, ownLines };
  if (fitsAt(view.depths, later)) return grown;
  for (let depth = 2; depth <= Math.max(upstream, downstream); depth++) {
    for (const side of DIRECTIONS) {
      if (depths[side] !== depth - 1 || depth > view.depths[side]) continue;
      const deeper = { ...depths, [side]: depth };
      if (fitsAt(deeper, later)) depths = deeper;
    }
  }
  const isWhole = within(first, depths).nodes.length === first.nodes.length;
  return isWhole ? grown : { ...grown, depths, unfolded: view.depths };
}

function within(graph: Graph, depths: View["depths"]): Graph {
  const beyond = new Set<string | null>();
  for (const { id, kind, direction, distance } of graph.nodes) {
    if (kind !== "process" && direction && distance > depths[direction]) beyond.add(id);
  }
  const nodes = graph.nodes.flatMap((node) => {
    if (beyond.has(node.id)) return [];
    const isOutermost =
      isDataset(node) && node.direction && node.distance === depths[node.direction];
    return isOutermost ? { ...node, folded_upstream: 0, folded_downstream: 0 } : node;
  });
  const edges = graph.edges.filter(
    ({ source, target }) => !beyond.has(source) && !beyond.has(target),
  );
  return { ...graph, nodes, edges };
}

interface Fit {
  fitsAcross: boolean;
  fitsDown: boolean;
}

export const isReadable = ({ fitsAcross, fitsDown }: Fit): boolean => fitsAcross && fitsDown;

function fitOf(view: View, fetched: FetchedGraph, room: Room): Fit {
  const scoped = inScope(fetched, view.scope, null, view.depths);
  const shown = applyFilters(scoped, view.hidden, fetched);
  if (shown.nodes.filter(isDataset).length > MAX_FITTED)
    return { fitsAcross: false, fitsDown: false };
  return tryOut(
    buildVisible(fetched, shown, DIRECTIONS, () => view.processes),
    room,
  );
}

/** Lays a graph out, and says whether it can be read whole. With `rowsOf`, it is a trace. */
export function tryOut(
  graph: VisibleGraph,
  room: Room,
  rowsOf?: (id: string) => Rows | null,
): Fit & Pick<Layout, "boxes"> {
  const { screen, margins, measure } = room;
  const rows = new Map([...graph.nodes.keys()].map((id) => [id, rowsOf?.(id) ?? null]));
  const { boxes, routes } = layOut({
    nodes: [...graph.nodes.values()].map((x) => sizeNode(x, rows.get(x.id) ?? null, measure)),
    links: withTaut(graph.links, (id) => Boolean(rows.get(id))),
    anchor: graph.centre,
    unroll: "downstream",
    room: widthIn(room),
    framed: rowsOf !== undefined,
  });
  const corners = rowsOf ? [] : [...routes.values()].flatMap(({ points }) => points);
  const bounds = boundsOf([...boxes.values(), ...corners]);
  const { width, height } = rowsOf
    ? grow(bounds, RIM)
    : { ...bounds, width: bounds.width + BUTTONS - 1 };
  return {
    boxes,
    fitsAcross: width * ZOOM.readable <= screen.width - 2 * margins.x,
    fitsDown: height * ZOOM.readable <= screen.height - margins.top - margins.bottom,
  };
}
