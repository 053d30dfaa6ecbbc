/** How large each node is, and where its rows lie. */
import type { IconNode } from "lucide";
import { REFERENCE_MARK } from "../../api/references";
import type { Kind } from "../../ui/kinds";
import { KINDS, kindOf } from "../../ui/kinds";
import { counted, formatCount } from "../../ui/text";
import type { Box, Size } from "../geometry";
import type { LayoutNode } from "../layout/types";
import type { Rows } from "../model/rows";
import type { PillNode, VisibleNode } from "../model/visible";
import { FONTS, type Font, type Measure, wrap } from "./text";

/** Of a card with one line each of title and subtitle. */
export const HEADER = 46;
export const ROW = 28;
export const LINE = 17;
export const PILL = 34;
export const RADIUS = 10;
export const PADDING = 12;
export const TITLE_INSET = 46;
export const PILL_INSET = 35;
export const TOGGLE = 28;
export const ROWS_MARGIN = 4;
export const PAGER = 38;
export const NOTE = 26;

const LOWEST_HEADER = 42;
const CARD_WIDTHS = { least: 132, paged: 244 };
/** Longer texts wrap, except a type, which is shortened. */
const WIDEST = { title: 204, pill: 150, column: 250, type: 84 };
const NARROW = { title: 126, column: 176 };

export interface Caption {
  kind: Kind;
  /** In place of its kind's. */
  icon?: IconNode;
  title: string;
  subtitle: string;
  /** The unshortened name. */
  name: string;
}

export function captionOf(node: VisibleNode): Caption {
  if (node.shape === "card") {
    const { kind, label, name, dropped, reference } = node.dataset;
    const place = kind === "dashboard" ? KINDS.dashboard.label : node.place;
    const state = dropped ? "Dropped" : reference && "Reference";
    const parts = [state, state ? place.replace(REFERENCE_MARK, "") : place, node.tint?.text];
    return { kind, title: label, subtitle: parts.filter(Boolean).join(" · "), name };
  }
  if (node.shape === "pill") {
    const { label, name } = node.process;
    return { kind: kindOf(node.process), title: label, subtitle: "", name };
  }
  if (node.shape === "group") return node.caption;
  if (node.shape === "restricted") {
    return { kind: "restricted", title: "Restricted", subtitle: "No access", name: "Restricted" };
  }
  const title = `+${formatCount(node.count)} more`;
  const subtitle = node.direction === "upstream" ? "Show sources" : "Show consumers";
  const name = `${title} ${node.direction} of ${node.owner.label}`;
  return { kind: "catalog", title, subtitle, name };
}

export function canOpen(node: VisibleNode): boolean {
  if (node.shape === "group") return true;
  return (
    node.shape === "card" && (node.dataset.kind !== "dashboard" || node.dataset.column_count > 0)
  );
}

/** The line below the rows, which accounts for the columns that are not among them. */
export function noteOf({ columns, pager, total, matching, unlisted, low }: Rows): string | null {
  if (total === 0) return "No columns are known";
  if (pager?.query.trim()) return `${formatCount(matching)} of ${formatCount(total)} match`;
  if (unlisted > 0) return `${formatCount(unlisted)} more on the path`;
  return columns.length < total && !low ? counted(total - columns.length, "more column") : null;
}

/** A node's text in lines, and the room that each part takes. */
export interface Face extends Size {
  title: string[];
  subtitle: string[];
  header: number;
  /** `y` is from the top of the card. */
  rows: { lines: string[]; y: number; height: number }[];
  /** Where the note below the rows begins. */
  noteY: number;
}

/** The row at `index` of an open card; the note follows the last. */
export function rowBox(card: Box, face: Face, index: number): Box {
  const { y, height } = face.rows[index] ?? { y: face.noteY, height: NOTE };
  return { x: card.x, y: card.y + y, width: card.width, height };
}

