/** Turns links and column flows into lines. */
import type { Flow, GraphEdge } from "../../api/types";
import { groupBy, keyOf, lookUp } from "../collections";
import {
  boundsOf,
  centreOf,
  distanceToSegment,
  grow,
  overlaps,
  type Point,
  pairs,
} from "../geometry";
import { type CurveEnd, flatten, routeCurve } from "../layout/curves";
import type { Layout } from "../layout/types";
import { bridgedFlows, flowKey, type Highlight, isInfluence } from "../model/highlight";
import { type Mark, type Marks, markOfEdges } from "../model/marks";
import type { Rows } from "../model/rows";
import { linksAround, type VisibleGraph, type VisibleLink } from "../model/visible";
import { MARK_STYLES, middleOf, signAt } from "./marks";
import { faceOf, rowBox } from "./metrics";
import { mix, type Palette } from "./palette";
import type { Measure } from "./text";
import type { Scene, Stroke } from "./types";

/** Column edges meet a header this far above its foot, and so below its entity edges. */
const HEADER_PORT = 10;
const DASHES: Record<VisibleLink["style"], Stroke["dash"]> = {
  plain: null,
  indirect: [5, 4],
  stale: [2, 4],
  manual: [10, 3],
};

export interface StrokeInput {
  graph: VisibleGraph;
  layout: Layout;
  rows: Map<string, Rows>;
  flows: Flow[];
  influences: boolean;
  highlight: Highlight | null;
  marks: Marks;
  /** The ID of a node or of a stroke. */
  selected: string | null;
  palette: Palette;
  measure: Measure;
  /** Only a path is drawn, so its column edges need no entity edges beside them. */
  onlyPath?: boolean;
}

/** From the bottom up. */
export function strokesOf(input: StrokeInput): Stroke[] {
  const pairOf = ({ source, target }: Stroke) => keyOf(source, target);
  let [links, flows] = [linkStrokes(input), flowStrokes(input)];
  if (input.onlyPath) {
    const traced = new Set(flows.filter(({ meaning }) => meaning === "traced").map(pairOf));
    const doubled = new Set(links.filter((x) => !x.mark && traced.has(pairOf(x))).map(pairOf));
    links = links.filter((link) => !doubled.has(pairOf(link)));
    flows = flows.map((flow) => ({ ...flow, standsIn: doubled.has(pairOf(flow)) }));
  }
  return [...links, ...flows].sort((a, b) => a.layer - b.layer);
}

export function isOnPath(link: VisibleLink, highlight: Highlight): boolean {
  return link.edges.some((edge) => highlight.pairs.has(keyOf(edge.source, edge.target)));
}

type Line = Omit<Stroke, "mark" | "sign">;

/** A traced or chosen line keeps its colour, unless it is marked as removed. */
function marked(line: Line, mark: Mark | null, palette: Palette): Stroke {
  if (!mark) return { ...line, mark, sign: [] };
  const middle = middleOf(line.curved ? flatten(line.points) : line.points);
  return {
    ...line,
    mark,
    sign: signAt(line.id, mark, middle, palette),
    colour: line.glow && mark !== "removed" ? line.colour : palette(MARK_STYLES[mark].ink),
    width: Math.max(line.width, 2),
    dash: mark === "removed" ? [4, 4] : line.dash,
    // Where it overlaps an unchanged line, the unchanged one is drawn on top.
    layer: line.glow || line.curved ? Math.max(line.layer, 3) : 1,
  };
}

function linkStrokes({
  graph,
  layout,
  highlight,
  marks,
  selected,
  palette,
}: StrokeInput): Stroke[] {
  const anchor = graph.nodes.get(graph.centre)?.anchor ? graph.centre : "";
  const own = linksAround(graph.links, anchor, (id) => graph.nodes.get(id));
  return graph.links.map((link) => {
    const { id, source, target, edges } = link;
    const { points, backward } = lookUp(layout.routes, id);
    const chosen = selected === id;
    const touched = chosen || (!highlight && own.has(link));
    const dimmed = !chosen && highlight !== null && !isOnPath(link, highlight);
    let colour = palette("edge-entity");
    if (backward) colour = palette("kind-volume");
    else if (link.style === "manual" && !chosen) colour = palette("edge-manual");
    else if (touched) colour = chosen ? palette("accent") : mix(colour, palette("text"), 0.45);
    else if (!highlight) colour = mix(colour, palette("canvas"), 0.2);
    if (dimmed) colour = mix(colour, palette("canvas"), 0.5);
    const line: Line = {
      id,
      source,
      target,
      edges,
      points,
      bounds: grow(boundsOf(points), 1),
      curved: false,
      meaning: backward ? "cycle" : link.style === "plain" ? "flow" : link.style,
      colour,
      width: chosen ? 2.5 : touched ? 1.7 : 1.4,
      dash: DASHES[link.style],
      glow: chosen,
      layer: touched ? 4 : dimmed ? 0 : 2,
    };
    return marked(line, markOfEdges(marks, edges), palette);
  });
}

