/** The last stage: the explorer's scene gets counts on its links, and the faint links. */
import { lookUp } from "../explorer/collections";
import {
  type Box,
  boundsOf,
  distanceToSegment,
  grow,
  overlaps,
  type Point,
  pairs,
} from "../explorer/geometry";
import { flatten, routeCurve } from "../explorer/layout/curves";
import type { Layout } from "../explorer/layout/types";
import { BADGE, badgeShapes } from "../explorer/scene/marks";
import { HEADER } from "../explorer/scene/metrics";
import { mix, type Palette } from "../explorer/scene/palette";
import { FONTS, type Measure } from "../explorer/scene/text";
import type { Scene, Stroke } from "../explorer/scene/types";
import { formatCount } from "../ui/text";
import { edgesOf } from "./picture";
import type { Link, Shown } from "./shown";

/** Where along a line its count may stand, the best first. */
const SHARES = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9];

interface Tools {
  layout: Layout;
  palette: Palette;
  measure: Measure;
}

export function withCounts(scene: Scene, shown: Shown, faint: Link[], tools: Tools): Scene {
  const { palette, measure } = tools;
  const links = new Map(shown.links.map((link) => [link.id, link]));
  const most = Math.max(2, ...shown.links.map(({ count }) => count));
  const lines = scene.strokes.filter(({ id }) => links.has(id));
  const cards = [...scene.figures.values()].map(({ box }) => grow(box, 6));
  const taken: Box[] = [];

  const counted = (stroke: Stroke, isFaint: boolean): Stroke => {
    const link = links.get(stroke.id);
    const ends = [stroke.source, stroke.target].map((id) => scene.figures.get(id)?.node.shape);
    if (!link || ends.every((shape) => shape === "card")) return stroke;
    const text = formatCount(link.count);
    const width = Math.max(BADGE, Math.ceil(measure(text, FONTS.badge)) + 10);
    const others = isFaint
      ? []
      : lines.filter((x) => x !== stroke && overlaps(x.bounds, stroke.bounds));
    const box = placeCount(stroke, width, [...cards, ...taken], others);
    taken.push(box);
    if (isFaint) return { ...stroke, count: { text, box } };
    const badge = {
      text,
      fill: mix(palette("edge-entity"), palette("surface"), 0.8),
      ink: palette("text"),
    };
    return {
      ...stroke,
      count: { text, box },
      sign: badgeShapes(stroke.id, badge, box),
      width: Math.max(stroke.width, 1.3 + (1.7 * Math.log(link.count)) / Math.log(most)),
    };
  };
  const main = scene.strokes.map((stroke) => counted(stroke, false));
  const light = faint.map((link) => counted(faintStroke(link, tools), true));
  const bounds = boundsOf([scene.bounds, ...main.flatMap(({ count }) => count?.box ?? [])]);
  return { ...scene, strokes: [...light, ...main], bounds };
}

function faintStroke(link: Link, { layout, palette }: Tools): Stroke {
  const { id, source, target } = link;
  const end = (card: string) => {
    const box = lookUp(layout.boxes, card);
    return { box, y: box.y + Math.min(box.height, HEADER) - 10 };
  };
  const points = routeCurve(layout.ranks, end(source), end(target));
  return {
    ...{ id, source, target, points, edges: edgesOf(link), bounds: grow(boundsOf(points), 1) },
    ...{
      curved: true,
      standsIn: true,
      meaning: "flow",
      width: 1,
      dash: null,
      glow: false,
      layer: 0,
    },
    ...{ colour: mix(palette("edge-entity"), palette("canvas"), 0.78), mark: null, sign: [] },
  };
}

/** On a stretch that the line has to itself, clear of cards and of other counts. */
function placeCount(stroke: Stroke, width: number, taken: Box[], others: Stroke[]): Box {
  const pieces = pairs(stroke.curved ? flatten(stroke.points, 2) : stroke.points);
  const spots = SHARES.flatMap((share) =>
    pieces.map(([a, b]) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share })),
  );
  const boxAt = ({ x, y }: Point) => ({ x: x - width / 2, y: y - BADGE / 2, width, height: BADGE });
  const rivals = others.flatMap(({ points }) => pairs(points));
  let [best, least] = [boxAt(stroke.points[0] ?? { x: 0, y: 0 }), Infinity];
  for (const spot of spots) {
    const box = boxAt(spot);
    const nearest = rivals.reduce((x, [a, b]) => Math.min(x, distanceToSegment(spot, a, b)), BADGE);
    const cost = BADGE - nearest + 2 * BADGE * taken.filter((x) => overlaps(x, box)).length;
    if (cost < least) [best, least] = [box, cost];
    if (cost === 0) break;
  }
  return best;
}
