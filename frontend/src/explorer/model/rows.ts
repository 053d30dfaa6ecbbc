/** Chooses the rows of an open card. */
import type { Column } from "../../api/types";
import { clamp } from "../geometry";
import type { Highlight } from "./highlight";
import { columnKey, type Paging } from "./view";

export const PAGE_SIZE = 12;
/** Columns on a path stay in sight on every page, up to this many. */
const MAX_PINNED = 24;

export interface Rows {
  columns: Column[];
  /** The columns of all its pages. */
  offered: Column[];
  /** The card is cut down to the columns of a path. */
  cut: boolean;
  /** It lies on a long path, and wraps its names early so that the path fits the screen. */
  narrow?: boolean;
  /** Set when the card has too many columns to show at once. */
  pager: (Paging & { pages: number }) | null;
  total: number;
  /** How many match the card's search. */
  matching: number;
}

export function includesText(text: string, query: string): boolean {
  return foldCase(text).includes(foldCase(query.trim()));
}

/** `Ü` may be one character or two, and `ß` is `SS` in capitals. */
export function foldCase(text: string): string {
  return text.normalize("NFC").toUpperCase().toLowerCase();
}

export function chooseRows(
  dataset: string,
  all: Column[],
  paging: Paging = { query: "", page: 0 },
  highlight: Highlight | null = null,
  cut = false,
): Rows {
  const onPath = (column: Column) =>
    highlight?.columns.has(columnKey({ dataset, column: column.name })) ?? false;
  const offered = cut ? all.filter(onPath) : all;
  const total = all.length;
  if (offered.length <= PAGE_SIZE)
    return { columns: offered, offered, cut, pager: null, total, matching: total };

  const matches = offered.filter((column) => includesText(column.name, paging.query));
  const pages = Math.max(1, Math.ceil(matches.length / PAGE_SIZE));
  const page = clamp(paging.page, 0, pages - 1);
  const paged = matches.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const pinned = cut ? [] : all.filter((column) => onPath(column) && !paged.includes(column));
  return {
    columns: [...paged, ...pinned.slice(0, MAX_PINNED)],
    offered,
    cut,
    pager: { query: paging.query, page, pages },
    total,
    matching: matches.length,
  };
}
