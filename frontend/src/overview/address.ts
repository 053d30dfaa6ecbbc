/** What is open in the overview, as its address holds it. */

export interface Opened {
  /** Groups that the user opened. */
  open: string[];
  /** Groups that start open, and that the user closed. */
  closed: string[];
  /** Datasets whose columns are shown. */
  columns: string[];
  allLinks: boolean;
}

export const AT_FIRST: Opened = { open: [], closed: [], columns: [], allLinks: false };

export function readOpened(query: Record<string, string | undefined>): Opened {
  const ids = (name: string) => (query[name] ?? "").split(".").filter(Boolean);
  const allLinks = query.links === "all";
  return { open: ids("open"), closed: ids("closed"), columns: ids("columns"), allLinks };
}

export function writeOpened(of: string | null, { allLinks, ...lists }: Opened): string {
  const query = new URLSearchParams(of ? { of } : {});
  for (const [name, ids] of Object.entries(lists)) {
    if (ids.length > 0) query.set(name, ids.join("."));
  }
  if (allLinks) query.set("links", "all");
  return `/overview?${query}`.replace(/\?$/, "");
}

/** Only the server's groups have IDs this long. Those made in the page are short hashes. */
export const isServerGroup = (id: string): boolean => /^[\da-f]{20}(-outside)?$/.test(id);
