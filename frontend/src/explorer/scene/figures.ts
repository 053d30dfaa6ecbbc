/** Turns one placed node into panels and labels. */
import type { Column } from "../../api/types";
import { KINDS } from "../../ui/kinds";
import { keyOf } from "../collections";
import { type Box, centreOf } from "../geometry";
import type { Highlight } from "../model/highlight";
import type { Mark, Marks } from "../model/marks";
import type { Rows } from "../model/rows";
import { columnKey } from "../model/view";
import { processOf, type VisibleNode } from "../model/visible";
import { type Frame, frameArt, MORE_BUTTON, moreArt, PAGE_NUMBER, pagerBoxes } from "./art";
import { badgeOf, badgeRow, MARK_STYLES } from "./marks";
import {
  canOpen,
  captionOf,
  type Face,
  LINE,
  noteOf,
  PADDING,
  PILL,
  PILL_INSET,
  RADIUS,
  rowBox,
  TITLE_INSET,
} from "./metrics";
import { mix, type Palette } from "./palette";
import { FONTS, type Font, type Measure, shorten } from "./text";
import type { Hotspot, Label, Shape } from "./types";

export interface Brush {
  palette: Palette;
  measure: Measure;
  highlight: Highlight | null;
  marks: Marks;
}

export interface Subject {
  node: VisibleNode;
  box: Box;
  rows: Rows | null;
  face: Face;
  hotspots: Hotspot[];
  dimmed: boolean;
  selected: boolean;
  badged: boolean;
  marks: Mark[];
}

export function shapesOf(subject: Subject, brush: Brush): Shape[] {
  const shapes = [frame(subject, brush), ...heading(subject, brush), ...rows(subject, brush)];
  shapes.push(...badges(subject, brush));
  for (const { part, box } of subject.hotspots) {
    if (part.type !== "more") continue;
    const { palette } = brush;
    const [fill, art] = [palette("surface"), moreArt(box.width, palette)];
    const { x, y } = centreOf(box);
    shapes.push(
      { type: "panel", id: part.direction, box, radius: MORE_BUTTON / 2, fill, art },
      label(`${part.direction} count`, part.text, [x, y, "middle"], FONTS.badge, palette("accent")),
    );
  }
  return shapes.map((shape) => ({ ...shape, id: keyOf(subject.node.id, shape.id) }));
}

export function blotOf({ node, dimmed, marks: [mark] }: Subject, palette: Palette): string {
  if (node.anchor) return palette("accent");
  if (mark) return mix(palette(MARK_STYLES[mark].ink), palette("surface"), 0.3);
  const { tone } = (node.shape === "card" && node.tint) || KINDS[captionOf(node).kind];
  return mix(palette(`kind-${tone}`), palette("surface"), dimmed ? 0.85 : 0.58);
}

function frame(subject: Subject, { palette }: Brush): Shape {
  const { node, box, rows, face, dimmed, selected, marks } = subject;
  const pager = rows?.pager;
  const look: Frame = {
    shape: node.shape,
    kind: captionOf(node).kind,
    icon: captionOf(node).icon,
    width: box.width,
    height: box.height,
    anchor: node.anchor,
    selected,
    dimmed,
    dropped: node.shape === "card" && node.dataset.dropped,
    reference: node.shape === "card" && node.dataset.reference,
    stacked: node.shape === "fold" || (node.shape === "group" && node.stacked),
    header: face.header,
    tint: (node.shape === "card" && node.tint?.tone) || null,
    badge: node.shape === "card" && node.process !== undefined,
    toggle: canOpen(node) ? (rows ? (rows.cut ? "cut" : "open") : "closed") : null,
    pager: pager ? { previous: pager.page > 0, next: pager.page < pager.pages - 1 } : null,
    status: processOf(node)?.latest_run?.state ?? null,
    mark: marks[0] ?? null,
  };
  const radius = node.shape === "pill" ? PILL / 2 : RADIUS;
  const art = frameArt(look, palette);
  return { type: "panel", id: "frame", box, radius, fill: palette("surface"), art };
}

function label(
  id: string,
  text: string,
  [x, y, align = "start"]: [number, number, Label["align"]?],
  font: Font,
  colour: string,
): Label {
  return { type: "label", id, text, at: { x, y }, align, font, colour };
}

/** One label for each line, from `top` down. */
function lines(id: string, texts: string[], x: number, top: number, font: Font, colour: string) {
  return texts.map((text, index) =>
    label(`${id} ${index}`, text, [x, top + (index + 0.5) * LINE], font, colour),
  );
}

