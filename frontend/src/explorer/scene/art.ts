/** The text-free backgrounds of cards, pills and buttons. */
import {
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
  type IconNode,
  Layers,
  Plus,
  Search,
} from "lucide";
import type { RunState } from "../../api/types";
import { KINDS, type Kind } from "../../ui/kinds";
import type { Size } from "../geometry";
import type { Mark } from "../model/marks";
import type { VisibleNode } from "../model/visible";
import { MARK_STYLES } from "./marks";
import { element } from "./markup";
import { FOOTER, HEADER, PAGER, PILL, RADIUS, ROWS_MARGIN } from "./metrics";
import { mix, type Palette, type Token } from "./palette";
import type { Art } from "./types";

export const PAGE_BUTTON = 24;
export const PAGE_NUMBER = 46;
export const MORE_BUTTON = 20;

const FRAME_BLEED = 12;
const STATUS_COLOURS: Record<RunState, Token> = {
  succeeded: "success",
  failed: "danger",
  running: "accent",
  aborted: "edge-entity",
};

export interface Frame extends Size {
  shape: VisibleNode["shape"];
  kind: Kind;
  anchor: boolean;
  selected: boolean;
  dimmed: boolean;
  dropped: boolean;
  reference: boolean;
  footer: "open" | "closed" | null;
  pager: { previous: boolean; next: boolean } | null;
  status: RunState | null;
  mark: Mark | null;
}

const drawn = new WeakMap<Palette, Map<string, Art>>();

function shared(palette: Palette, key: string, size: Size, bleed: number, draw: () => string): Art {
  const known = drawn.get(palette) ?? new Map<string, Art>();
  drawn.set(palette, known);
  let art = known.get(key);
  if (!art) {
    const markup = draw();
    const [width, height] = [size.width + 2 * bleed, size.height + 2 * bleed];
    const viewBox = `${-bleed} ${-bleed} ${width} ${height}`;
    const root = { xmlns: "http://www.w3.org/2000/svg", width, height, viewBox };
    const url = `data:image/svg+xml,${encodeURIComponent(element("svg", root, markup))}`;
    art = { markup, bleed, url };
    known.set(key, art);
  }
  return art;
}

export function frameArt(frame: Frame, palette: Palette): Art {
  return shared(palette, JSON.stringify(frame), frame, FRAME_BLEED, () =>
    [underlay, body, emblem, pager, outline].map((part) => part(frame, palette)).join(""),
  );
}

export function moreArt(palette: Palette): Art {
  const middle = MORE_BUTTON / 2;
  return shared(palette, "more", { width: MORE_BUTTON, height: MORE_BUTTON }, 1, () => {
    const ring = { cx: middle, cy: middle, r: middle, fill: palette("surface") };
    const stroke = mix(palette("border"), palette("accent"), 0.3);
    return (
      element("circle", { ...ring, stroke }) +
      icon(Plus, middle, middle, 13, palette("accent"), 2.8)
    );
  });
}

function icon(node: IconNode, x: number, y: number, size: number, stroke: string, weight = 2) {
  const attributes = {
    transform: `translate(${x - size / 2} ${y - size / 2}) scale(${(size / 24).toFixed(3)})`,
    fill: "none",
    stroke,
    "stroke-width": weight,
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  };
  return element("g", attributes, node.map(([tag, own]) => element(tag, own)).join(""));
}

/** The frame's own shape, grown on every side by `by`. */
function silhouette({ shape, width, height }: Frame, by: number, rest: object): string {
  const rx = (shape === "pill" ? PILL / 2 : RADIUS) + by;
  const box = { x: -by, y: -by, width: width + 2 * by, height: height + 2 * by, rx };
  return element("rect", { ...box, ...rest });
}

/** The shadow is a few faint layers, since a blur filter is slow to draw. */
function underlay(frame: Frame, palette: Palette): string {
  if (frame.shape === "fold") {
    const sheet = (depth: number) => {
      const box = { x: depth * 7, y: depth * 5, width: frame.width - depth * 14, rx: RADIUS };
      const paint = { fill: palette("surface"), stroke: palette("border") };
      return element("rect", { ...box, height: frame.height, ...paint });
    };
    return sheet(2) + sheet(1);
  }
  if (frame.mark && !frame.selected) {
    return silhouette(frame, 4.5, { fill: palette(MARK_STYLES[frame.mark].ink), opacity: 0.15 });
  }
  if (frame.anchor || frame.selected) {
    return silhouette(frame, 4.5, { fill: palette("accent"), opacity: 0.17 });
  }
  if (frame.shape === "restricted" || frame.dropped) return "";
  const opacity = frame.dimmed ? 0.01 : 0.022;
  const layer = { fill: palette("code"), opacity, transform: "translate(0 2)" };
  return [0, 1.5, 3].map((by) => silhouette(frame, by, layer)).join("");
}

