import type { Core, ElementDefinition } from "cytoscape";
import { type Box, boundsOf, encloses, grow, overlaps, pairs } from "../geometry";
import type { Scene, Stroke } from "../scene/types";
import { shapeElement, strokeElement } from "./elements";
import { makeRenderer } from "./renderer";
import { sketch } from "./sketch";

/** With more in sight, or from further away, nothing can be read, and a sketch stands in. */
const DETAIL = { most: 220, leastZoom: 0.3 };
/** How far the sheet reaches beyond the screen, in screen pixels. */
const OVERSCAN = 240;
const BLEED = 20;
/** While the camera moves, a painting is followed by a pause of this many times its length. */
const PAUSE = 3;

export interface Shot {
  scene: Scene;
  /** The part of the scene that is on screen. */
  seen: Box;
  zoom: number;
}

interface Painting extends Shot {
  /** The part of the scene that the sheet spans, and the part of that which is filled in. */
  region: Box;
  filled: Box;
  sketched: boolean;
  startedAt: number;
}

/**
 * Paints a sheet a little larger than the screen, and slides it under the camera. Cytoscape holds
 * only what lies on the sheet, so a large graph costs no more than a small one.
 */
export class Painter {
  private readonly sheet = Object.assign(document.createElement("div"), { className: "sheet" });
  private readonly backdrop = document.createElement("canvas");
  private readonly cy: Core;
  /** What Cytoscape holds: each element's definition, by its ID. */
  private held = new Map<string, string>();
  private wanted: { shot: Shot; moving: boolean } | null = null;
  /** Cytoscape draws it in its next frame. */
  private ordered: Painting | null = null;
  private painted: Painting | null = null;
  private pausedUntil = 0;

  /** `onSettled` is called whenever the sheet is complete and the camera at rest. */
  constructor(
    container: HTMLElement,
    private readonly onSettled: () => void,
  ) {
    this.sheet.style.inset = `${-OVERSCAN}px`;
    this.backdrop.className = "sheet-sketch";
    container.prepend(this.sheet);
    this.cy = makeRenderer(this.sheet);
    this.sheet.prepend(this.backdrop);
    this.cy.on("render", () => this.finish());
  }

  destroy(): void {
    this.cy.destroy();
    this.sheet.remove();
  }

  resize(): void {
    this.painted = null;
    this.cy.resize();
  }

  show(shot: Shot, moving: boolean): void {
    this.wanted = { shot, moving };
    const { painted } = this;
    if (painted) this.slide(painted, shot);
    if (this.ordered) return;
    if (painted?.scene !== shot.scene) this.order(shot);
    else if (painted.zoom !== shot.zoom || !encloses(painted.filled, shot.seen)) {
      if (!moving || performance.now() >= this.pausedUntil) this.order(shot);
    } else if (!moving) this.onSettled();
  }

  private slide({ region, zoom: paintedZoom }: Painting, { seen, zoom }: Shot): void {
    // Between device pixels, the sheet would blur.
    const offset = (by: number) =>
      Math.round((by * zoom + OVERSCAN) * devicePixelRatio) / devicePixelRatio;
    const [x, y] = [offset(region.x - seen.x), offset(region.y - seen.y)];
    this.sheet.style.transform = `translate(${x}px, ${y}px) scale(${zoom / paintedZoom})`;
  }

  private order(shot: Shot): void {
    const { scene, seen, zoom } = shot;
    const region = grow(seen, OVERSCAN / zoom);
    const sketched = zoom < DETAIL.leastZoom || countInSight(scene, seen) > DETAIL.most;
    // A new scene should appear at once. Its margin can wait until the camera moves.
    const filled = sketched || this.painted?.scene === scene ? region : grow(seen, BLEED);
    this.ordered = { ...shot, region, filled, sketched, startedAt: performance.now() };
    this.hold(sketched ? [] : elementsIn(scene, grow(filled, BLEED)));
    this.cy.viewport({ zoom, pan: { x: -region.x * zoom, y: -region.y * zoom } });
    this.cy.forceRender();
  }

  private finish(): void {
    const { ordered, wanted } = this;
    if (!ordered || !wanted) return;
    [this.painted, this.ordered] = [ordered, null];
    this.sheet.classList.toggle("sheet-sketched", ordered.sketched);
    if (ordered.sketched) sketch(this.backdrop, ordered.scene, ordered.region, true);
    const now = performance.now();
    this.pausedUntil = now + (now - ordered.startedAt) * PAUSE;
    this.slide(ordered, wanted.shot);
    // Cytoscape forgets a request to draw that is made while it draws.
    queueMicrotask(() => this.show(wanted.shot, wanted.moving));
  }

  private hold(elements: ElementDefinition[]): void {
    const wanted = new Map(elements.map((one) => [one.data.id ?? "", JSON.stringify(one)]));
    const stays = (id = "") => this.held.get(id) === wanted.get(id);
    const outdated = this.cy.elements().filter((element) => !stays(element.id()));
    const fresh = elements.filter((element) => !stays(element.data.id));
    this.held = wanted;
    this.cy.batch(() => {
      outdated.remove();
      this.cy.add(fresh);
    });
  }
}

function countInSight(scene: Scene, seen: Box): number {
  let count = 0;
  for (const { box, rows } of scene.figures.values()) {
    // Four rows cost about as much as a card.
    if (overlaps(box, seen)) count += 1 + (rows?.columns.length ?? 0) / 4;
  }
  return count;
}

function elementsIn(scene: Scene, region: Box): ElementDefinition[] {
  const figures = [...scene.figures.values()].filter(({ box }) => overlaps(box, region));
  return [
    ...figures.flatMap((figure) => figure.shapes().map(shapeElement)),
    ...scene.strokes.filter((stroke) => enters(stroke, region)).map(strokeElement),
  ];
}

/** A long edge often goes round a region that its bounds cover. */
function enters({ bounds, curved, points }: Stroke, region: Box): boolean {
  if (!overlaps(bounds, region)) return false;
  return curved || pairs(points).some((ends) => overlaps(boundsOf(ends), region));
}
