/** Writes a scene as a standalone SVG document, with its text as text. */
import { type Box, distance, grow, overlaps, type Point } from "../geometry";
import { splinePieces } from "../layout/curves";
import { element, escapeXml } from "./markup";
import { FONT_FAMILY } from "./text";
import type { Art, Scene, Shape, Stroke } from "./types";

export const CORNER_RADIUS = 22;
export const GLOW = { width: 3, opacity: 0.13 };

const ARROW = 8;
const BLEED = 20;

export interface Sheet {
  /** The part of the scene to write. */
  region: Box;
  title: string;
  css: string;
  /** Drawn over everything else. */
  footer?: Shape[];
}

export function sceneToSvg(scene: Scene, { region: page, title, css, footer = [] }: Sheet): string {
  const reach = grow(page, BLEED);
  const artIds = new Map<Art, string>();
  const figures = [...scene.figures.values()]
    .filter(({ box }) => overlaps(box, reach))
    .map((figure) =>
      element(
        "g",
        {},
        figure
          .shapes()
          .map((shape) => writeShape(shape, artIds))
          .join(""),
      ),
    );
  const strokes = scene.strokes.filter(({ bounds }) => overlaps(bounds, reach));
  const art = [...artIds].map(([{ markup }, id]) => element("g", { id }, markup));
  const root = {
    xmlns: "http://www.w3.org/2000/svg",
    width: Math.ceil(page.width),
    height: Math.ceil(page.height),
    viewBox: `${page.x} ${page.y} ${page.width} ${page.height}`,
    "font-family": FONT_FAMILY,
  };
  const content = [
    element("title", {}, escapeXml(title)),
    element("style", {}, escapeXml(css.replaceAll("\n", " "))),
    element("defs", {}, art.join("")),
    element("rect", { ...reach, fill: scene.background }),
    ...strokes.map(writeStroke),
    ...figures,
    ...[...strokes.flatMap(({ sign }) => sign), ...footer].map((one) => writeShape(one, artIds)),
  ];
  return element("svg", root, content.join("\n"));
}

function writeShape(shape: Shape, artIds: Map<Art, string>): string {
  if (shape.type === "label") {
    const { at, font, align, colour } = shape;
    const type = { "font-size": font.size, "font-weight": font.weight, "text-anchor": align };
    // Not every editor honours dominant-baseline.
    const baseline = round(at.y + font.size * 0.36);
    return element("text", { x: at.x, y: baseline, fill: colour, ...type }, escapeXml(shape.text));
  }
  const { x, y, width, height } = shape.box;
  if (!shape.art)
    return element("rect", { x, y, width, height, rx: shape.radius, fill: shape.fill });
  const id = artIds.get(shape.art) ?? `art${artIds.size}`;
  artIds.set(shape.art, id);
  return element("use", { href: `#${id}`, x, y });
}

function writeStroke(stroke: Stroke): string {
  const { colour, width, dash, glow } = stroke;
  const { line, head } = pathsOf(stroke);
  const path = { d: line, fill: "none", stroke: colour };
  const halo = { ...path, "stroke-width": 2 * GLOW.width, opacity: GLOW.opacity };
  return [
    glow ? element("path", halo) : "",
    element("path", { ...path, "stroke-width": width, "stroke-dasharray": dash?.join(" ") }),
    element("path", { d: head, fill: colour }),
  ].join("");
}

/** A stroke's line and its arrowhead, as SVG path data. */
export function pathsOf({ points, curved }: Stroke): { line: string; head: string } {
  const [before, tip] = points.slice(-2);
  if (!before || !tip) return { line: "", head: "" };
  const side = Math.sign(tip.x - before.x);
  // The line stops inside the arrowhead, which would otherwise be blunt.
  const line = [...points.slice(0, -1), { x: tip.x - side * 3, y: tip.y }];
  return {
    line: curved ? splinePath(line) : cornerPath(line),
    head: `M${at(tip)}l${-side * ARROW} ${-ARROW / 2}v${ARROW}z`,
  };
}

function splinePath(points: Point[]): string {
  return splinePieces(points)
    .map(([from, control, to], index) => `${index ? "" : `M${at(from)}`}Q${at(control)} ${at(to)}`)
    .join("");
}

function cornerPath(points: Point[]): string {
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? "L" : "M"}${at(point)}`;
      const radius = Math.min(
        CORNER_RADIUS,
        distance(before, point) / 2,
        distance(point, after) / 2,
      );
      const toward = (other: Point) => {
        const share = radius / (distance(point, other) || 1);
        return at({
          x: point.x + (other.x - point.x) * share,
          y: point.y + (other.y - point.y) * share,
        });
      };
      return `L${toward(before)}Q${at(point)} ${toward(after)}`;
    })
    .join("");
}

function at({ x, y }: Point): string {
  return `${round(x)} ${round(y)}`;
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}