function body(frame: Frame, palette: Palette): string {
  const { width, height, footer } = frame;
  const rule = (y: number) =>
    element("path", { d: `M0 ${y}H${width}`, stroke: palette("border-soft") });
  const sunken = mix(palette("surface"), palette("canvas"), 0.75);
  const muffled = frame.shape === "restricted" || frame.dropped;
  let markup = silhouette(frame, 0, { fill: muffled ? sunken : palette("surface") });
  if (frame.shape === "restricted") markup += hatching(frame, palette);
  if (!footer) return markup;

  const [r, inner] = [RADIUS, width - 2 * RADIUS];
  if (frame.anchor) {
    const d = `M0 ${HEADER}V${r}a${r} ${r} 0 0 1 ${r} ${-r}h${inner}a${r} ${r} 0 0 1 ${r} ${r}V${HEADER}z`;
    markup += element("path", { d, fill: mix(palette("surface"), palette("accent-soft"), 0.55) });
  }
  const top = height - FOOTER;
  const d = `M0 ${top}V${height - r}a${r} ${r} 0 0 0 ${r} ${r}h${inner}a${r} ${r} 0 0 0 ${r} ${-r}V${top}z`;
  markup +=
    element("path", { d, fill: sunken }) + rule(top) + (footer === "open" ? rule(HEADER) : "");
  const chevron = footer === "open" ? ChevronUp : ChevronDown;
  return markup + icon(chevron, width / 2, top + FOOTER / 2, 16, palette("muted"), 2.2);
}

function hatching({ width, height }: Frame, palette: Palette): string {
  const [inset, lines] = [4, [] as string[]];
  for (let sum = 4 * inset; sum < width + height - 4 * inset; sum += 9) {
    const [left, right] = [
      Math.max(inset, sum - height + inset),
      Math.min(width - inset, sum - inset),
    ];
    lines.push(`M${left} ${sum - left}L${right} ${sum - right}`);
  }
  return element("path", { d: lines.join(""), stroke: palette("border-soft") });
}

function emblem(frame: Frame, palette: Palette): string {
  const { tone, icon: kindIcon } = KINDS[frame.kind];
  const fade = (colour: string) => (frame.dimmed ? mix(colour, palette("surface"), 0.3) : colour);
  const hue = frame.dropped ? "neutral" : tone;
  const fill = frame.anchor ? palette(`kind-${hue}`) : fade(palette(`kind-${hue}-soft`));
  const ink = frame.anchor ? palette("on-accent") : fade(palette(`kind-${hue}`));
  if (frame.shape !== "pill") {
    const tile = element("rect", { x: 11, y: 13, width: 32, height: 32, rx: 9, fill });
    return tile + icon(frame.shape === "fold" ? Layers : kindIcon, 27, HEADER / 2, 18, ink);
  }
  const middle = PILL / 2;
  const disc =
    element("circle", { cx: 20, cy: middle, r: 13, fill }) + icon(kindIcon, 20, middle, 15, ink);
  if (!frame.status) return disc;
  const dot = {
    cx: frame.width - 17,
    cy: middle,
    fill: fade(palette(STATUS_COLOURS[frame.status])),
  };
  return (
    disc +
    element("circle", { ...dot, r: 7, opacity: 0.16 }) +
    element("circle", { ...dot, r: 4.2 })
  );
}

/** The search field and the page buttons of a wide card, from its top left corner. */
export function pagerBoxes(width: number) {
  const row = { y: HEADER + ROWS_MARGIN + 3, height: PAGER - 10 };
  const next = { ...row, x: width - 6 - PAGE_BUTTON, width: PAGE_BUTTON };
  const previous = { ...next, x: next.x - PAGE_NUMBER - PAGE_BUTTON };
  return { search: { ...row, x: 8, width: previous.x - 12 }, previous, next };
}

function pager(frame: Frame, palette: Palette): string {
  if (!frame.pager) return "";
  const { search, previous, next } = pagerBoxes(frame.width);
  const y = search.y + search.height / 2;
  const ink = (enabled: boolean) => palette(enabled ? "text-soft" : "border");
  return [
    element("rect", { ...search, rx: 7, fill: palette("surface"), stroke: palette("border") }),
    icon(Search, search.x + 15, y, 14, palette("muted")),
    icon(ChevronLeft, previous.x + PAGE_BUTTON / 2, y, 17, ink(frame.pager.previous)),
    icon(ChevronRight, next.x + PAGE_BUTTON / 2, y, 17, ink(frame.pager.next)),
  ].join("");
}

function outline(frame: Frame, palette: Palette): string {
  const dashed =
    frame.shape === "restricted" || frame.dropped || frame.reference || frame.mark === "removed";
  const marked = frame.anchor || frame.selected;
  let stroke = palette("border");
  if (frame.shape === "pill") stroke = mix(stroke, palette("kind-process"), 0.16);
  if (frame.status === "failed") stroke = mix(stroke, palette("danger"), 0.6);
  if (dashed) stroke = mix(stroke, palette("muted"), 0.35);
  if (frame.reference) stroke = mix(palette("warning"), palette("surface"), 0.2);
  if (frame.mark) stroke = palette(MARK_STYLES[frame.mark].ink);
  if (frame.dimmed) stroke = mix(stroke, palette("canvas"), 0.35);
  return silhouette(frame, 0, {
    fill: "none",
    stroke: marked ? palette("accent") : stroke,
    "stroke-width": frame.anchor ? 2 : marked ? 1.5 : 1.2,
    "stroke-dasharray": dashed ? "5 4" : undefined,
  });
}