const faces = new WeakMap<VisibleNode, { rows: Rows | null; measure: Measure; face: Face }>();

/** Both the layout and the scene ask for it, so the last one of each node is kept. */
export function faceOf(node: VisibleNode, rows: Rows | null, measure: Measure): Face {
  const known = faces.get(node);
  if (known?.rows === rows && known.measure === measure) return known.face;
  const face = node.shape === "pill" ? pillFace(node, measure) : cardFace(node, rows, measure);
  faces.set(node, { rows, measure, face });
  return face;
}

export function sizeNode(node: VisibleNode, rows: Rows | null, measure: Measure): LayoutNode {
  const { width, height, header } = faceOf(node, rows, measure);
  const { id, wave } = node;
  return { id, wave, width, height, port: Math.round(header / 2), pill: node.shape === "pill" };
}

function widest(lines: string[], font: Font, measure: Measure): number {
  return lines.reduce((most, line) => Math.max(most, measure(line, font)), 0);
}

function pillFace({ process }: PillNode, measure: Measure): Face {
  const title = wrap(process.label, FONTS.pill, WIDEST.pill, measure);
  const padding = PILL_INSET + (process.latest_run ? 28 : 14);
  const width = roundUp(padding + widest(title, FONTS.pill, measure));
  const height = PILL + Math.max(title.length - 1, 0) * LINE;
  return { width, height, header: height, title, subtitle: [], rows: [], noteY: height };
}

function cardFace(node: VisibleNode, rows: Rows | null, measure: Measure): Face {
  const isPlaceless = rows?.low && node.shape === "card" && node.atHome;
  const caption = captionOf(isPlaceless ? { ...node, place: "" } : node);
  const insets = TITLE_INSET + (canOpen(node) ? TOGGLE : PADDING);
  const forRows = rows ? rowsWidth(rows, measure) : 0;
  const widths = rows?.narrow ? NARROW : WIDEST;
  const room = Math.max(widths.title, forRows - insets);
  const title = wrap(caption.title, FONTS.title, room, measure, WIDEST.title);
  const subtitle = wrap(caption.subtitle, FONTS.subtitle, room, measure, WIDEST.title);
  const text = Math.max(
    widest(title, FONTS.title, measure),
    widest(subtitle, FONTS.subtitle, measure),
  );
  const width = roundUp(Math.max(insets + text, forRows, CARD_WIDTHS.least));
  const header = Math.max(HEADER + (title.length + subtitle.length - 2) * LINE, LOWEST_HEADER);
  if (!rows) return { width, height: header, header, title, subtitle, rows: [], noteY: header };

  let y = header + ROWS_MARGIN + (rows.pager ? PAGER : 0);
  const placed = rows.columns.map(({ name }) => {
    const lines = wrap(name, FONTS.pathColumn, widths.column, measure);
    const row = { lines, y, height: ROW + Math.max(lines.length - 1, 0) * LINE };
    y += row.height;
    return row;
  });
  const height = y + (noteOf(rows) ? NOTE : 0) + ROWS_MARGIN;
  return { width, height, header, title, subtitle, rows: placed, noteY: y };
}

/** For all the columns on offer: a width that followed the page would move the pager. */
function rowsWidth(rows: Rows, measure: Measure): number {
  let most = measure(noteOf(rows) ?? "", FONTS.subtitle);
  for (const { name, type } of rows.offered) {
    const forType = type && !rows.cut ? 12 + measure(type, FONTS.subtitle) : 0;
    const forName = Math.min(
      measure(name, FONTS.pathColumn),
      (rows.narrow ? NARROW : WIDEST).column,
    );
    most = Math.max(most, forName + Math.min(forType, WIDEST.type));
  }
  return Math.max(most + 2 * PADDING, rows.pager ? CARD_WIDTHS.paged : 0);
}

/** Sizes are rounded, so that more cards share one background image. */
function roundUp(width: number): number {
  return Math.ceil(width / 4) * 4;
}
