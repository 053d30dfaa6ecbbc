import { clamp } from "../geometry";
import type { Segment, Slot } from "./types";

/** Backward edges attach below forward ones, so that the two never share a line. */
export const BACKWARD_PORT_DROP = 11;

const NARROWEST = 36;
/** Column edges need room to bend, where no rank of pills gives it. */
const BETWEEN_OPEN_CARDS = 64;
/** The level stretch at each end of a slope. The arrowhead needs more room than the tail. */
const LEVEL = { start: 14, end: 22 };
/** The width of a slope grows with the gutter's longest fall, so that slopes differ in angle. */
const SLOPE = { least: 12, perFall: 0.1, most: 150 };
const EXTRA = { perFall: 0.2, perFan: 16, forColumns: 40, most: 200 };
/** Slopes whose ends are both nearer than this run side by side. */
const BESIDE = 24;
const TRACK_SPACING = 5;
const WIDEST_SPREAD = 40;

export interface Gutter {
  width: number;
  /** How much wider it would like to be, for its lines to be followed easily. */
  extra: number;
  /** How far each segment stays level after the gutter's left, and before its right. */
  turns: Map<Segment, [number, number]>;
}

export function startHeight({ from, backward }: Segment): number {
  return from.y + (backward && from.node ? BACKWARD_PORT_DROP : 0);
}

export function endHeight({ to, backward }: Segment): number {
  return to.y + (backward && to.node ? BACKWARD_PORT_DROP : 0);
}

/**
 * Gives each segment a slope of its own across the gutter. Every slope begins before any ends, so
 * the only level stretches that edges share are those at a common source or target.
 */
export function planGutter(layer: Slot[], least: number): Gutter {
  const all = layer.flatMap((slot) => slot.right);
  const fallOf = (segment: Segment) => Math.abs(endHeight(segment) - startHeight(segment));
  const bent = all.filter((segment) => fallOf(segment) > 0);
  const trackOf = assignTracks(bent);
  const tracks = [...trackOf.values()].reduce((most, track) => Math.max(most, track + 1), 0);
  const spread = clamp((tracks - 1) * TRACK_SPACING, 0, WIDEST_SPREAD);
  const fall = bent.reduce((most, segment) => Math.max(most, fallOf(segment)), 0);
  const slope = Math.max(clamp(fall * SLOPE.perFall, SLOPE.least, SLOPE.most), spread + 4);
  const joinsOpenCards = ({ taut, from, to }: Segment) =>
    taut && from.node?.pill === false && to.node?.pill === false;
  const width = Math.max(
    tracks === 0 ? NARROWEST : Math.round(LEVEL.start + spread + slope + LEVEL.end),
    all.some(joinsOpenCards) ? BETWEEN_OPEN_CARDS : 0,
    least,
  );
  const turns = new Map<Segment, [number, number]>();
  for (const segment of bent) {
    const shift = (spread * (trackOf.get(segment) ?? 0)) / Math.max(tracks - 1, 1);
    turns.set(segment, [LEVEL.start + shift, LEVEL.end + spread - shift]);
  }
  const ends = (end: "from" | "to") => new Set(bent.map((segment) => segment[end])).size;
  const wanted = fall * EXTRA.perFall + Math.min(ends("from"), ends("to")) * EXTRA.perFan;
  const extra = Math.min(wanted + (all.some(joinsOpenCards) ? EXTRA.forColumns : 0), EXTRA.most);
  return { width, extra, turns };
}

/**
 * Steep slopes side by side would read as one line, so each is shifted right of the last. They are
 * taken in the order in which that moves them apart: the lowest fall first, and the highest rise.
 */
function assignTracks(segments: Segment[]): Map<Segment, number> {
  const tracks = new Map<Segment, number>();
  for (const sign of [1, -1]) {
    const slopes = segments
      .map((one) => ({ one, start: sign * startHeight(one), end: sign * endHeight(one) }))
      .filter(({ start, end }) => end > start)
      .sort((a, b) => b.start + b.end - a.start - a.end);
    let [track, top] = [0, Infinity];
    slopes.forEach(({ one, start, end }, index) => {
      const last = slopes[index - 1];
      if (!last || end < top) track = 0;
      else if (Math.max(Math.abs(last.start - start), Math.abs(last.end - end)) < BESIDE) track++;
      top = Math.min(top, start);
      tracks.set(one, track);
    });
  }
  return tracks;
}
