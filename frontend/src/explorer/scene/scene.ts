/** The last stage: the visible graph and its positions become a scene. */
import { lookUp } from "../collections";
import { boundsOf } from "../geometry";
import { MARKS, marksOfNode } from "../model/marks";
import { columnKey } from "../model/view";
import { blotOf, type Subject, shapesOf } from "./figures";
import { hotspotsOf } from "./hotspots";
import { faceOf } from "./metrics";
import { isOnPath, type StrokeInput, strokesOf } from "./strokes";
import type { Figure, Scene } from "./types";

export function composeScene(input: StrokeInput): Scene {
  const { graph, layout, highlight, palette } = input;
  const sources = new Set(graph.links.map((link) => link.source));
  const targets = new Set(graph.links.map((link) => link.target));
  const pathLinks = highlight ? graph.links.filter((link) => isOnPath(link, highlight)) : [];
  const lit = new Set([
    ...(highlight?.datasets ?? []),
    ...pathLinks.flatMap((link) => [link.source, link.target]),
  ]);

  // The many pills of a job that is the anchor are marked by their outlines alone.
  const anchors = [...graph.nodes.values()].filter((node) => node.anchor);
  const figures = new Map<string, Figure>();
  for (const [id, node] of graph.nodes) {
    const box = lookUp(layout.boxes, id);
    const rows = input.rows.get(id) ?? null;
    const face = faceOf(node, rows, input.measure);
    const linked = { upstream: targets.has(id), downstream: sources.has(id) };
    const hotspots = hotspotsOf(node, box, rows, face, linked, input);
    const marks = marksOfNode(input.marks, node);
    const dimmed = highlight !== null && !lit.has(id);
    const [selected, badged] = [input.selected === id, node.anchor && anchors.length === 1];
    const subject: Subject = { node, box, rows, face, hotspots, dimmed, selected, badged, marks };
    const [shapes, blot] = [() => shapesOf(subject, input), blotOf(subject, palette)];
    const blotInk = palette(node.anchor ? "on-accent" : "text");
    figures.set(id, { node, box, rank: box.rank, rows, marks, hotspots, shapes, blot, blotInk });
  }
  const strokes = strokesOf(input);
  const bounds = boundsOf([
    ...layout.boxes.values(),
    ...[...figures.values()].flatMap(({ hotspots }) => hotspots.map(({ box }) => box)),
    ...strokes.map((stroke) => stroke.bounds),
  ]);
  const used = new Set(strokes.map(({ mark }) => mark));
  for (const [dataset, figure] of figures) {
    for (const mark of figure.marks) used.add(mark);
    for (const { name: column } of figure.rows?.columns ?? []) {
      used.add(input.marks.columns.get(columnKey({ dataset, column }))?.mark ?? null);
    }
  }
  const marks = MARKS.filter((mark) => used.has(mark));
  return { centre: graph.centre, figures, strokes, marks, bounds, background: palette("canvas") };
}
