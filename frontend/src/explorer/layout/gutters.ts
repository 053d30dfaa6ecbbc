import { groupBy } from "../collections";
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
const EXTRA = { perFall: 0.2, perNet: 16, forColumns: 40, most: 200 };
const TRACK_SPACING = 5;
const WIDEST_SPREAD = 40;

export interface Gutter {
  width: number;
  /** How much wider it would like to be, for its lines to be followed easily. */
  extra: number;
  /** How far each segment stays level after the gutter's left, and before its right. */
  turns: Map<Segment, [number, number]>;
}

/** Segments that share one end, and so can fan out from one point. */
interface Net {
  segments: Segment[];
  top: number;
  bottom: number;
  /** Positive when it mostly runs down. */
  fall: number;
  track: number;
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
  const netOf = gatherNets(bent);
  const tracks = assignTracks(leftToRight(netOf));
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
    const shift = (spread * (netOf.get(segment)?.track ?? 0)) / Math.max(tracks - 1, 1);
    turns.set(segment, [LEVEL.start + shift, LEVEL.end + spread - shift]);
  }
  const wanted = fall * EXTRA.perFall + new Set(netOf.values()).size * EXTRA.perNet;
  const extra = Math.min(wanted + (all.some(joinsOpenCards) ? EXTRA.forColumns : 0), EXTRA.most);
  return { width, extra, turns };
}

function gatherNets(segments: Segment[]): Map<Segment, Net> {
  const netOf = new Map<Segment, Net>();
  for (const alike of groupBy(segments, (segment) => segment.backward).values()) {
    const busierEnd = ({ from, to }: Segment) => (from.right.length > to.left.length ? from : to);
    for (const members of groupBy(alike, busierEnd).values()) {
      const net: Net = {
        segments: members,
        top: Infinity,
        bottom: -Infinity,
        fall: 0,
        track: 0,
      };
      for (const segment of members) {
        const [start, end] = [startHeight(segment), endHeight(segment)];
        net.top = Math.min(net.top, start, end);
        net.bottom = Math.max(net.bottom, start, end);
        net.fall += end - start;
        netOf.set(segment, net);
      }
    }
  }
  return netOf;
}

/** In this order, parallel nets nest without crossing. */
function leftToRight(netOf: Map<Segment, Net>): Net[] {
  const nets = [...new Set(netOf.values())];
  return [
    ...nets.filter((net) => net.fall > 0).sort((a, b) => b.top - a.top),
    ...nets.filter((net) => net.fall <= 0).sort((a, b) => a.bottom - b.bottom),
  ];
}

/** Steep slopes side by side would read as one line, so each is shifted past those beside it. */
function assignTracks(nets: Net[]): number {
  let tracks = 0;
  nets.forEach((net, index) => {
    const taken = new Set<number>();
    for (const { top, bottom, fall, track } of nets.slice(0, index)) {
      if (fall > 0 === net.fall > 0 && top < net.bottom && net.top < bottom) taken.add(track);
    }
    while (taken.has(net.track)) net.track++;
    tracks = Math.max(tracks, net.track + 1);
  });
  return tracks;
}
