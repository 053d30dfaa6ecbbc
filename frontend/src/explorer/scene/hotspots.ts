import { formatCount } from "../../ui/text";
import { keyOf } from "../collections";
import { type Box, encloses, grow, type Point } from "../geometry";
import type { Highlight } from "../model/highlight";
import type { Marks } from "../model/marks";
import type { Rows } from "../model/rows";
import { columnKey, DIRECTIONS } from "../model/view";
import type { VisibleNode } from "../model/visible";
import { MORE_BUTTON, pagerBoxes, processBadgeBox } from "./art";
import { canOpen, captionOf, type Face, noteOf, rowBox, TOGGLE } from "./metrics";
import type { Figure, Hotspot, Part, Scene } from "./types";

/** The figure that has the point on it, or on a button at its rim. */
export function figureNear({ figures }: Scene, point: Point): Figure | undefined {
  const spot = { ...point, width: 0, height: 0 };
  return [...figures.values()].find(({ box }) => encloses(grow(box, MORE_BUTTON), spot));
}

/** `linked` tells on which sides edges already meet the card's header. */
export function hotspotsOf(
  node: VisibleNode,
  box: Box,
  rows: Rows | null,
  face: Face,
  linked: { upstream: boolean; downstream: boolean },
  { highlight, marks }: { highlight: Highlight | null; marks: Marks },
): Hotspot[] {
  const hotspots: Hotspot[] = [];
  const add = (part: Part, area: Box, title: string) => {
    const key = part.type === "column" ? keyOf(part.type, part.column) : JSON.stringify(part);
    hotspots.push({ key, node, part, box: area, title });
  };
  add({ type: "body" }, { ...box, height: face.header }, captionOf(node).name);
  const placed = (area: Box) => ({ ...area, x: box.x + area.x, y: box.y + area.y });
  if (canOpen(node)) {
    const toggle = placed({ x: box.width - TOGGLE, y: 0, width: TOGGLE, height: face.header });
    const closing = rows?.cut ? "Show all columns" : "Hide columns";
    const opening = node.shape === "group" ? `Open ${node.caption.title}` : "Show columns";
    add({ type: "toggle" }, toggle, rows ? closing : opening);
  }
  if (node.shape !== "card") return hotspots;
  if (node.process) {
    add({ type: "process" }, placed(processBadgeBox(face.header)), `Made by ${node.process.label}`);
  }
  for (const direction of DIRECTIONS) {
    const count = node.more[direction];
    if (!count) continue;
    const text = `+${formatCount(count)}`;
    const width = 9 + 8 * text.length;
    // Beside an arrow, the button moves up onto the card's rim, where it covers no line.
    const inset = linked[direction] ? width - 4 : 6;
    const x = direction === "upstream" ? box.x - width + inset : box.x + box.width - inset;
    const y = box.y + (linked[direction] ? -1 : face.header / 2) - MORE_BUTTON / 2;
    const button = { x, y, width, height: MORE_BUTTON };
    add({ type: "more", direction, text }, button, `Load ${formatCount(count)} more ${direction}`);
  }
  if (rows?.pager) {
    const { search, previous, next } = pagerBoxes(box.width, face.header);
    const { page, pages } = rows.pager;
    add({ type: "search" }, placed(search), "Find column");
    if (page > 0) add({ type: "page", step: -1 }, placed(previous), "Previous columns");
    if (page < pages - 1) add({ type: "page", step: 1 }, placed(next), "Next columns");
  }
  rows?.columns.forEach(({ name: column, type }, index) => {
    const key = columnKey({ dataset: node.id, column });
    const onPath = highlight?.columns.has(key) ?? false;
    const change = marks.columns.get(key)?.note ?? null;
    const title = (type ? `${column}: ${type}` : column) + (change ? ` (${change})` : "");
    add({ type: "column", column, onPath, change }, rowBox(box, face, index), title);
  });
  if (rows?.cut && rows.offered.length < rows.total && noteOf(rows)) {
    add({ type: "rest" }, rowBox(box, face, rows.columns.length), noteOf(rows) ?? "");
  }
  return hotspots;
}
