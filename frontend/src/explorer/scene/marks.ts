/** How marks look. Each has a word or a sign, so that colour is never the only clue. */
import { type Box, centreOf, distance, type Point, pairs } from "../geometry";
import type { Mark } from "../model/marks";
import type { Palette, Token } from "./palette";
import { FONTS, type Font, type Measure } from "./text";
import type { Shape } from "./types";

interface MarkStyle {
  word: string;
  /** What the legend says, if the word is not enough. */
  meaning?: string;
  /** The sign that is drawn on a marked line. */
  sign?: string;
  ink: Token;
  soft: Token;
}

export const MARK_STYLES: Record<Mark, MarkStyle> = {
  added: { word: "Added", sign: "+", ink: "success-text", soft: "success-soft" },
  removed: { word: "Removed", sign: "−", ink: "danger", soft: "danger-soft" },
  changed: { word: "Changed", sign: "~", ink: "warning", soft: "warning-soft" },
  renamed: { word: "Renamed", ink: "warning", soft: "warning-soft" },
  failed: {
    word: "Failed",
    meaning: "Its latest run, or an assertion",
    ink: "danger",
    soft: "danger-soft",
  },
  stale: { word: "Stale", meaning: "Waits on a failure", ink: "warning", soft: "warning-soft" },
  suspect: {
    word: "Suspect",
    meaning: "Below a failed assertion",
    ink: "warning",
    soft: "warning-soft",
  },
};

export const BADGE = 18;
const BADGE_GAP = 4;
const SIGN: Font = { size: 14, weight: 700 };

export interface Badge {
  text: string;
  fill: string;
  ink: string;
}

export function badgeOf(mark: Mark, palette: Palette): Badge {
  const { word, ink } = MARK_STYLES[mark];
  return { text: word, fill: palette(ink), ink: palette("surface") };
}

export function badgeWidth({ text }: Badge, measure: Measure): number {
  return Math.ceil(measure(text, FONTS.badge)) + 16;
}

export function badgeShapes(id: string, badge: Badge, box: Box, font: Font = FONTS.badge): Shape[] {
  const { text, fill, ink: colour } = badge;
  return [
    { type: "panel", id: `badge ${id}`, box, radius: BADGE / 2, fill },
    {
      type: "label",
      id: `badge text ${id}`,
      text,
      at: centreOf(box),
      align: "middle",
      font,
      colour,
    },
  ];
}

/** Side by side, on the upper rim of a node. */
export function badgeRow(badges: Badge[], node: Box, measure: Measure): Shape[] {
  const span = badges.reduce((sum, badge) => sum + badgeWidth(badge, measure) + BADGE_GAP, 0);
  let x = centreOf(node).x - (span - BADGE_GAP) / 2;
  return badges.flatMap((badge) => {
    const box = { x, y: node.y - 14, width: badgeWidth(badge, measure), height: BADGE };
    x += box.width + BADGE_GAP;
    return badgeShapes(badge.text, badge, box);
  });
}

export function signAt(id: string, mark: Mark, { x, y }: Point, palette: Palette): Shape[] {
  const box = { x: x - BADGE / 2, y: y - BADGE / 2, width: BADGE, height: BADGE };
  const text = MARK_STYLES[mark].sign ?? "";
  return badgeShapes(id, { ...badgeOf(mark, palette), text }, box, SIGN);
}

export function middleOf(points: Point[]): Point {
  const pieces = pairs(points);
  let left = pieces.reduce((sum, [from, to]) => sum + distance(from, to), 0) / 2;
  for (const [from, to] of pieces) {
    const length = distance(from, to);
    if (length > 0 && left <= length) {
      const share = left / length;
      return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
    }
    left -= length;
  }
  return points[0] ?? { x: 0, y: 0 };
}
