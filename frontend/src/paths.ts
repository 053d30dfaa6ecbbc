/** The addresses of the app's pages. */
import type { SearchHit } from "./api/types";

const page = (section: string) => (id: string) => `/${section}/${encodeURIComponent(id)}`;

export const catalogPath = page("catalogs");
export const schemaPath = page("schemas");
export const datasetPath = page("datasets");
export const workspacePath = page("workspaces");
export const processPath = page("processes");
export const runPath = page("runs");

export const lineagePath = (anchor: string) => `/lineage?${new URLSearchParams({ anchor })}`;

/** The explorer, with a column's whole path traced. Dots separate the parts of `path`. */
export function tracePath(anchor: string, column: string): string {
  const escaped = column.replaceAll("%", "%25").replaceAll(".", "%2E");
  const path = `whole.${anchor}.${escaped}`;
  return `/lineage?${new URLSearchParams({ anchor, open: anchor, path })}`;
}

/** The own page of anything that search or the graph can name. */
export function assetPath(asset: {
  id: string;
  kind: SearchHit["kind"];
  column?: string | null;
}): string {
  if (asset.kind === "process") return processPath(asset.id);
  if (asset.kind === "catalog") return catalogPath(asset.id);
  if (asset.kind === "schema") return schemaPath(asset.id);
  const query = asset.column ? `?${new URLSearchParams({ column: asset.column })}` : "";
  return datasetPath(asset.id) + query;
}
