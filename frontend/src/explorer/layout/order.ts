import type { Slot } from "./types";

const FIRST_WAVE_SWEEPS = 12;
const LATER_WAVE_SWEEPS = 4;
const SIFTING_SWEEPS = 4;
/** How many places a slot may move at once. It bounds the cost of a very tall rank. */
const REACH = { near: 8, far: 60 };
/** A small graph can afford several starts, and in a small graph every crossing is noticed. */
const STARTS = { most: 16, slotsInAll: 800 };

type Side = "left" | "right";

/** Orders each rank for few crossings. Each wave is fitted in among the ones before it. */
export function orderLayers(layers: Slot[][], anchor: Slot): Slot[][] {
  const discovery = discoveryOrder(layers, anchor);
  const byDiscovery = (a: Slot, b: Slot) => (discovery.get(a) ?? 0) - (discovery.get(b) ?? 0);
  const waves = [...new Set(layers.flat().map((slot) => slot.wave))].sort((a, b) => a - b);
  let ordered: Slot[][] = layers.map(() => []);
  for (const wave of waves) {
    const grown = layers.map((layer, rank) => [
      ...(ordered[rank] ?? []),
      ...layer.filter((slot) => slot.wave === wave).sort(byDiscovery),
    ]);
    ordered =
      wave === waves[0] ? bestOfStarts(grown, wave) : bestOfSweeps(grown, wave, LATER_WAVE_SWEEPS);
  }
  return ordered;
}

/** Depth first from the anchor, which alone draws a tree with no crossing. */
function discoveryOrder(layers: Slot[][], anchor: Slot): Map<Slot, number> {
  const found = new Map<Slot, number>();
  const stack = [...layers.flat().reverse(), anchor];
  for (let slot = stack.pop(); slot; slot = stack.pop()) {
    if (found.has(slot)) continue;
    found.set(slot, found.size);
    // Never step back from a later wave, or it would change the order of an earlier one.
    const { wave } = slot;
    const next = [...slot.left.map(({ from }) => from), ...slot.right.map(({ to }) => to)];
    for (const neighbour of next.reverse()) if (neighbour.wave >= wave) stack.push(neighbour);
  }
  return found;
}

function bestOfStarts(layers: Slot[][], wave: number): Slot[][] {
  const starts = Math.min(Math.floor(STARTS.slotsInAll / layers.flat().length), STARTS.most);
  let best = bestOfSweeps(layers, wave, FIRST_WAVE_SWEEPS);
  let fewest = countCrossings(best);
  // A fixed seed, so that a link always opens the same picture.
  let seed = 1;
  const shuffled = (layer: Slot[]) => {
    const mixed: Slot[] = [];
    for (const slot of layer) {
      seed = (seed * 48271) % 2147483647;
      mixed.splice(seed % (mixed.length + 1), 0, slot);
    }
    return mixed;
  };
  for (let start = 1; start < starts && fewest > 0; start++) {
    const tried = bestOfSweeps(layers.map(shuffled), wave, LATER_WAVE_SWEEPS);
    const crossings = countCrossings(tried);
    if (crossings < fewest) [best, fewest] = [tried, crossings];
  }
  best.forEach(renumber);
  return best;
}

function bestOfSweeps(layers: Slot[][], wave: number, sweeps: number): Slot[][] {
  layers.forEach(renumber);
  let best = layers.map((layer) => [...layer]);
  let fewest = countCrossings(layers);
  for (let sweep = 0; sweep < sweeps && fewest > 0; sweep++) {
    const side = sweep % 2 === 0 ? "left" : "right";
    for (const layer of side === "left" ? layers : [...layers].reverse()) {
      sortByBarycentre(layer, side, wave);
    }
    for (const layer of layers) sift(layer, wave, REACH.near);
    const crossings = countCrossings(layers);
    if (crossings < fewest) [best, fewest] = [layers.map((layer) => [...layer]), crossings];
  }
  best.forEach(renumber);
  for (let sweep = 0; sweep < SIFTING_SWEEPS && fewest > 0; sweep++) {
    for (const layer of sweep % 2 === 0 ? best : best.toReversed()) sift(layer, wave, REACH.far);
    const before = fewest;
    fewest = countCrossings(best);
    if (fewest === before) break;
  }
  for (const layer of best) orderAsOutputs(layer, wave);
  return best;
}

