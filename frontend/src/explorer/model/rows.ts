/** Chooses the rows of an open card. */
import type { Column } from "../../api/types";
import { clamp } from "../geometry";
import type { Highlight } from "./highlight";
import { columnKey, type Paging } from "./view";

export const PAGE_SIZE = 12;
/** Columns on a path stay in sight on every page, up to this many. */
const MAX_PINNED = 24;

/** How a card is cut down to the columns of a path. */
export interface Cut {
  /** It wraps its names early, so that a long path fits the screen. */
  narrow: boolean;
  /** The most columns that it lists. */
  most: number;
  /** It leaves out what the heading or its arrow already says, to be as low as it can. */
  low: boolean;
}

export interface Rows extends Omit<Cut, "most"> {
  columns: Column[];
  /** The columns of all its pages. */
  offered: Column[];
  /** The card is cut down to the columns of a path. */
  cut: boolean;
  /** How many columns of the path it has no room for. */
  unlisted: number;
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
  cut: Cut | null = null,
): Rows {
  const onPath = (column: Column) =>
    highlight?.columns.has(columnKey({ dataset, column: column.name })) ?? false;
  const wanted = cut ? all.filter(onPath) : all;
  const offered = wanted.filter(
    ({ name: column }, index) =>
      index < (cut?.most ?? Infinity) || highlight?.origins.has(columnKey({ dataset, column })),
  );
  const total = all.length;
  const unlisted = wanted.length - offered.length;
  const { narrow = false, low = false } = cut ?? {};
  const shared = { offered, cut: cut !== null, narrow, low, unlisted, total };
  if (offered.length <= PAGE_SIZE)
    return { ...shared, columns: offered, pager: null, matching: total };

  const matches = offered.filter((column) => includesText(column.name, paging.query));
  const pages = Math.max(1, Math.ceil(matches.length / PAGE_SIZE));
  const page = clamp(paging.page, 0, pages - 1);
  const paged = matches.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const pinned = cut ? [] : all.filter((column) => onPath(column) && !paged.includes(column));
  return {
    ...shared,
    columns: [...paged, ...pinned.slice(0, MAX_PINNED)],
    pager: { query: paging.query, page, pages },
    matching: matches.length,
  };
}
