import { lookUp } from "../collections";
import type { Box, Point } from "../geometry";
import { breakCycles } from "./cycles";
import { BACKWARD_PORT_DROP, endHeight, planGutter, startHeight } from "./gutters";
import { assignHeights } from "./heights";
import { removeJogs } from "./jogs";
import { reserveLanes } from "./lanes";
import { orderLayers } from "./order";
import { assignRanks } from "./ranks";
import type { Layout, LayoutInput, PlacedBox, Rank, Route, Segment, Slot } from "./types";

const LOOP_REACH = 16;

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
  for (const slot of layers.flat()) slot.y -= anchorHeight;

  const { boxes, ranks, corners } = placeRanks(layers, anchor.rank);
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
    routes.set(id, loop(lookUp(boxes, source), lookUp(vertices, source).node.port));
  }
  return { boxes, routes, ranks };
}

function placeRanks(layers: Slot[][], anchorRank: number) {
  const plans = layers.map((layer) => ({
    layer,
    width: layer.reduce((widest, slot) => Math.max(widest, slot.node?.width ?? 0), 0),
    gutter: planGutter(layer),
  }));
  const boxes = new Map<string, PlacedBox>();
  const corners = new Map<Segment, Point[]>();
  let left = plans.slice(0, anchorRank).reduce((x, plan) => x - plan.width - plan.gutter.width, 0);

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
        { x: rank.right + arrive, y: endHeight(segment) },
      ]);
    }
    left = rank.right + gutter.width;
    return rank;
  });
  return { boxes, ranks, corners };
}

function loop(box: Box, port: number): Route {
  const [x, y] = [box.x + box.width, box.y + port];
  const [top, bottom] = [y - BACKWARD_PORT_DROP, y + BACKWARD_PORT_DROP];
  const points = [
    { x, y: top },
    { x: x + LOOP_REACH, y: top },
    { x: x + LOOP_REACH, y: bottom },
    { x, y: bottom },
  ];
  return { points, backward: true };
}
