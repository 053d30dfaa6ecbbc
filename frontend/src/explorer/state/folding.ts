/** Chooses how much of a large graph the first view shows, so that all of it can be read. */
import type { Graph } from "../../api/types";
import { fitting, type Margins, ZOOM } from "../canvas/camera";
import { boundsOf, type Size } from "../geometry";
import { layOut } from "../layout/layout";
import { type Answer, type FetchedGraph, isDataset, mergeAnswers } from "../model/fetched";
import { applyFilters } from "../model/filters";
import { inScope } from "../model/scope";
import { DIRECTIONS, type Growth, type View } from "../model/view";
import { buildVisible } from "../model/visible";
import { sizeNode } from "../scene/metrics";
import type { Measure } from "../scene/text";
import { FAN_OUT } from "./requests";

/** More cards than this fit on no screen. */
const MAX_FITTED = 120;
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
 * time. The outer steps that do not fit are left to the (+) buttons.
 */
export function fitted(view: View, first: Graph, rest: Answer[], room: Room): View {
  const { upstream, downstream } = view.depths;
  let depths = { upstream: Math.min(upstream, 1), downstream: Math.min(downstream, 1) };
  const later: Answer[] = [];
  const fitsAt = (depths: View["depths"], answers: Answer[]) =>
    fits({ ...view, depths }, mergeAnswers(within(first, depths), answers), room);
  for (const answer of rest) if (fitsAt(depths, [...later, answer])) later.push(answer);
  const grown = { ...view, growth: [...view.growth, ...later.map(({ growth }) => growth)] };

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

function fits(view: View, fetched: FetchedGraph, { screen, margins, measure }: Room): boolean {
  const scoped = inScope(fetched, view.scope, null, view.depths);
  const shown = applyFilters(scoped, view.hidden, fetched);
  if (shown.nodes.filter(isDataset).length > MAX_FITTED) return false;
  const { nodes, links, centre } = buildVisible(fetched, shown, DIRECTIONS, () => view.processes);
  const sized = [...nodes.values()].map((node) => sizeNode(node, null, measure));
  const { boxes, routes } = layOut({
    nodes: sized,
    links,
    anchor: centre,
    unroll: "downstream",
    room: widthIn({ screen, margins }),
  });
  const bounds = boundsOf([...boxes.values(), ...[...routes.values()].flatMap((x) => x.points)]);
  return (
    fitting({ ...bounds, width: bounds.width + BUTTONS - 1 }, screen, margins).zoom >= ZOOM.readable
  );
}