function flowStrokes(input: StrokeInput): Stroke[] {
  const { layout, highlight, palette } = input;
  if (input.rows.size === 0 && !highlight) return [];
  const edgesByPair = groupBy(
    new Set(input.graph.links.flatMap((link) => link.edges)),
    (edge: GraphEdge) => keyOf(edge.source, edge.target),
  );
  const bridged = new Set(highlight ? bridgedFlows(highlight, input.graph) : []);
  for (const { source, target, edges } of bridged.size > 0 ? input.graph.links : []) {
    if (!edgesByPair.has(keyOf(source, target))) edgesByPair.set(keyOf(source, target), edges);
  }
  const strokes = new Map<string, Stroke>();
  // Flows on the traced path come first, so they win when several flows share one line.
  for (const flow of [...(highlight?.flows.values() ?? []), ...bridged, ...input.flows]) {
    const edges = edgesByPair.get(keyOf(flow.source.dataset, flow.target.dataset));
    const [from, to] = [endOf(flow.source, input), endOf(flow.target, input)];
    const influence = isInfluence(flow);
    if (!edges || !from || !to || (influence && !input.influences)) continue;
    const traced = bridged.has(flow) || (highlight?.flows.has(flowKey(flow)) ?? false);
    const betweenRows = from.onRow && (to.onRow || influence);
    if (!traced && !betweenRows && (highlight || !(from.onRow || to.onRow))) continue;
    const [source, target] = [flow.source.dataset, flow.target.dataset];
    const id = keyOf("flow", source, from.y - from.box.y, target, to.y - to.box.y, influence);
    if (strokes.has(id)) continue;

    const strong = traced || input.selected === id;
    const faint = highlight !== null || !betweenRows;
    const points = routeCurve(layout.ranks, from, to);
    let colour = palette(faint ? "edge-column-dimmed" : "edge-column");
    if (strong) colour = palette("accent");
    else if (flow.manual) colour = mix(palette("edge-manual"), palette("canvas"), faint ? 0.6 : 0);
    const line: Line = {
      id,
      source,
      target,
      edges,
      points,
      bounds: grow(boundsOf(points), 1),
      curved: true,
      meaning: influence ? "influence" : traced ? "traced" : flow.manual ? "manual" : "column",
      colour,
      width: strong && !influence ? 2.5 : 1.5,
      dash: influence || bridged.has(flow) ? [6, 4] : flow.manual ? DASHES.manual : null,
      glow: strong && !influence,
      layer: strong ? 5 : faint ? 1 : 3,
    };
    // A shared line is marked as removed only if all its flows are: removed ones are sorted last.
    const mark = input.marks.flows.get(flowKey(flow)) ?? null;
    strokes.set(id, marked(line, betweenRows || mark === "removed" ? mark : null, palette));
  }
  return [...strokes.values()];
}

/** A column's row; failing that, the note that counts it, or its card's header. */
function endOf(
  { dataset, column }: Flow["target"],
  { graph, layout, rows: allRows, measure }: StrokeInput,
): (CurveEnd & { onRow: boolean }) | null {
  const box = layout.boxes.get(dataset);
  if (!box) return null;
  const rows = allRows.get(dataset);
  const face = faceOf(lookUp(graph.nodes, dataset), rows ?? null, measure);
  const index = rows?.columns.findIndex(({ name }) => name === column) ?? -1;
  if (!rows || column === null || (index < 0 && rows.columns.length === rows.total)) {
    return { box, y: box.y + face.header - HEADER_PORT, onRow: false };
  }
  const { y } = centreOf(rowBox(box, face, index < 0 ? rows.columns.length : index));
  return { box, y, onRow: index >= 0 };
}

/** The nearest stroke within `reach`; of those that share a line, the one on top. */
export function strokeAt(scene: Scene, point: Point, reach: number): Stroke | null {
  const around = grow({ ...point, width: 0, height: 0 }, reach);
  let [nearest, least]: [Stroke | null, number] = [null, reach];
  for (const stroke of scene.strokes) {
    if (stroke.edges.length === 0 || !overlaps(stroke.bounds, around)) continue;
    for (const [from, to] of pairs(stroke.curved ? flatten(stroke.points) : stroke.points)) {
      const away = distanceToSegment(point, from, to);
      if (away <= least) [nearest, least] = [stroke, away];
    }
  }
  return nearest;
}
