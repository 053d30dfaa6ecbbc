/** The text-free backgrounds of cards, pills and buttons. */
import {
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
  Code,
  type IconNode,
  Layers,
  Search,
} from "lucide";
import type { RunState } from "../../api/types";
import { KINDS, type Kind, type KindStyle } from "../../ui/kinds";
import { type Box, centreOf, type Size } from "../geometry";
import type { Mark } from "../model/marks";
import type { VisibleNode } from "../model/visible";
import { MARK_STYLES } from "./marks";
import { element } from "./markup";
import { PAGER, PILL, RADIUS, ROWS_MARGIN, TOGGLE } from "./metrics";
import { mix, type Palette, type Token } from "./palette";
import type { Art } from "./types";

export const PAGE_BUTTON = 24;
export const PAGE_NUMBER = 46;
export const MORE_BUTTON = 18;
export const PROCESS_BADGE = 18;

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
  icon?: IconNode;
  anchor: boolean;
  selected: boolean;
  dimmed: boolean;
  dropped: boolean;
  reference: boolean;
  /** It stands for several, and has sheets beneath it. */
  stacked: boolean;
  header: number;
  tint: KindStyle["tone"] | null;
  toggle: "open" | "cut" | "closed" | null;
  /** Its process is shown as a badge, which `status` is then about. */
  badge: boolean;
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
    [underlay, body, emblem, processBadge, pager, outline]
      .map((part) => part(frame, palette))
      .join(""),
  );
}

export function moreArt(width: number, palette: Palette): Art {
  const size = { width, height: MORE_BUTTON };
  return shared(palette, `more ${width}`, size, 1, () => {
    const stroke = mix(palette("border"), palette("accent"), 0.3);
    return element("rect", { ...size, rx: MORE_BUTTON / 2, fill: palette("surface"), stroke });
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
  if (frame.stacked) {
    const sheet = (depth: number) => {
      const box = { x: depth * 7, y: depth * 3.5, width: frame.width - depth * 14, rx: RADIUS };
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
  const { width, header, toggle } = frame;
  const rule = (y: number) =>
    element("path", { d: `M0 ${y}H${width}`, stroke: palette("border-soft") });
  const sunken = mix(palette("surface"), palette("canvas"), 0.75);
  const muffled = frame.shape === "restricted" || frame.dropped;
  let markup = silhouette(frame, 0, { fill: muffled ? sunken : palette("surface") });
  if (frame.shape === "restricted") markup += hatching(frame, palette);

  if (frame.tint || (frame.anchor && toggle)) {
    const [r, inner] = [RADIUS, width - 2 * RADIUS];
    const fill = frame.tint
      ? palette(`kind-${frame.tint}-soft`)
      : mix(palette("surface"), palette("accent-soft"), 0.55);
    const d = `M0 ${header}V${r}a${r} ${r} 0 0 1 ${r} ${-r}h${inner}a${r} ${r} 0 0 1 ${r} ${r}V${header}z`;
    markup +=
      header === frame.height ? silhouette(frame, 0, { fill }) : element("path", { d, fill });
  }
  if (!toggle) return markup;
  if (toggle !== "closed") markup += rule(header);
  const chevron = toggle === "open" ? ChevronUp : ChevronDown;
  return markup + icon(chevron, width - TOGGLE / 2 - 1, header / 2, 15, palette("muted"), 2.2);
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
  const hue = frame.dropped ? "neutral" : (frame.tint ?? tone);
  const isSolid = frame.anchor || frame.tint !== null;
  const fill = isSolid ? palette(`kind-${hue}`) : fade(palette(`kind-${hue}-soft`));
  const ink = isSolid ? palette("on-accent") : fade(palette(`kind-${hue}`));
  const middle = frame.header / 2;
  if (frame.shape !== "pill") {
    const tile = element("rect", { x: 9, y: middle - 14, width: 28, height: 28, rx: 8, fill });
    return (
      tile + icon(frame.shape === "fold" ? Layers : (frame.icon ?? kindIcon), 23, middle, 16, ink)
    );
  }
  const disc =
    element("circle", { cx: 17, cy: middle, r: 12, fill }) + icon(kindIcon, 17, middle, 14, ink);
  if (!frame.status) return disc;
  const dot = {
    cx: frame.width - 15,
    cy: middle,
    fill: fade(palette(STATUS_COLOURS[frame.status])),
  };
  return (
    disc +
    element("circle", { ...dot, r: 7, opacity: 0.16 }) +
    element("circle", { ...dot, r: 4.2 })
  );
}

/** At the corner of the card's own icon, from the card's top left corner. */
export function processBadgeBox(header: number): Box {
  return { x: 25, y: header / 2 + 2, width: PROCESS_BADGE, height: PROCESS_BADGE };
}

/** It takes the colour of its process's latest run, unless that succeeded. */
function processBadge({ badge, header, status, dimmed }: Frame, palette: Palette): string {
  if (!badge) return "";
  const { x, y } = centreOf(processBadgeBox(header));
  const tone = status && status !== "succeeded" ? STATUS_COLOURS[status] : "kind-process";
  const fill = mix(palette(tone), palette("surface"), dimmed ? 0.55 : 0.15);
  const disc = { cx: x, cy: y, r: 8, fill, stroke: palette("surface"), "stroke-width": 1.5 };
  return element("circle", disc) + icon(Code, x, y, 10, palette("surface"), 3);
}

/** The search field and the page buttons of a wide card, from its top left corner. */
export function pagerBoxes(width: number, header: number) {
  const row = { y: header + ROWS_MARGIN + 3, height: PAGER - 10 };
  const next = { ...row, x: width - 6 - PAGE_BUTTON, width: PAGE_BUTTON };
  const previous = { ...next, x: next.x - PAGE_NUMBER - PAGE_BUTTON };
  return { search: { ...row, x: 8, width: previous.x - 12 }, previous, next };
}

function pager(frame: Frame, palette: Palette): string {
  if (!frame.pager) return "";
  const { search, previous, next } = pagerBoxes(frame.width, frame.header);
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
  if (frame.tint) stroke = mix(stroke, palette(`kind-${frame.tint}`), 0.6);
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
