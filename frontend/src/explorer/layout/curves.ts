import { boundsOf, clamp, grow, midpoint, overlaps, type Point, pairs } from "../geometry";
import type { PlacedBox, Rank } from "./types";

/** How near a curve may pass a card. */
const CLEARANCE = 5;
/** Curves that are pushed aside by one card fan out over this much of the gap beside it. */
const FAN = 6;
const LOOP_REACH = 26;
/** The share of a bend's width over which it leaves or reaches the horizontal. */
const EASE = 0.3;
/** Where a lopsided bend is steepest, as a share of its width. The gentlest comes first. */
const SKEWS = [0.36, 0.64, 0.24, 0.76, 0.14, 0.86, 0.08, 0.92];

export interface CurveEnd {
  box: PlacedBox;
  y: number;
}

/**
 * Routes a column edge through the gaps between cards. The result is a quadratic spline, as
 * Cytoscape draws it: the two ends, and between them control points whose midpoints it passes.
 */
export function routeCurve(ranks: Rank[], source: CurveEnd, target: CurveEnd): Point[] {
  if (source.box.rank > target.box.rank) return routeCurve(ranks, target, source).reverse();
  const start = { x: source.box.x + source.box.width, y: source.y };
  if (source.box.rank === target.box.rank) {
    // A column that feeds itself would otherwise go out and back along one line.
    const spread = source.y === target.y ? 7 : 0;
    const [x, from, to] = [start.x + LOOP_REACH, source.y - spread, target.y + spread];
    return [
      { x: start.x, y: from },
      { x, y: from },
      { x, y: to },
      { x: start.x, y: to },
    ];
  }
  const end = { x: target.box.x, y: target.y };
  const between = ranks.slice(source.box.rank + 1, target.box.rank);
  const [only] = between;
  const dodges = only && between.length === 1 && blocks(only, start, end);
  return (
    (dodges && lopsidedBend(only, start, end)) || [
      start,
      ...controlsAround(between, start, end),
      end,
    ]
  );
}

/** One bend, made early or late enough to miss a rank's pills. */
function lopsidedBend(rank: Rank, start: Point, end: Point): Point[] | undefined {
  const reach = boundsOf([start, end]);
  const obstacles = rank.boxes.map((box) => grow(box, 3)).filter((box) => overlaps(box, reach));
  const width = end.x - start.x;
  for (const skew of SKEWS) {
    const half = Math.min(skew, 1 - skew) * 0.4;
    const curve = [
      start,
      { x: start.x + width * (skew - half), y: start.y },
      { x: start.x + width * (skew + half), y: end.y },
      end,
    ];
    const steps = pairs(flatten(curve, 12)).map(boundsOf);
    if (!obstacles.some((box) => steps.some((step) => overlaps(step, box)))) return curve;
  }
  return undefined;
}

/** One smooth bend if nothing is in its way; otherwise level past the obstacle, bending each side. */
function controlsAround(ranks: Rank[], start: Point, end: Point): Point[] {
  const index = ranks.findIndex((rank) => blocks(rank, start, end));
  const rank = ranks[index];
  if (!rank) {
    const ease = (end.x - start.x) * EASE;
    return [
      { x: start.x + ease, y: start.y },
      { x: end.x - ease, y: end.y },
    ];
  }
  // Passing at the height of one end saves a bend.
  const y =
    [end.y, start.y].find((level) => nearestGap(rank, level) === level) ??
    nearestGap(rank, heightAt((rank.left + rank.right) / 2, start, end));
  const [entry, exit] = [
    { x: rank.left, y },
    { x: rank.right, y },
  ];
  return [
    ...controlsAround(ranks.slice(0, index), start, entry),
    entry,
    exit,
    ...controlsAround(ranks.slice(index + 1), exit, end),
  ];
}

function blocks(rank: Rank, start: Point, end: Point): boolean {
  const [highest, lowest] = [Math.min(start.y, end.y), Math.max(start.y, end.y)];
  return rank.boxes.some((box) => {
    const [top, bottom] = [box.y - CLEARANCE, box.y + box.height + CLEARANCE];
    if (bottom <= highest || top >= lowest) return false;
    // Beside a level stretch the spline eases over half the distance, so allow for both shapes.
    const heights = [box.x - CLEARANCE, box.x + box.width + CLEARANCE].flatMap((x) => [
      heightAt(x, start, end),
      heightAt(x, start, end, EASE / 2),
    ]);
    return Math.min(...heights) < bottom && Math.max(...heights) > top;
  });
}

/** The height of a bend at `x`, when it stays level for the share `level` of its width at each end. */
function heightAt(x: number, start: Point, end: Point, level = 0): number {
  const along = clamp((x - start.x) / (end.x - start.x), 0, 1);
  const fromEnd = Math.max(Math.min(along, 1 - along) - level, 0);
  // Solves the quadratic Bézier of the nearer half for its parameter.
  const control = EASE - level;
  const bow = 0.5 - level - 2 * control;
  const t = (Math.sqrt(control * control + bow * fromEnd) - control) / bow;
  const share = along < 0.5 ? (t * t) / 2 : 1 - (t * t) / 2;
  return start.y + (end.y - start.y) * share;
}

function nearestGap(rank: Rank, y: number): number {
  const margin = CLEARANCE + 1;
  const box = rank.boxes.find((near) => y > near.y - margin && y < near.y + near.height + margin);
  if (!box) return y;
  // Keeping their order stops curves from merging into one line.
  const depth = (y - box.y + margin) / (box.height + 2 * margin);
  return depth < 0.5
    ? box.y - margin - FAN * (1 - 2 * depth)
    : box.y + box.height + margin + FAN * (2 * depth - 1);
}

/** A spline's quadratic pieces: each is a start, a control point and an end. */
export function splinePieces(points: Point[]): [Point, Point, Point][] {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return [];
  const controls = points.slice(1, -1);
  const joints = [first, ...pairs(controls).map(([a, b]) => midpoint(a, b)), last];
  return pairs(joints).map(([from, to], index) => [from, controls[index] ?? from, to]);
}

/** Points along a spline, close enough together to stand for it. */
export function flatten(points: Point[], steps = 8): Point[] {
  return splinePieces(points).flatMap(([from, control, to]) =>
    Array.from({ length: steps + 1 }, (_, step) => {
      const t = step / steps;
      const [a, b, c] = [(1 - t) ** 2, 2 * t * (1 - t), t * t];
      return { x: a * from.x + b * control.x + c * to.x, y: a * from.y + b * control.y + c * to.y };
    }),
  );
}
