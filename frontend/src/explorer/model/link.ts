/** A view as a query string, and back. Whatever cannot be read falls back to its default. */
import type { Direction } from "../../api/types";
import { uniqueBy } from "../collections";
import { clamp } from "../geometry";
import {
  type Camera,
  type ColumnPath,
  columnParts,
  DIRECTIONS,
  FACETS,
  type Facet,
  type Growth,
  growthKey,
  growthParts,
  MAX_DEPTH,
  type Paging,
  TRAITS,
  traceOf,
  type View,
} from "./view";

export function writeLink(view: View, camera: Camera | null): string {
  const query = new URLSearchParams({ anchor: view.anchor });
  const add = (name: string, ...parts: string[]) => query.append(name, joinParts(parts));
  if (view.to) query.set("to", view.to);
  if (view.scope !== "both") add("direction", view.scope);
  for (const direction of DIRECTIONS) add(direction, String(view.depths[direction]));
  if (view.unfolded)
    add("unfolded", String(view.unfolded.upstream), String(view.unfolded.downstream));
  if (view.ownLines) add("own_lines", "1");
  for (const facet of FACETS) {
    if (view.hidden[facet].length > 0) add(`hide_${facet}`, ...view.hidden[facet]);
  }
  if (view.colour) add("colour", view.colour);
  for (const growth of view.growth) add("grow", ...growthParts(growth));
  if (view.open.length > 0) add("open", ...view.open);
  if (view.uncut.length > 0) add("uncut", ...view.uncut);
  for (const [id, paging] of view.paging) add("page", id, String(paging.page), paging.query);
  for (const path of view.paths) {
    add("path", path.whole ? "whole" : "open", ...columnParts(path));
  }
  if (view.onlyPath) add("only_path", "1");
  if (view.wholePath) add("whole_path", "1");
  if (view.influences) add("influences", "1");
  if (view.processes) add("processes", "1");
  if (view.external) add("external", "1");
  if (view.asOf) query.set("as_of", view.asOf);
  if (view.compare) query.set("compare", view.compare);
  if (view.health) add("health", "1");
  if (camera) {
    query.set("camera", `${camera.x.toFixed(1)}_${camera.y.toFixed(1)}_${camera.zoom.toFixed(4)}`);
  }
  return `/lineage?${query}`;
}

/** The link to another anchor, seen in the same way and at the same time. */
export function linkToAnchor(view: View, anchor: string, to: string | null = null): string {
  const { scope, hidden, colour, influences, processes, external, asOf, compare, health } = view;
  const blank = readLink("", view.unfolded ?? view.depths).view;
  const kept = { scope, hidden, colour, influences, processes, external, asOf, compare, health };
  return `${writeLink({ ...blank, ...kept, anchor, ...(to && { to, scope: "both" }) }, null)}&fit=1`;
}

export interface Link {
  view: View;
  camera: Camera | null;
  /** The depths are only the usual ones, and may be lessened to fit the screen. */
  fit: boolean;
}

export function readLink(search: string, usualDepths: View["depths"]): Link {
  const query = new URLSearchParams(search);
  const lists = (name: string) => query.getAll(name).map(splitParts);
  const hidden = (facet: Facet) => lists(`hide_${facet}`).flat();
  const depth = (direction: Direction) =>
    clamp(readCount(query.get(direction)) ?? usualDepths[direction], 0, MAX_DEPTH);
  const paths = lists("path").flatMap(readPath);
  const traces = paths.filter((path) => path.whole).map(traceOf);
  const camera = readCamera(query.get("camera"));
  const [upstream, downstream] = lists("unfolded")
    .flat()
    .map((text) => Math.min(readCount(text) ?? 0, MAX_DEPTH));
  const view: View = {
    anchor: query.get("anchor") ?? "",
    to: query.get("to") || null,
    colour: TRAITS.find((trait) => trait === query.get("colour")) ?? null,
    scope: readDirection(query.get("direction")) ?? "both",
    depths: { upstream: depth("upstream"), downstream: depth("downstream") },
    unfolded: upstream === undefined || downstream === undefined ? null : { upstream, downstream },
    ownLines: query.has("own_lines") && query.has("unfolded"),
    hidden: Object.fromEntries(FACETS.map((facet) => [facet, hidden(facet)])) as View["hidden"],
    growth: uniqueBy([...lists("grow").flatMap(readGrowth), ...traces], growthKey),
    open: lists("open").flat(),
    uncut: lists("uncut").flat(),
    paging: new Map(lists("page").flatMap(readPaging)),
    paths,
    // A link from another page names a column, and has no camera.
    onlyPath: query.has("only_path") ? paths.length > 0 : !camera && traces.length > 0,
    wholePath: query.has("whole_path"),
    influences: query.has("influences"),
    processes: query.has("processes"),
    external: query.has("external"),
    // Passed to the server unparsed, so that a bad time is an error instead of meaning "now".
    asOf: query.get("as_of") || null,
    compare: query.get("compare") || null,
    health: query.has("health"),
  };
  const isExact = [...DIRECTIONS, "camera", "grow"].some((name) => query.has(name));
  return { view, camera, fit: !view.to && (query.has("fit") || !isExact) };
}

/** Dots separate the parts because a query string leaves them readable. */
function joinParts(parts: string[]): string {
  return parts.map((part) => part.replaceAll("%", "%25").replaceAll(".", "%2E")).join(".");
}

function splitParts(text: string): string[] {
  return text.split(".").map((part) => part.replaceAll("%2E", ".").replaceAll("%25", "%"));
}

function readCount(text: string | null | undefined): number | undefined {
  return text && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

function readDirection(text: string | null | undefined): Direction | undefined {
  return DIRECTIONS.find((direction) => direction === text);
}

function readGrowth([kind, dataset, detail, neighbour, column]: string[]): Growth[] {
  if (!dataset || !detail) return [];
  if (kind === "trace") return readPath(["whole", dataset, detail, neighbour, column]).map(traceOf);
  if (kind === "paths") return [{ kind, dataset, to: detail }];
  const direction = readDirection(detail);
  if (direction && (kind === "hop" || kind === "all")) return [{ kind, dataset, direction }];
  if (direction && kind === "pick" && neighbour) return [{ kind, dataset, direction, neighbour }];
  return [];
}

function readPath([extent, dataset, column, other, its]: (string | undefined)[]): ColumnPath[] {
  const to = other && its && { to: { dataset: other, column: its } };
  return dataset && column ? [{ dataset, column, whole: extent === "whole", ...to }] : [];
}

function readPaging([dataset, page, query = ""]: string[]): [string, Paging][] {
  return dataset ? [[dataset, { page: readCount(page) ?? 0, query }]] : [];
}

function readCamera(text: string | null): Camera | null {
  const [x = NaN, y = NaN, zoom = NaN] = (text ?? "").split("_").map(Number);
  return [x, y, zoom].every(Number.isFinite) && zoom > 0 ? { x, y, zoom } : null;
}
