import { signal } from "@preact/signals";
import cytoscape, { type Core } from "cytoscape";
import { type Box, centreOf, clamp, distance, type Point, type Size } from "../geometry";
import type { Camera } from "../model/view";
import { HEADER } from "../scene/metrics";
import type { Scene } from "../scene/types";
import { fitting, type Margins, opening, regionOf, revealing, ZOOM } from "./camera";
import { STYLESHEET } from "./elements";
import { Painter } from "./Painter";

const GLIDE_MS = 220;
const CYTOSCAPE_STYLE_ID = "__________cytoscape_stylesheet";

export interface StageOptions {
  margins: Margins;
  /** Inside a page that scrolls, the wheel belongs to the page. */
  wheelZooms: boolean;
}

/** The canvas and its camera. */
export class Stage {
  /** The part of the diagram that is on screen. */
  readonly seen = signal<Box>({ x: 0, y: 0, width: 1, height: 1 });
  readonly zoom = signal(1);
  readonly gliding = signal(false);

  private readonly cy: Core;
  private readonly painter: Painter;
  private readonly resizing: ResizeObserver;
  private scene: Scene | null = null;
  private destination: Camera | null = null;
  private frames = { paint: 0, glide: 0 };

  constructor(
    private readonly container: HTMLElement,
    private readonly options: StageOptions,
  ) {
    forestallInlineStyle();
    this.cy = cytoscape({
      container,
      style: STYLESHEET,
      layout: { name: "preset", fit: false },
      minZoom: ZOOM.least,
      maxZoom: ZOOM.most,
      userZoomingEnabled: options.wheelZooms,
      boxSelectionEnabled: false,
    });
    const backdrop = Object.assign(document.createElement("canvas"), { className: "backdrop" });
    container.prepend(backdrop);
    this.painter = new Painter(this.cy, backdrop);
    this.cy.on("viewport", () => this.moved());
    this.cy.on("dragpan scrollzoom pinchzoom", () => this.stopGliding());
    this.cy.on("tap dbltap", ({ type, originalEvent }) => clickForTouch(type, originalEvent));
    this.resizing = new ResizeObserver(() => {
      this.cy.resize();
      this.moved();
    });
    this.resizing.observe(container);
  }

  destroy(): void {
    this.stopGliding();
    cancelAnimationFrame(this.frames.paint);
    this.resizing.disconnect();
    this.cy.destroy();
  }

  /** Draws a scene. The node `steady`, or else the one nearest the middle, stays where it is. */
  show(scene: Scene, steady: string | null): void {
    const shift = this.scene && shiftBetween(this.scene, scene, steady, this.camera);
    this.scene = scene;
    if (shift && (shift.x !== 0 || shift.y !== 0)) {
      const { x, y, zoom } = this.camera;
      this.jumpTo({ x: x + shift.x, y: y + shift.y, zoom });
    }
    this.moved();
  }

  get camera(): Camera {
    const [pan, zoom, { width, height }] = [this.cy.pan(), this.cy.zoom(), this.screen];
    return { x: (width / 2 - pan.x) / zoom, y: (height / 2 - pan.y) / zoom, zoom };
  }

