import { lookUp } from "../collections";
import type { Arc, LayoutNode, Segment, Slot, Vertex } from "./types";

export interface Layers {
  /** The slots of each rank. */
  layers: Slot[][];
  slots: Map<Vertex, Slot>;
  /** Each arc's segments, from left to right. */
  chains: Map<Arc, Segment[]>;
}

/**
 * Cuts arcs into one segment for each gutter, and reserves a lane in each rank that they pass.
 * Arcs from one node share their lanes, so a hub needs one lane and not one for each consumer.
 */
export function reserveLanes(vertices: Vertex[], arcs: Arc[]): Layers {
  const layers: Slot[][] = [];
  const addSlot = (rank: number, node: LayoutNode | null, wave: number): Slot => {
    const slot = { node, wave, left: [], right: [], order: -1, y: 0 };
    layers[rank] ??= [];
    layers[rank].push(slot);
    return slot;
  };
  const slots = new Map(
    vertices.map((vertex) => [vertex, addSlot(vertex.rank, vertex.node, vertex.node.wave)]),
  );
  const forwardTrunks = new Map<Vertex, Segment[]>();
  const backwardTrunks = new Map<Vertex, Segment[]>();
  const chains = new Map<Arc, Segment[]>();

  for (const arc of [...arcs].sort((a, b) => waveOf(a) - waveOf(b))) {
    const trunks = arc.backward ? backwardTrunks : forwardTrunks;
    const trunk = trunks.get(arc.from) ?? [];
    trunks.set(arc.from, trunk);
    const start = lookUp(slots, arc.from);
    const lanes = arc.to.rank - arc.from.rank - 1;
    while (trunk.length < lanes) {
      const lane = addSlot(arc.from.rank + trunk.length + 1, null, waveOf(arc));
      trunk.push(join(trunk.at(-1)?.to ?? start, lane, arc));
    }
    const shared = trunk.slice(0, lanes);
    for (const segment of shared) segment.taut ||= arc.taut;
    chains.set(arc, [...shared, join(shared.at(-1)?.to ?? start, lookUp(slots, arc.to), arc)]);
  }
  return { layers, slots, chains };
}

function waveOf(arc: Arc): number {
  return Math.max(arc.from.node.wave, arc.to.node.wave);
}

function join(from: Slot, to: Slot, arc: Arc): Segment {
  const segment = { from, to, wave: waveOf(arc), backward: arc.backward, taut: arc.taut };
  from.right.push(segment);
  to.left.push(segment);
  return segment;
}
