import type { Direction } from "../../api/types";
import { keyOf, uniqueBy } from "../collections";

export const DIRECTIONS = ["upstream", "downstream"] as const;
export const PLACES = ["catalog", "schema", "volume", "workspace"] as const;
/** What cards can be coloured by, as well as filtered by. */
export const TRAITS = ["kind", "platform", "owner", "tag"] as const;
export const FACETS = [...PLACES, ...TRAITS] as const;
export const MAX_DEPTH = 20;

export type Facet = (typeof FACETS)[number];
export type Trait = (typeof TRAITS)[number];
export type Scope = Direction | "both";

export interface ColumnRef {
  dataset: string;
  column: string;
}

/** A column that the user chose: followed all the way, or only among the open cards. */
export interface ColumnPath extends ColumnRef {
  whole: boolean;
  /** Only the part of the whole path that leads to this column, or from it. */
  to?: ColumnRef;
}

/** A request that added to the first answer. `all` is a hop with nothing folded. */
export type Growth =
  | { kind: "hop" | "all"; dataset: string; direction: Direction }
  | { kind: "pick"; dataset: string; direction: Direction; neighbour: string }
  | { kind: "paths"; dataset: string; to: string }
  | { kind: "trace"; dataset: string; column: string; to?: ColumnRef };

/** Which of a wide card's columns are shown. */
export interface Paging {
  query: string;
  page: number;
}

/** Everything that the user has chosen. A shared link restores this and the camera. */
export interface View {
  anchor: string;
  /** The diagram holds the paths between the anchor and this dataset, whatever the depths. */
  to: string | null;
  scope: Scope;
  depths: Record<Direction, number>;
  /** The depths that were asked for, if `depths` are smaller so that the diagram can be read. */
  unfolded: Record<Direction, number> | null;
  /** The lines between the anchor's neighbours are folded too, as they would not fit. */
  ownLines: boolean;
  /** The IDs that are unticked in each filter. */
  hidden: Record<Facet, string[]>;
  colour: Trait | null;
  growth: Growth[];
  open: string[];
  /** The cards on a path that show all their columns. */
  uncut: string[];
  paging: ReadonlyMap<string, Paging>;
  paths: ColumnPath[];
  onlyPath: boolean;
  /** A trace shows every step and column, even if it then cannot be read whole. */
  wholePath: boolean;
  influences: boolean;
  /** Every process has a pill, also one that could be a badge. */
  processes: boolean;
  /** Whether lineage continues through external catalogs. */
  external: boolean;
  /** The moment that is shown; null for the present. */
  asOf: string | null;
  /** An earlier moment, whose differences from that one are marked. */
  compare: string | null;
  /** Failed processes, and the datasets that are stale because of them, are marked. */
  health: boolean;
}

/** What every request about a view depends on. */
export type Outlook = Pick<View, "external" | "asOf" | "compare">;

/** The point of the diagram that is in the middle of the canvas. */
export interface Camera {
  x: number;
  y: number;
  zoom: number;
}

export const NOTHING_HIDDEN: View["hidden"] = {
  catalog: [],
  schema: [],
  volume: [],
  workspace: [],
  kind: [],
  platform: [],
  owner: [],
  tag: [],
};

export function columnKey({ dataset, column }: { dataset: string; column: string | null }): string {
  return keyOf(dataset, column);
}

export function outlookKey({ external, asOf, compare }: Outlook): string {
  return keyOf(external, asOf, compare);
}

export function columnParts({ dataset, column, to }: ColumnRef & { to?: ColumnRef }): string[] {
  return to ? [dataset, column, to.dataset, to.column] : [dataset, column];
}

export function growthParts(growth: Growth): string[] {
  if (growth.kind === "trace") return [growth.kind, ...columnParts(growth)];
  if (growth.kind === "paths") return [growth.kind, growth.dataset, growth.to];
  const parts = [growth.kind, growth.dataset, growth.direction];
  return growth.kind === "pick" ? [...parts, growth.neighbour] : parts;
}

export function growthKey(growth: Growth): string {
  return keyOf(...growthParts(growth));
}

export function traceOf({ dataset, column, to }: ColumnRef & { to?: ColumnRef }): Growth {
  return { kind: "trace", dataset, column, ...(to && { to }) };
}

export function pathKey(path: ColumnRef & { to?: ColumnRef }): string {
  return growthKey(traceOf(path));
}

export function withGrowth(view: View, growth: Growth): View {
  return { ...view, growth: uniqueBy([...view.growth, growth], growthKey) };
}

/** With nothing folded to fit the screen. */
export function withDepths(view: View, depths: View["depths"]): View {
  return { ...view, depths, unfolded: null, ownLines: false };
}

export function withOpen(view: View, datasets: string[]): View {
  return { ...view, open: [...new Set([...view.open, ...datasets])] };
}

export function withPaging(view: View, dataset: string, paging: Paging): View {
  return { ...view, paging: new Map(view.paging).set(dataset, paging) };
}

/** What a trace brought goes with it. */
export function withPaths(view: View, paths: ColumnPath[]): View {
  const traced = new Set(paths.filter(({ whole }) => whole).map(pathKey));
  const growth = view.growth.filter((one) => one.kind !== "trace" || traced.has(growthKey(one)));
  const traceEnded = traced.size === 0 && view.paths.some(({ whole }) => whole);
  const ended = paths.length === 0 || traceEnded;
  return {
    ...view,
    paths,
    growth,
    onlyPath: view.onlyPath && !ended,
    wholePath: view.wholePath && !ended,
    uncut: ended ? [] : view.uncut,
  };
}

export function pathsWithout(paths: ColumnPath[], column: ColumnRef): ColumnPath[] {
  return paths.filter((path) => columnKey(path) !== columnKey(column));
}