/** A pill beside a card seems to write it, so pills with one output take their outputs' order. */
function orderAsOutputs(layer: Slot[], wave: number): void {
  const outputOf = ({ right }: Slot) => (right.length === 1 ? right[0]?.to : undefined);
  const pills = layer.filter(
    (slot) =>
      slot.wave === wave &&
      slot.node?.pill &&
      outputOf(slot)?.node &&
      outputOf(slot)?.wave === wave,
  );
  const places = pills.map(({ order }) => order);
  pills.sort((a, b) => (outputOf(a)?.order ?? 0) - (outputOf(b)?.order ?? 0));
  pills.forEach((pill, index) => {
    layer[places[index] ?? 0] = pill;
  });
  renumber(layer);
}

function renumber(layer: Slot[]): void {
  layer.forEach((slot, order) => {
    slot.order = order;
  });
}

function neighbourOrders(slot: Slot, side: Side): number[] {
  const orders: number[] = [];
  for (const segment of slot[side]) {
    const { order } = side === "left" ? segment.from : segment.to;
    if (order >= 0) orders.push(order);
  }
  return orders;
}

function sortByBarycentre(layer: Slot[], side: Side, wave: number): void {
  const earlier = layer.filter((slot) => slot.wave < wave);
  const movable: { slot: Slot; barycentre: number }[] = [];
  for (const slot of layer) {
    const orders = neighbourOrders(slot, side);
    const sum = orders.reduce((total, order) => total + order, 0);
    if (orders.length > 0) movable.push({ slot, barycentre: sum / orders.length });
  }
  // A slot with no neighbour on this side keeps its place.
  const places = movable.map(({ slot }) => slot.order);
  movable.sort((a, b) => a.barycentre - b.barycentre);
  movable.forEach(({ slot }, index) => {
    layer[places[index] ?? 0] = slot;
  });
  let next = 0;
  layer.forEach((slot, index) => {
    if (slot.wave < wave) layer[index] = earlier[next++] ?? slot;
  });
  renumber(layer);
}

/** Moves each slot of the wave to the place within `reach` where it crosses least. */
function sift(layer: Slot[], wave: number, reach: number): void {
  const entries = layer.map((slot) => ({
    slot,
    left: neighbourOrders(slot, "left"),
    right: neighbourOrders(slot, "right"),
  }));
  for (const entry of entries.filter(({ slot }) => slot.wave === wave)) {
    const start = entries.indexOf(entry);
    let [place, most] = [start, 0];
    for (const step of [-1, 1]) {
      let gain = 0;
      for (let at = start + step; at >= 0 && Math.abs(at - start) <= reach; at += step) {
        const other = entries[at];
        if (!other) break;
        gain += step * (swapGain(entry.left, other.left) + swapGain(entry.right, other.right));
        if (gain > most) [place, most] = [at, gain];
      }
    }
    if (place !== start) entries.splice(place, 0, ...entries.splice(start, 1));
  }
  entries.forEach(({ slot }, index) => {
    layer[index] = slot;
  });
  renumber(layer);
}

function swapGain(upper: number[], lower: number[]): number {
  let gain = 0;
  for (const a of upper) for (const b of lower) gain += Math.sign(a - b);
  return gain;
}

/** Counts the inversions in each gutter with a Fenwick tree. */
function countCrossings(layers: Slot[][]): number {
  let crossings = 0;
  layers.forEach((layer, rank) => {
    const tree = new Int32Array((layers[rank + 1]?.length ?? 0) + 1);
    let seen = 0;
    for (const slot of layer) {
      const orders = neighbourOrders(slot, "right");
      for (const order of orders) {
        crossings += seen;
        for (let at = order + 1; at > 0; at -= at & -at) crossings -= tree[at] ?? 0;
      }
      for (const order of orders) {
        for (let at = order + 1; at < tree.length; at += at & -at) tree[at] = (tree[at] ?? 0) + 1;
      }
      seen += orders.length;
    }
  });
  return crossings;
}
