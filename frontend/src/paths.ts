/** The addresses of the app's pages. */
import type { GrantLevel, OverviewSubject, Principal, SearchHit } from "./api/types";

const page = (section: string) => (id: string) => `/${section}/${encodeURIComponent(id)}`;

export const sourcePath = page("sources");
export const catalogPath = page("catalogs");
export const schemaPath = page("schemas");
export const datasetPath = page("datasets");
export const workspacePath = page("workspaces");
export const processPath = page("processes");
export const runPath = page("runs");
export const pipelinePath = page("pipelines");
export const importPath = page("imports");
export const computePath = page("computes");

export const permissionsPath = ({ kind, id }: { kind: GrantLevel; id: string }) =>
  `${page(`${kind}s`)(id)}?tab=permissions`;

export const principalPath = ({ kind, name }: Principal) =>
  `/access?${new URLSearchParams({ [kind === "group" ? "group" : "user"]: name })}`;

export const lineagePath = (anchor: string) => `/lineage?${new URLSearchParams({ anchor })}`;

/** What an overview is of. */
export type Subject = Pick<OverviewSubject, "kind" | "id">;

export const overviewPath = (of?: Subject) =>
  of ? `/overview?${new URLSearchParams({ of: `${of.kind}:${of.id}` })}` : "/overview";

export const subjectPath = ({ kind, id }: Subject) =>
  kind === "tag" ? `/tags?${new URLSearchParams({ tag: id })}` : page(`${kind}s`)(id);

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