  /** The point of the diagram under the pointer. */
  pointOf({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.container.getBoundingClientRect();
    const [pan, zoom] = [this.cy.pan(), this.cy.zoom()];
    return { x: (clientX - left - pan.x) / zoom, y: (clientY - top - pan.y) / zoom };
  }

  jumpTo(camera: Camera): void {
    this.stopGliding();
    this.point(camera);
  }

  glideTo(target: Camera): void {
    this.stopGliding();
    const instant = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const [from, started] = [this.camera, performance.now()];
    const step = () => {
      const done = instant ? 1 : Math.min((performance.now() - started) / GLIDE_MS, 1);
      const share = 1 - (1 - done) ** 3;
      const between = (start: number, end: number) => start + (end - start) * share;
      const zoom = 1 / between(1 / from.zoom, 1 / target.zoom);
      this.point({ x: between(from.x, target.x), y: between(from.y, target.y), zoom });
      if (done < 1) this.frames.glide = requestAnimationFrame(step);
      else this.stopGliding();
    };
    this.destination = target;
    this.gliding.value = true;
    step();
  }

  zoomTo(zoom: number): void {
    this.glideTo({ ...this.aim, zoom: clamp(zoom, ZOOM.least, ZOOM.most) });
  }

  zoomBy(factor: number): void {
    this.zoomTo(this.aim.zoom * factor);
  }

  /** By screen pixels. */
  panBy({ x, y }: Point): void {
    const { aim } = this;
    this.glideTo({ ...aim, x: aim.x + x / aim.zoom, y: aim.y + y / aim.zoom });
  }

  fit(): void {
    if (this.scene) this.glideTo(fitting(this.scene.bounds, this.screen, this.options.margins));
  }

  /** Starts afresh from the anchor, as when the page opens. */
  frame(): void {
    const anchor = this.scene?.figures.get(this.scene.centre);
    if (!this.scene || !anchor) return;
    this.jumpTo(opening(this.scene.bounds, anchor.box, this.screen, this.options.margins));
  }

  centreOn(box: Box): void {
    this.glideTo({ ...centreOf(box), zoom: Math.max(this.aim.zoom, 0.85) });
  }

  reveal(box: Box): void {
    this.glideTo(revealing(box, this.aim, this.screen, this.options.margins));
  }

  /** Quick presses add up, as each starts from where the last was heading. */
  private get aim(): Camera {
    return this.destination ?? this.camera;
  }

  private get screen(): Size {
    return { width: this.container.clientWidth, height: this.container.clientHeight };
  }

  private point(camera: Camera): void {
    const zoom = clamp(camera.zoom, ZOOM.least, ZOOM.most);
    const { x, y } = regionOf({ ...camera, zoom }, this.screen);
    this.cy.viewport({ zoom, pan: { x: -x * zoom, y: -y * zoom } });
  }

  private stopGliding(): void {
    cancelAnimationFrame(this.frames.glide);
    this.destination = null;
    this.gliding.value = false;
  }

  private moved(): void {
    const { camera } = this;
    this.zoom.value = camera.zoom;
    this.seen.value = regionOf(camera, this.screen);
    this.frames.paint ||= requestAnimationFrame(() => {
      this.frames.paint = 0;
      if (this.scene) this.painter.paint(this.scene, this.seen.value, this.zoom.value);
    });
  }
}

function shiftBetween(before: Scene, after: Scene, steady: string | null, middle: Point) {
  const awayFrom = ({ x, y, width }: Box) =>
    distance({ x: x + width / 2, y: y + HEADER / 2 }, middle);
  const [kept] = [...before.figures.values()]
    .filter(({ node }) => after.figures.has(node.id))
    .map(({ node, box }) => ({ id: node.id, box, away: node.id === steady ? -1 : awayFrom(box) }))
    .sort((a, b) => a.away - b.away);
  const moved = kept && after.figures.get(kept.id)?.box;
  return moved && { x: moved.x - kept.box.x, y: moved.y - kept.box.y };
}

/** Cytoscape adds a style element, which the security policy refuses, unless it finds this ID. */
function forestallInlineStyle(): void {
  if (document.getElementById(CYTOSCAPE_STYLE_ID)) return;
  document.head.append(Object.assign(document.createElement("meta"), { id: CYTOSCAPE_STYLE_ID }));
}

/** Cytoscape cancels touches, and with them the clicks that the browser would send. */
function clickForTouch(gesture: string, event: Event | undefined): void {
  const touch = event?.type === "touchend" && (event as TouchEvent).changedTouches[0];
  if (!touch) return;
  const { clientX, clientY } = touch;
  const detail = gesture === "dbltap" ? 2 : 1;
  touch.target.dispatchEvent(new MouseEvent("click", { bubbles: true, detail, clientX, clientY }));
}