function heading({ node, box, face, dimmed }: Subject, { palette }: Brush): Label[] {
  const { title, subtitle, header } = face;
  const dropped = node.shape === "card" && node.dataset.dropped;
  const ink = palette(dimmed || dropped || node.shape === "restricted" ? "muted" : "text");
  const top = box.y + (header - (title.length + subtitle.length) * LINE) / 2;
  if (node.shape === "pill") return lines("title", title, box.x + PILL_INSET, top, FONTS.pill, ink);
  const reference = node.shape === "card" && node.dataset.reference;
  const tone = dropped ? "danger" : reference ? "warning" : "muted";
  const faint = mix(palette(tone), palette("surface"), dimmed ? 0.18 : 0);
  const x = box.x + TITLE_INSET;
  return [
    ...lines("title", title, x, top, FONTS.title, ink),
    ...lines("subtitle", subtitle, x, top + title.length * LINE, FONTS.subtitle, faint),
  ];
}

function badges({ box, badged, marks }: Subject, { palette, measure }: Brush): Shape[] {
  const all = marks.map((mark) => badgeOf(mark, palette));
  if (badged) all.unshift({ text: "Anchor", fill: palette("accent"), ink: palette("on-accent") });
  return badgeRow(all, box, measure);
}

function rows(subject: Subject, brush: Brush): Shape[] {
  const { box, rows, face } = subject;
  if (!rows) return [];
  const muted = brush.palette("muted");
  const shapes = rows.columns.flatMap((column, index) => row(subject, column, index, brush));
  const note = noteOf(rows);
  if (note) {
    const { x, y } = centreOf(rowBox(box, face, rows.columns.length));
    shapes.push(label("note", note, [x, y, "middle"], FONTS.subtitle, muted));
  }
  if (rows.pager) {
    const { query, page, pages } = rows.pager;
    const { search, next } = pagerBoxes(box.width, face.header);
    const y = box.y + centreOf(search).y;
    const text = shorten(query || "Find column", FONTS.subtitle, search.width - 34, brush.measure);
    const ink = query ? brush.palette("text") : muted;
    const middle = box.x + next.x - PAGE_NUMBER / 2;
    shapes.push(
      label("query", text, [box.x + search.x + 28, y], FONTS.subtitle, ink),
      label("page", `${page + 1}/${pages}`, [middle, y, "middle"], FONTS.subtitle, muted),
    );
  }
  return shapes;
}

function row(subject: Subject, column: Column, index: number, brush: Brush): Shape[] {
  const { node, face, rows } = subject;
  const [box, name] = [rowBox(subject.box, face, index), face.rows[index]?.lines ?? []];
  const { palette, measure, highlight } = brush;
  const key = columnKey({ dataset: node.id, column: column.name });
  const chosen = highlight?.origins.has(key) ?? false;
  const onPath = highlight?.columns.has(key) ?? false;
  const change = brush.marks.columns.get(key);
  const style = change && MARK_STYLES[change.mark];
  const banded = onPath || style !== undefined;
  const font = banded ? FONTS.pathColumn : FONTS.column;
  const pathInk = palette(chosen ? "on-accent" : (style?.ink ?? "accent"));
  const ink = banded ? pathInk : palette(highlight ? "muted" : "text-soft");

  const nameWidth = Math.max(0, ...name.map((line) => measure(line, font)));
  const typeRoom = box.width - 2 * PADDING - 10 - nameWidth;
  const notes = change ? [change.note, change.mark, style?.sign ?? ""] : [];
  const note = notes.find((text) => measure(text, FONTS.subtitle) <= typeRoom);
  const type = note ?? (rows?.cut ? "" : shortenType(column.type ?? "", typeRoom, measure));
  const { y } = centreOf(box);
  const top = y - (name.length * LINE) / 2;
  const shapes: Shape[] = lines(`name ${column.name}`, name, box.x + PADDING, top, font, ink);
  if (type) {
    const [x, typeInk] = [box.x + box.width - PADDING, banded ? pathInk : palette("muted")];
    shapes.push(label(`type ${column.name}`, type, [x, y, "end"], FONTS.subtitle, typeInk));
  }
  if (!banded) return shapes;
  const band = { x: box.x + 4, y: box.y + 1.5, width: box.width - 8, height: box.height - 3 };
  const fill = palette(chosen ? "accent" : (style?.soft ?? "accent-soft"));
  return [{ type: "panel", id: `band ${column.name}`, box: band, radius: 6, fill }, ...shapes];
}

/** `decimal(18,2)` loses its arguments before any of its letters. */
function shortenType(type: string, width: number, measure: Measure): string {
  if (measure(type, FONTS.subtitle) <= width) return type;
  return shorten(type.replace(/\s*[(<].*/s, "") || type, FONTS.subtitle, width, measure);
}
