import { effect } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { KINDS } from "../../ui/kinds";
import { RUN_STATE_LABELS } from "../../ui/StatusDot";
import { append, keyOf, uniqueBy } from "../collections";
import { type Box, centreOf, distance, type Point } from "../geometry";
import { captionOf } from "../scene/metrics";
import type { Figure, Hotspot, Scene } from "../scene/types";
import type { Stage } from "./Stage";

/** Thousands of controls would slow every frame, so a large diagram has them near the middle only. */
const MAX_CONTROLLED = 150;

interface HotspotsProps {
  scene: Scene;
  stage: Stage;
  /** Nodes whose controls are rendered even when far from the middle. */
  kept: (string | null)[];
  onFindColumn: (dataset: string, query: string) => void;
}

/**
 * A transparent control over everything on the canvas that can be pressed. They give the diagram
 * its focus ring, tooltips and hover, and are what a screen reader finds.
 */
export function Hotspots({ scene, stage, kept, onFindColumn }: HotspotsProps) {
  const list = useRef<HTMLUListElement>(null);
  const findColumn = useRef(onFindColumn);
  findColumn.current = onFindColumn;

  // At once, and not at the next frame: a second click may come before it.
  useLayoutEffect(
    () =>
      effect(() => {
        const [{ x, y }, zoom] = [stage.seen.value, stage.zoom.value];
        if (list.current)
          list.current.style.transform = `scale(${zoom}) translate(${-x}px, ${-y}px)`;
      }),
    [stage],
  );

  const neighbours = useMemo(() => describeNeighbours(scene), [scene]);
  const region = scene.figures.size > MAX_CONTROLLED ? stage.rested.value : scene.bounds;
  const near = useMemo(() => nearest(scene, centreOf(region)), [scene, region]);
  const far = kept
    .flatMap((id) => scene.figures.get(id ?? "") ?? [])
    .filter((one) => !near.has(one));

  const items = useMemo(() => {
    return [...new Set([...near, ...far])]
      .sort((a, b) => a.rank - b.rank || a.box.y - b.box.y)
      .map((figure) => (
        <li key={figure.node.id} data-node={figure.node.id} style={placed(figure.box)}>
          {figure.hotspots.map((hotspot) =>
            hotspot.part.type === "search"
              ? columnSearch(figure, hotspot, (query) => findColumn.current(figure.node.id, query))
              : control(figure, hotspot, neighbours(figure.node.id)),
          )}
        </li>
      ));
  }, [near, far.map(({ node }) => node.id).join()]);

  return (
    <ul ref={list} class="hotspots" aria-label="Artifacts in the diagram">
      {items}
    </ul>
  );
}

function nearest({ figures }: Scene, middle: Point): Set<Figure> {
  const measured = [...figures.values()]
    .map((figure) => ({ figure, away: distance(centreOf(figure.box), middle) }))
    .sort((a, b) => a.away - b.away);
  return new Set(measured.slice(0, MAX_CONTROLLED).map(({ figure }) => figure));
}

function placed({ x, y, width, height }: Box, within: Point = { x: 0, y: 0 }) {
  const [left, top] = [`${x - within.x}px`, `${y - within.y}px`];
  return { left, top, width: `${width}px`, height: `${height}px` };
}

function control(figure: Figure, hotspot: Hotspot, neighbours: string) {
  const { key, part, box, title } = hotspot;
  const isBody = part.type === "body";
  return (
    <button
      key={key}
      type="button"
      tabIndex={-1}
      class={`hotspot hotspot-${isBody ? figure.node.shape : part.type}`}
      data-hotspot={key}
      data-of={figure.node.id}
      style={placed(box, figure.box)}
      title={title}
      aria-label={isBody ? describe(figure) : part.type === "column" ? part.column : title}
      aria-description={isBody ? neighbours : (part.type === "column" && part.change) || undefined}
      aria-expanded={part.type === "toggle" ? figure.rows?.cut === false : undefined}
      aria-pressed={part.type === "column" ? part.onPath : undefined}
    />
  );
}

function columnSearch(figure: Figure, hotspot: Hotspot, onChange: (query: string) => void) {
  return (
    <input
      key={hotspot.key}
      type="text"
      tabIndex={-1}
      class="hotspot hotspot-search"
      data-of={figure.node.id}
      data-hotspot={hotspot.key}
      style={placed(
        { ...hotspot.box, x: hotspot.box.x + 26, width: hotspot.box.width - 30 },
        figure.box,
      )}
      aria-label={hotspot.title}
      placeholder={hotspot.title}
      spellcheck={false}
      value={figure.rows?.pager?.query}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

function describe({ node, marks }: Figure): string {
  const { kind, name } = captionOf(node);
  if (node.shape !== "card" && node.shape !== "pill") return name;
  const run = node.shape === "pill" && node.process.latest_run;
  const parts = [
    `${KINDS[kind].label} ${name}`,
    node.anchor && "anchor",
    node.shape === "card" && node.dataset.dropped && "dropped",
    node.shape === "card" && node.dataset.reference && "reference asset",
    run && RUN_STATE_LABELS[run.state].toLowerCase(),
    ...marks,
  ];
  return [...new Set(parts)].filter(Boolean).join(", ");
}

function describeNeighbours({ figures, strokes }: Scene): (id: string) => string {
  const [sources, targets] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const links = uniqueBy(
    strokes.filter(({ curved, standsIn }) => !curved || standsIn),
    ({ source, target }) => keyOf(source, target),
  );
  for (const { source, target, mark } of links) {
    const [from, to] = [figures.get(source), figures.get(target)];
    if (!from || !to) continue;
    const change = mark ? ` (edge ${mark})` : "";
    append(sources, target, captionOf(from.node).title + change);
    append(targets, source, captionOf(to.node).title + change);
  }
  const sentence = (lead: string, titles?: string[]) =>
    titles ? `${lead} ${titles.sort().join(", ")}.` : "";
  return (id) => `${sentence("From", sources.get(id))} ${sentence("To", targets.get(id))}`.trim();
}
