import { lookUp } from "../collections";
import { type Box, clamp, type Point } from "../geometry";
import { breakCycles } from "./cycles";
import { BACKWARD_PORT_DROP, endHeight, type Gutter, planGutter, startHeight } from "./gutters";
import { assignHeights } from "./heights";
import { removeJogs } from "./jogs";
import { reserveLanes } from "./lanes";
import { orderLayers } from "./order";
import { assignRanks } from "./ranks";
import type { Layout, LayoutInput, PlacedBox, Rank, Route, Segment, Slot } from "./types";

const NEARLY = 1.4;
const LOOP_REACH = { x: 14, y: 8 };

/** Places nodes in ranks from left to right, and routes every link around them. */
export function layOut(input: LayoutInput): Layout {
  const { vertices, arcs } = breakCycles(input);
  const anchor = lookUp(vertices, input.anchor);
  assignRanks([...vertices.values()], anchor);
  const { layers: unordered, slots, chains } = reserveLanes([...vertices.values()], arcs);
  const layers = orderLayers(unordered, lookUp(slots, anchor));
  assignHeights(layers);
  removeJogs(layers);
  const anchorHeight = lookUp(slots, anchor).y;
  for (const slot of layers.flat()) slot.y = (slot.y - anchorHeight) * (input.stretch ?? 1);

  const { boxes, ranks, corners } = placeRanks(layers, anchor.rank, input);
  const routes = new Map<string, Route>();
  for (const [arc, chain] of chains) {
    const [from, to] = [lookUp(boxes, arc.from.node.id), lookUp(boxes, arc.to.node.id)];
    const drop = arc.backward ? BACKWARD_PORT_DROP : 0;
    const points = [
      { x: from.x + from.width, y: from.y + arc.from.node.port + drop },
      ...chain.flatMap((segment) => corners.get(segment) ?? []),
      { x: to.x, y: to.y + arc.to.node.port + drop },
    ];
    routes.set(arc.id, {
      points: arc.backward ? points.reverse() : points,
      backward: arc.backward,
    });
  }
  for (const { id, source, target } of input.links) {
    if (source !== target) continue;
    routes.set(id, loop(lookUp(boxes, source)));
  }
  return { boxes, routes, ranks };
}

function placeRanks(
  layers: Slot[][],
  anchorRank: number,
  { leastGutter = 0, room, framed }: LayoutInput,
) {
  const plans = layers.map((layer) => ({
    layer,
    width: layer.reduce((widest, slot) => Math.max(widest, slot.node?.width ?? 0), 0),
    gutter: planGutter(layer, leastGutter),
  }));
  const share = room === undefined ? 0 : shareOfExtra(plans, room, framed);
  const widthOf = ({ width, extra }: Gutter) => width + Math.floor(extra * share);
  const boxes = new Map<string, PlacedBox>();
  const corners = new Map<Segment, Point[]>();
  let left = plans
    .slice(0, anchorRank)
    .reduce((x, plan) => x - plan.width - widthOf(plan.gutter), 0);

  const ranks = plans.map(({ layer, width: rankWidth, gutter }, index) => {
    const rank: Rank = { left, right: left + rankWidth, boxes: [] };
    for (const { node, y } of layer) {
      if (!node) continue;
      const width = node.pill ? node.width : rankWidth;
      const x = left + (rankWidth - width) / 2;
      const box = { x, y: y - node.port, width, height: node.height, rank: index };
      boxes.set(node.id, box);
      rank.boxes.push(box);
    }
    for (const [segment, [leave, arrive]] of gutter.turns) {
      corners.set(segment, [
        { x: rank.right + leave, y: startHeight(segment) },
        { x: rank.right + widthOf(gutter) - arrive, y: endHeight(segment) },
      ]);
    }
    left = rank.right + widthOf(gutter);
    return rank;
  });
  return { boxes, ranks, corners };
}

/** Gutters give up their extra width only if that brings the diagram into its room, or nearly. */
function shareOfExtra(
  plans: { width: number; gutter: Gutter }[],
  room: number,
  framed = false,
): number {
  let [least, extra] = [-(plans.at(-1)?.gutter.width ?? 0), 0];
  for (const { width, gutter } of plans) {
    least += width + gutter.width;
    extra += gutter.extra;
  }
  return least > room * NEARLY && !framed ? 1 : clamp((room - least) / (extra || 1), 0, 1);
}

/** Round the bottom right corner, clear of the edges that leave the node. */
function loop(box: Box): Route {
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const { x, y } = LOOP_REACH;
  const points = [
    { x: right - 2 * x, y: bottom },
    { x: right - 2 * x, y: bottom + y },
    { x: right + x, y: bottom + y },
    { x: right + x, y: bottom - y },
    { x: right, y: bottom - y },
  ];
  return { points, backward: true };
}
