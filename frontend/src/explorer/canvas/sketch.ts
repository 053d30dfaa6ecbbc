/** Draws a scene without its detail: for the minimap, and for hundreds of cards at once. */
import { groupBy } from "../collections";
import { type Box, overlaps } from "../geometry";
import { splinePieces } from "../layout/curves";
import { captionOf, HEADER, PILL, RADIUS } from "../scene/metrics";
import type { Font } from "../scene/text";
import type { Figure, Scene, Stroke } from "../scene/types";
import { contextOf, cssFont } from "./fonts";

const TITLE: Font = { size: 20, weight: 600 };
/** In screen pixels. */
const SMALLEST_TEXT = 5.5;
const SMALLEST_BLOT = 1.5;

/** Fills the canvas, at its size on the page, with one region of the scene. */
export function sketch(canvas: HTMLCanvasElement, scene: Scene, region: Box, lines: boolean): void {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const zoom = width / region.width;
  const context = contextOf(canvas);
  context.scale(zoom * devicePixelRatio, zoom * devicePixelRatio);
  context.translate(-region.x, -region.y);

  if (lines) {
    // Lines of under one device pixel take a much faster path through the rasteriser.
    context.lineWidth = Math.min(Math.max(zoom * 3, 0.35), 0.99 / devicePixelRatio) / zoom;
    for (const stroke of scene.strokes) {
      if (overlaps(stroke.bounds, region)) drawStroke(context, stroke);
    }
  }
  const figures = [...scene.figures.values()].filter(({ box }) => overlaps(box, region));
  for (const [colour, alike] of groupBy(figures, (figure) => figure.blot)) {
    context.fillStyle = colour;
    for (const figure of alike) drawBlot(context, figure, zoom);
  }
  if (!lines || TITLE.size * zoom < SMALLEST_TEXT) return;
  context.font = cssFont(TITLE);
  context.textBaseline = "middle";
  for (const figure of figures) drawTitle(context, figure);
}

function drawStroke(context: CanvasRenderingContext2D, { points, curved, colour }: Stroke): void {
  context.strokeStyle = colour;
  context.beginPath();
  for (const { x, y } of curved ? points.slice(0, 1) : points) context.lineTo(x, y);
  for (const [, control, to] of curved ? splinePieces(points) : []) {
    context.quadraticCurveTo(control.x, control.y, to.x, to.y);
  }
  context.stroke();
}

function drawBlot(context: CanvasRenderingContext2D, { node, box }: Figure, zoom: number): void {
  const least = (node.anchor ? 3 : 1) * (SMALLEST_BLOT / zoom);
  const [width, height] = [Math.max(box.width, least), Math.max(box.height, least)];
  if (RADIUS * zoom < 0.7) {
    context.fillRect(box.x, box.y, width, height);
    return;
  }
  context.beginPath();
  context.roundRect(box.x, box.y, width, height, node.shape === "pill" ? PILL / 2 : RADIUS * 1.4);
  context.fill();
}

function drawTitle(context: CanvasRenderingContext2D, { node, box, blotInk }: Figure): void {
  if (node.shape === "pill") return;
  context.fillStyle = blotInk;
  const middle = box.y + Math.min(box.height, HEADER) / 2;
  // A long name is squeezed, which keeps it whole.
  context.fillText(captionOf(node).title, box.x + RADIUS, middle, box.width - 2 * RADIUS);
}
