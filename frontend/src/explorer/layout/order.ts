import { groupBy } from "../collections";
import { countCrossings, neighboursOf, renumber, type Side, sift } from "./crossings";
import type { Segment, Slot } from "./types";

const FIRST_WAVE_SWEEPS = 12;
const LATER_WAVE_SWEEPS = 4;
const SIFTING_SWEEPS = 4;
/** How many places a slot may move at once. It bounds the cost of a very tall rank. */
const REACH = { near: 8, far: 60 };
/** A small graph can afford several starts, and in a small graph every crossing is noticed. */
const STARTS = { most: 16, slotsInAll: 800 };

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
    for (const layer of ordered) orderAlike(layer, wave, byDiscovery);
  }
  return ordered;
}

/** Cards with the same neighbours can swap at no cost, and so keep the order that they came in. */
function orderAlike(layer: Slot[], wave: number, compare: (a: Slot, b: Slot) => number): void {
  const ends = (segments: Segment[], end: "from" | "to") =>
    segments.flatMap((segment) => (segment.wave <= wave ? segment[end].order : [])).sort();
  const cards = layer.filter((slot) => slot.wave === wave && slot.node?.pill === false);
  const groups = groupBy(cards, ({ left, right }) => `${ends(left, "from")}>${ends(right, "to")}`);
  for (const alike of groups.values()) {
    const places = alike.map(({ order }) => order);
    alike.sort(compare).forEach((slot, index) => {
      layer[places[index] ?? 0] = slot;
    });
  }
  renumber(layer);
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

function sortByBarycentre(layer: Slot[], side: Side, wave: number): void {
  const earlier = layer.filter((slot) => slot.wave < wave);
  const movable: { slot: Slot; barycentre: number }[] = [];
  const { starts, orders } = neighboursOf(layer, side);
  layer.forEach((slot, index) => {
    const first = starts[index] ?? 0;
    const end = starts[index + 1] ?? 0;
    let sum = 0;
    for (let one = first; one < end; one++) sum += orders[one] ?? 0;
    if (end > first) movable.push({ slot, barycentre: sum / (end - first) });
  });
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
