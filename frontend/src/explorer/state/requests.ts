/** What the explorer asks the server about a graph, at one moment or at two. */
import { api, toApiError } from "../../api/client";
import type { Query } from "../../api/routes";
import type { Column, Diff, Graph, GraphLabels, Recovery } from "../../api/types";
import { bothMoments } from "../model/comparison";
import { between, type FetchedGraph, isDataset } from "../model/fetched";
import { foldedMatch, type Match } from "../model/search";
import type { Growth, Outlook, View } from "../model/view";
import type { FoldNode } from "../model/visible";

/** More new neighbours of one dataset than this fold into "+N more". */
export const FAN_OUT = 10;
const MAX_TRACED = 500;

export function isUnknown(error: unknown): boolean {
  return [400, 403, 404].includes(toApiError(error).status);
}

/** A link's query may be this long before it is kept on the server in its place. */
const LONGEST_QUERY = 900;
const MAX_FOUND = 30;

async function atBothMoments(
  at: (as_of: string | null) => Promise<Graph>,
  { asOf, compare }: Outlook,
) {
  const [later, earlier] = await Promise.all([at(asOf), compare && at(compare)]);
  return earlier ? bothMoments(later, earlier) : later;
}

export function fetchGraph(query: Query<"GET", "graph">, outlook: Outlook): Promise<Graph> {
  return atBothMoments((as_of) => api.get("graph", { ...query, as_of }), outlook);
}

export function fetchPaths(anchor: string, to: string, outlook: Outlook): Promise<Graph> {
  const { external } = outlook;
  return atBothMoments((as_of) => api.get("paths", { anchor, to, external, as_of }), outlook);
}

export async function fetchGrowth(growth: Growth, outlook: Outlook): Promise<Graph> {
  const { external, asOf, compare } = outlook;
  const anchor = growth.dataset;
  if (growth.kind === "paths") return fetchPaths(anchor, growth.to, outlook);
  if (growth.kind === "trace") {
    const { column, to } = growth;
    const at = (as_of: string | null) =>
      to
        ? api.get("paths", {
            anchor,
            column,
            to: to.dataset,
            to_column: to.column,
            external,
            as_of,
          })
        : api.get("trace", { anchor, column, external, as_of, limit: MAX_TRACED });
    // A removed column is traced at the earlier time, when it still existed.
    return at(asOf).catch((error) =>
      compare && isUnknown(error) ? at(compare) : Promise.reject(error),
    );
  }
  const upward = Number(growth.direction === "upstream");
  if (growth.kind !== "pick") {
    const fan_out = growth.kind === "hop" ? FAN_OUT : null;
    const query = { anchor, upstream: upward, downstream: 1 - upward, external, fan_out };
    return fetchGraph(query, outlook);
  }
  // Asking from the neighbour's side is cheap; asking from the hub would list all its neighbours.
  const { neighbour } = growth;
  const query = { anchor: neighbour, upstream: 1 - upward, downstream: upward };
  const graph = await fetchGraph(query, outlook);
  return upward ? between(graph, neighbour, anchor) : between(graph, anchor, neighbour);
}

/** The changes to everything that is related to the anchor, at any depth. */
export function fetchDiff(
  anchor: string,
  outlook: Outlook,
  reach: Partial<Query<"GET", "diff">> = {},
): Promise<Diff> {
  const { external, asOf: to, compare: from } = outlook;
  return api.get("diff", { anchor, from: from ?? "", to, external, ...reach });
}

/** A part that the user expanded may be unrelated to the anchor, so it needs its own diff. */
export function fetchDiffOfGrowth(growth: Growth, outlook: Outlook): Promise<Diff> {
  const reach = "direction" in growth ? { direction: growth.direction, depth: 1 } : {};
  return fetchDiff(growth.dataset, outlook, reach);
}

export function datasetsOf({ nodes }: FetchedGraph): string[] {
  return [...nodes.values()].filter(isDataset).map(({ id }) => id);
}

/** It also covers what the view has folded away. */
export function fetchHealth(fetched: FetchedGraph, view: View): Promise<Recovery> {
  const { external, asOf: as_of } = view;
  const around = view.to ? {} : { anchor: fetched.anchor.id, ...(view.unfolded ?? view.depths) };
  return api.post("graph/failures", { datasets: datasetsOf(fetched), external, as_of, ...around });
}

export function fetchLabels(fetched: FetchedGraph, as_of: string | null): Promise<GraphLabels> {
  return api.post("graph/labels", { datasets: datasetsOf(fetched), as_of });
}

export async function fetchColumnsOf(
  datasets: string[],
  as_of: string | null,
  signal: AbortSignal,
): Promise<Map<string, Column[]>> {
  const { columns } = await api.post("graph/columns", { datasets, among: [], as_of }, signal);
  return new Map(Object.entries(columns));
}

/** Datasets that match `q` in a "+N more" card, or anywhere upstream or downstream of the anchor. */
export async function fetchFolded(
  q: string,
  view: View,
  folds: FoldNode[],
  signal: AbortSignal,
): Promise<Match[]> {
  const { anchor, external, asOf: as_of } = view;
  const inFold = async ({ owner, direction }: FoldNode) => {
    const query = { anchor: owner.id, direction, q, as_of, limit: MAX_FOUND };
    return (await api.get("neighbours", query, signal)).results.map(({ node }) =>
      foldedMatch(node, { kind: "pick", dataset: owner.id, direction, neighbour: node.id }),
    );
  };
  const related = async () => {
    const { results } = await api.get(
      "impact",
      { anchor, external, as_of, q, limit: 10 * MAX_FOUND },
      signal,
    );
    return results
      .filter(({ kind }) => kind !== "process")
      .map((row) => foldedMatch(row, { kind: "paths", dataset: anchor, to: row.id }));
  };
  // The folds that lie straight up or down from the anchor are among what is related to it.
  const aside = folds.filter(
    ({ wave, owner, direction }) => wave > 0 || owner.direction !== direction,
  );
  return (await Promise.all([...aside.map(inFold), related()])).flat();
}

/** The address to share for `link`, a path and a query. */
export async function shortenLink(link: string): Promise<string> {
  const url = new URL(link, location.href);
  if (url.search.length <= LONGEST_QUERY) return url.href;
  const { id } = await api.post("short-links", { query: url.search.slice(1) });
  url.search = String(
    new URLSearchParams({ anchor: url.searchParams.get("anchor") ?? "", view: id }),
  );
  return url.href;
}

/** The query that a short link stands for. Any other is given back as it is. */
export async function expandLink(search: string): Promise<string> {
  const id = new URLSearchParams(search).get("view");
  return id ? (await api.get(`short-links/${encodeURIComponent(id)}`)).query : search;
}
