import type { Segment, Slot } from "./types";

/** Column edges pass through these gaps. */
const NODE_GAP = 17;
const LANE_TO_NODE_GAP = 14;
const LANE_GAP = 10;

const MEAN_SWEEPS = 12;
const MEDIAN_SWEEPS = 4;
const STRAIGHTENING_SWEEPS = 3;

interface Pull {
  slot: Slot;
  weight: number;
}

interface Item {
  slot: Slot;
  pulls: Pull[];
  weight: number;
  /** Its height when the rank is packed as tightly as it can be. */
  packed: number;
}

/** Moves each slot toward its neighbours, keeping the order and never overlapping. */
export function assignHeights(layers: Slot[][]): void {
  const ranks = layers.map(pack);
  const sweep = (count: number, move: (items: Item[]) => void) => {
    for (let turn = 0; turn < count; turn++) {
      (turn % 2 === 0 ? ranks : [...ranks].reverse()).forEach(move);
    }
  };
  // Means spread the graph out; medians then land on a neighbour's height, making edges straight.
  sweep(MEAN_SWEEPS, (items) => {
    settle(items, meanHeight);
  });
  sweep(MEDIAN_SWEEPS, (items) => {
    settle(items, medianHeight);
  });
  sweep(STRAIGHTENING_SWEEPS, straighten);
}

function pack(layer: Slot[]): Item[] {
  let packed = 0;
  const items = layer.map((slot, index): Item => {
    const above = layer[index - 1];
    if (above) packed += separation(above, slot);
    const pulls = [
      ...slot.left.map((segment) => ({ slot: segment.from, weight: stiffness(segment) })),
      ...slot.right.map((segment) => ({ slot: segment.to, weight: stiffness(segment) })),
    ];
    return { slot, pulls, packed, weight: pulls.reduce((sum, pull) => sum + pull.weight, 0) };
  });
  for (const item of items) item.slot.y = item.packed - Math.round(packed / 2);
  return items;
}

export function separation({ node: upper }: Slot, { node: lower }: Slot): number {
  const gap = upper && lower ? NODE_GAP : (upper ?? lower) ? LANE_TO_NODE_GAP : LANE_GAP;
  return (upper ? upper.height - upper.port : 0) + gap + (lower?.port ?? 0);
}

/** A bend looks worst in the middle of a long edge, and between a pill and its only output. */
function stiffness({ from, to, taut }: Segment): number {
  if (taut) return 8;
  if (!from.node && !to.node) return 4;
  if (from.right.length === 1 && to.left.length === 1) return from.node?.pill ? 3 : 2;
  return 1;
}

function meanHeight({ slot, pulls, weight }: Item): number {
  if (weight === 0) return slot.y;
  return pulls.reduce((sum, pull) => sum + pull.slot.y * pull.weight, 0) / weight;
}

function medianHeight({ slot, pulls, weight }: Item): number {
  pulls.sort((a, b) => a.slot.y - b.slot.y);
  let passed = 0;
  for (const [index, pull] of pulls.entries()) {
    passed += pull.weight;
    if (passed * 2 < weight) continue;
    const tied = passed * 2 === weight ? pulls[index + 1] : undefined;
    const nearer = tied && Math.abs(tied.slot.y - slot.y) < Math.abs(pull.slot.y - slot.y);
    return nearer ? tied.slot.y : pull.slot.y;
  }
  return slot.y;
}

/** The least-squares fit to the wanted heights: slots that would collide move as one block. */
function settle(items: Item[], wanted: (item: Item) => number): void {
  const blocks: { first: number; weight: number; shift: number }[] = [];
  items.forEach((item, first) => {
    let block = { first, weight: item.weight || 0.1, shift: wanted(item) - item.packed };
    for (let above = blocks.at(-1); above && above.shift > block.shift; above = blocks.at(-1)) {
      const weight = above.weight + block.weight;
      const shift = (above.shift * above.weight + block.shift * block.weight) / weight;
      block = { first: above.first, weight, shift };
      blocks.pop();
    }
    blocks.push(block);
  });
  blocks.forEach(({ first, shift }, index) => {
    for (const item of items.slice(first, blocks[index + 1]?.first)) {
      item.slot.y = item.packed + Math.round(shift);
    }
  });
}

/** Lines each slot up with the neighbour that pulls hardest, where there is room to. */
function straighten(items: Item[]): void {
  items.forEach((item, index) => {
    const [above, below] = [items[index - 1], items[index + 1]];
    const top = above ? above.slot.y + item.packed - above.packed : -Infinity;
    const bottom = below ? below.slot.y + item.packed - below.packed : Infinity;
    const median = medianHeight(item);
    const [best] = item.pulls
      .filter(({ slot }) => slot.y >= top && slot.y <= bottom)
      .sort(
        (a, b) => b.weight - a.weight || Math.abs(a.slot.y - median) - Math.abs(b.slot.y - median),
      );
    if (best) item.slot.y = best.slot.y;
  });
}
