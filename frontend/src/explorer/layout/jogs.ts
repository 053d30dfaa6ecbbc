import { lookUp } from "../collections";
import { separation } from "./heights";
import type { Segment, Slot } from "./types";

/** A smaller step than this reads as a flaw in the line. */
const LARGEST_JOG = 26;
/** One straight line is not worth moving more. It also bounds the cost. */
const MOST_MOVED = 200;

/** Slots that straight segments join, and that therefore move as one. */
type Block = Slot[];

/** Above 0, a segment is worth straightening however large its step. */
function urgency({ taut, from, to }: Segment): number {
  if (taut) return 3;
  if (from.node?.pill && from.right.length === 1 && to.left.length === 1) return 2;
  return from.node || to.node ? 0 : 1;
}

/** Straightens segments by pushing their neighbours aside. */
export function removeJogs(layers: Slot[][]): void {
  const slots = layers.flat();
  const blocks = new Map(slots.map((slot): [Slot, Block] => [slot, [slot]]));
  const layerOf = new Map(layers.flatMap((layer) => layer.map((slot) => [slot, layer] as const)));

  const push = (block: Block, by: number, fixed: Block): boolean => {
    const side = Math.sign(by);
    const moves = new Map([[block, Math.abs(by)]]);
    let moved = 0;
    const waiting = [block];
    for (const pushing of waiting) {
      moved += pushing.length;
      if (pushing === fixed || moved > MOST_MOVED) return false;
      for (const slot of pushing) {
        const next = lookUp(layerOf, slot)[slot.order + side];
        if (!next) continue;
        const least = side > 0 ? separation(slot, next) : separation(next, slot);
        const excess = lookUp(moves, pushing) - (Math.abs(next.y - slot.y) - least);
        const pushed = lookUp(blocks, next);
        if (excess <= (moves.get(pushed) ?? 0)) continue;
        moves.set(pushed, excess);
        waiting.push(pushed);
      }
    }
    for (const [members, length] of moves) for (const slot of members) slot.y += side * length;
    return true;
  };

  const step = ({ from, to }: Segment) => Math.abs(to.y - from.y);
  const segments = slots
    .flatMap((slot) => slot.right)
    .filter(({ backward }) => !backward)
    .sort((a, b) => urgency(b) - urgency(a) || step(a) - step(b));
  for (const segment of segments) {
    if (urgency(segment) === 0 && step(segment) > LARGEST_JOG) continue;
    const { from, to } = segment;
    const [left, right] = [lookUp(blocks, from), lookUp(blocks, to)];
    if (left === right) continue;
    const [small, large, by] =
      left.length < right.length ? [left, right, to.y - from.y] : [right, left, from.y - to.y];
    if (by !== 0 && !push(small, by, large) && !push(large, -by, small)) continue;
    for (const slot of small) {
      large.push(slot);
      blocks.set(slot, large);
    }
  }
}
