import type { Core, ElementDefinition } from "cytoscape";
import { type Box, encloses, grow, overlaps } from "../geometry";
import type { Scene } from "../scene/types";
import { AXIS, shapeElement, strokeElement } from "./elements";
import { sketch } from "./sketch";

/** With more in sight than this, nothing can be read, and a sketch stands in. */
const MOST_DETAILED = 180;
/** How far beyond the screen things are drawn, in screen pixels. */
const OVERSCAN = 160;
const BLEED = 20;

/** Gives Cytoscape only what is in sight, so that a large graph costs no more than a small one. */
export class Painter {
  /** What Cytoscape holds: each element's definition, by its ID. */
  private held = new Map<string, string>();
  private painted: { scene: Scene; region: Box; zoom: number; sketched: boolean } | null = null;

  constructor(
    private readonly cy: Core,
    private readonly backdrop: HTMLCanvasElement,
  ) {
    cy.add(structuredClone(AXIS));
  }

  paint(scene: Scene, seen: Box, zoom: number): void {
    const sketched = countInSight(scene, seen) > MOST_DETAILED;
    const last = this.painted;
    const stands =
      last?.scene === scene &&
      last.sketched === sketched &&
      (!sketched || last.zoom === zoom) &&
      encloses(last.region, seen);
    const region = stands ? last.region : grow(seen, OVERSCAN / zoom);
    const { style } = this.backdrop;
    this.backdrop.hidden = !sketched;
    if (sketched) {
      style.width = `${region.width * zoom}px`;
      style.height = `${region.height * zoom}px`;
      const [x, y] = [(region.x - seen.x) * zoom, (region.y - seen.y) * zoom];
      style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    }
    if (stands) return;
    this.painted = { scene, region, zoom, sketched };
    if (sketched) sketch(this.backdrop, scene, region, true);
    this.hold(sketched ? [] : elementsIn(scene, grow(region, BLEED)));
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
    ...scene.strokes.filter(({ bounds }) => overlaps(bounds, region)).map(strokeElement),
  ];
}
