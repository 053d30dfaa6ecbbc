/** Chooses how much of a large graph the first view shows, so that all of it can be read. */
import type { Graph } from "../../api/types";
import { fitting, type Margins, ZOOM } from "../canvas/camera";
import { boundsOf, type Size } from "../geometry";
import { layOut } from "../layout/layout";
import { isDataset, mergeAnswers } from "../model/fetched";
import { applyFilters } from "../model/filters";
import { inScope } from "../model/scope";
import { DIRECTIONS, type View } from "../model/view";
import { buildVisible } from "../model/visible";
import { sizeNode } from "../scene/metrics";
import type { Measure } from "../scene/text";

/** Up to `always` cards are followed easily by panning. More than `never` fit on no screen. */
const SHOWN_WHOLE = { always: 20, never: 120 };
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

/** Leaves out the outermost steps until the rest fits. The anchor's own neighbours always stay. */
export function folded(view: View, first: Graph, room: Room): View {
  const cards = first.nodes.filter(isDataset).length;
  if (cards <= SHOWN_WHOLE.always || fits(view, first, room)) return view;
  const { upstream, downstream } = view.depths;
  let depths = { upstream: Math.min(upstream, 1), downstream: Math.min(downstream, 1) };
  for (let depth = 2; depth <= Math.max(upstream, downstream); depth++) {
    for (const side of DIRECTIONS) {
      if (depths[side] !== depth - 1 || depth > view.depths[side]) continue;
      const deeper = { ...depths, [side]: depth };
      if (fits({ ...view, depths: deeper }, within(first, deeper), room)) depths = deeper;
    }
  }
  const isWhole = within(first, depths).nodes.length === first.nodes.length;
  return isWhole ? view : { ...view, depths, unfolded: view.depths };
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

function fits(view: View, answer: Graph, { screen, margins, measure }: Room): boolean {
  const fetched = mergeAnswers(answer, []);
  const scoped = inScope(fetched, view.scope, null, view.depths);
  const shown = applyFilters(scoped, view.hidden, fetched.anchors);
  if (shown.nodes.filter(isDataset).length > SHOWN_WHOLE.never) return false;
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
