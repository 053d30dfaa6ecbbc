/** What is loaded and open in the master catalog. It outlives the pages. */
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import { catalogLabel, sourceLook } from "../api/sources";
import type { CatalogDetail, Page } from "../api/types";
import {
  type Branch,
  type Branches,
  catalogNode,
  datasetNode,
  isContainer,
  ROOT,
  schemaNode,
  type TreeNode,
} from "./rows";

const PAGE_SIZE = 100;
const LARGEST_PAGE = 1000;

export const branches = signal<Branches>(new Map());
export const expanded = signal<ReadonlySet<string>>(new Set());
export const currentPath = signal<TreeNode[]>([]);

const containers = new Map<string, TreeNode>();
const requests = new Map<string, AbortController>();

/** The server sorts by full names, which may start with a scheme that is not shown. */
function byLabel(a: CatalogDetail, b: CatalogDetail): number {
  const standsIn = ({ source }: CatalogDetail) =>
    Number(["reference", "placeholder"].includes(sourceLook(source.name).platform));
  return (
    standsIn(a) - standsIn(b) ||
    catalogLabel(a, a.source).localeCompare(catalogLabel(b, b.source), "en")
  );
}

async function fetchChildren(
  parent: TreeNode | undefined,
  page: { offset: number; limit: number },
  signal: AbortSignal,
) {
  const listed = <T>({ count, results }: Page<T>, toNode: (item: T) => TreeNode) => ({
    total: count,
    nodes: results.map((item) => toNode(item)),
  });
  if (!parent) {
    const found = await api.get("catalogs", page, signal);
    return listed({ ...found, results: found.results.toSorted(byLabel) }, catalogNode);
  }
  if (parent.kind === "catalog") {
    return listed(await api.get("schemas", { catalog: parent.id, ...page }, signal), schemaNode);
  }
  return listed(await api.get("datasets", { schema: parent.id, ...page }, signal), datasetNode);
}

function update(key: string, changes: Partial<Branch>): void {
  const branch = branches.peek().get(key) ?? { nodes: [], total: 0, state: "loading" };
  branches.value = new Map(branches.peek()).set(key, { ...branch, ...changes });
}

async function load(key: string, kept: TreeNode[], limit: number): Promise<void> {
  requests.get(key)?.abort();
  const request = new AbortController();
  requests.set(key, request);
  update(key, { state: "loading" });
  try {
    const page = { offset: kept.length, limit };
    const { nodes, total } = await fetchChildren(containers.get(key), page, request.signal);
    // A node added since the last page shifts this one, which then repeats a node.
    const distinct = new Map([...kept, ...nodes].map((node) => [node.key, node]));
    update(key, { nodes: [...distinct.values()], total, state: "loaded" });
  } catch {
    if (!request.signal.aborted) update(key, { state: "failed" });
  }
}

export function loadMore(key: string): Promise<void> {
  return load(key, branches.peek().get(key)?.nodes ?? [], PAGE_SIZE);
}

/** Loads what is open again, and forgets the rest. */
export async function refresh(): Promise<void> {
  const open = new Set([ROOT, ...expanded.peek()]);
  branches.value = new Map([...branches.peek()].filter(([key]) => open.has(key)));
  await Promise.all(
    [...open].map((key) => {
      const shown = branches.peek().get(key)?.nodes.length ?? 0;
      return load(key, [], Math.min(Math.max(shown, PAGE_SIZE), LARGEST_PAGE));
    }),
  );
}

export function setExpanded(node: TreeNode, open: boolean): void {
  const keys = new Set(expanded.peek());
  if (open) keys.add(node.key);
  else keys.delete(node.key);
  expanded.value = keys;
  containers.set(node.key, node);
  if (open && !branches.peek().has(node.key)) void loadMore(node.key);
}

/** Opens the tree down to the page's own node, and marks it. Undefined while the page loads. */
export function useRevealInTree(path: TreeNode[] | undefined): void {
  const key = path?.at(-1)?.key;
  useEffect(() => {
    if (!path) return undefined;
    currentPath.value = path;
    for (const node of path.filter(isContainer)) setExpanded(node, true);
    return () => {
      if (currentPath.peek() === path) currentPath.value = [];
    };
  }, [key]);
}
