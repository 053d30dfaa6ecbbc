/** Chooses how a trace is folded, so that its whole path fits the screen and can be read. */
import type { Column } from "../../api/types";
import { groupBy, lookUp } from "../collections";
import type { Highlight } from "../model/highlight";
import { type Cut, chooseRows } from "../model/rows";
import type { VisibleGraph } from "../model/visible";
import { isReadable, MAX_FITTED, type Room, tryOut } from "./folding";

const LOWEST = { most: 1, low: true };
/** The ways to cut cards down, from the tallest to the lowest. */
const HEIGHTS = [Infinity, 6, 4, 3, 2, 1].flatMap((most) =>
  [false, true].map((low) => ({ most, low })),
);
const PANNED_ROWS = 4;

export interface TraceFold extends Cut {
  /** The datasets in the middle of the path that dashed lines stand for. */
  skipped: ReadonlySet<string>;
}

export const UNFOLDED: TraceFold = {
  skipped: new Set(),
  narrow: false,
  most: Infinity,
  low: false,
};

export interface Traced {
  highlight: Highlight;
  columns: Map<string, Column[]>;
  /** The datasets that are never skipped. */
  kept: ReadonlySet<string>;
  graphWithout: (skipped: ReadonlySet<string>) => VisibleGraph;
}

/**
 * For the width, names wrap early, and then the steps farthest from the traced column are skipped.
 * The path's ends stay. For the height, cards list fewer columns. With `whole`, only names wrap.
 */
export function foldTrace(traced: Traced, room: Room, whole: boolean): TraceFold {
  const { highlight, columns, kept, graphWithout } = traced;
  const attempt = (fold: TraceFold) => {
    const rowsOf = (id: string) => {
      const all = columns.get(id);
      return all ? chooseRows(id, all, undefined, highlight, fold) : null;
    };
    return tryOut(graphWithout(fold.skipped), room, rowsOf);
  };
  const fits = (fold: TraceFold) => isReadable(attempt(fold));
  const graph = graphWithout(UNFOLDED.skipped);
  const narrow = { ...UNFOLDED, narrow: true };
  if (graph.nodes.size > MAX_FITTED) return narrow;
  const plain = attempt(UNFOLDED);
  if (whole) return plain.fitsAcross ? UNFOLDED : narrow;

  const rankOf = (id: string) => lookUp(plain.boxes, id).rank;
  const origins = [...highlight.origins.values()].flatMap(
    ({ dataset }) => plain.boxes.get(dataset)?.rank ?? [],
  );
  const away = (rank: number) => Math.min(...origins.map((origin) => Math.abs(rank - origin)));
  const steps = [...groupBy(passedThrough(graph, highlight, kept), rankOf)]
    .sort(([a], [b]) => away(b) - away(a))
    .map(([, datasets]) => datasets);

  let tall: TraceFold | undefined;
  for (let count = 0; count <= steps.length; count++) {
    const skipped = new Set(steps.slice(0, count).flat());
    const widest = [UNFOLDED, narrow]
      .map((fold) => ({ ...fold, skipped }))
      .find((fold) => attempt(fold).fitsAcross);
    if (!widest) continue;
    tall ??= widest;
    if (!fits({ ...widest, ...LOWEST })) continue;
    return HEIGHTS.map((height) => ({ ...widest, ...height })).find(fits) ?? widest;
  }
  // A path with very many ends is panned up and down, and on a phone along every step.
  return tall ? { ...tall, most: PANNED_ROWS } : narrow;
}

/** The cards that the path enters and leaves again. */
function passedThrough(graph: VisibleGraph, { flows }: Highlight, kept: Traced["kept"]): string[] {
  const joins = [...flows.values()].filter(
    ({ source, target }) =>
      source.dataset !== target.dataset &&
      target.column !== null &&
      [source, target].every(({ dataset }) => graph.nodes.has(dataset)),
  );
  const left = new Set(joins.map(({ source }) => source.dataset));
  const entered = new Set(joins.map(({ target }) => target.dataset));
  return [...entered].filter((id) => left.has(id) && !kept.has(id));
}
