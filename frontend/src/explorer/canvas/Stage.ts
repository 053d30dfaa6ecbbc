import { batch, signal } from "@preact/signals";
import {
  type Box,
  boundsOf,
  centreOf,
  clamp,
  distance,
  encloses,
  grow,
  overlaps,
  type Point,
  type Size,
} from "../geometry";
import type { Camera } from "../model/view";
import { HEADER } from "../scene/metrics";
import type { Scene } from "../scene/types";
import { fitting, type Margins, opening, RIM, regionOf, revealing, ZOOM } from "./camera";
import { watchGestures } from "./gestures";
import { Painter } from "./Painter";

const GLIDE_MS = 220;
const REST_MS = 160;
const NO_SHIFT = { x: 0, y: 0 };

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
  /** Where the camera last came to rest. */
  readonly rested = signal(this.seen.value);
  /** The camera is moving, or the picture has yet to catch up. */
  readonly busy = signal(true);

  private readonly painter: Painter;
  private readonly resizing: ResizeObserver;
  private readonly life = new AbortController();
  private scene: Scene | null = null;
  private destination: Camera | null = null;
  private glide = 0;
  /** Where the canvas began on the page, when the camera was last set for it. */
  private lastTop = 0;
  private resting: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly container: HTMLElement,
    private readonly options: StageOptions,
  ) {
    this.painter = new Painter(container, () => {
      this.busy.value = false;
    });
    const { signal } = this.life;
    watchGestures(container, (...move) => this.drag(...move), { ...options, signal });
    this.resizing = new ResizeObserver(() => this.resize());
    this.resizing.observe(container);
  }

  destroy(): void {
    this.stopGliding();
    clearTimeout(this.resting);
    this.life.abort();
    this.resizing.disconnect();
    this.painter.destroy();
  }

  /** Draws a scene. The node `steady`, or else the one nearest the middle, stays where it is. */
  show(scene: Scene, steady: string | null): void {
    const shift = (this.scene && shiftBetween(this.scene, scene, steady, this.camera)) ?? NO_SHIFT;
    const down = shift.y + this.takeUpTop();
    const shifted = ({ x, y, zoom }: Camera) => ({ x: x + shift.x, y: y + down, zoom });
    const { destination } = this;
    this.scene = scene;
    this.jumpTo(shifted(this.camera));
    if (destination) this.glideTo(shifted(destination));
  }

  /** Draws a scene afresh: from `camera`, or else around its anchor, or on a `path` of figures. */
  open(scene: Scene, camera: Camera | null, path: string[] = [], shrinks = false): void {
    const { bounds, figures } = scene;
    const cards = [...figures.values()].flatMap(({ node, box }) =>
      node.shape === "pill" ? [] : box,
    );
    const onPath = path.flatMap((id) => figures.get(id)?.box ?? []);
    const focus = onPath[0]
      ? { bounds: grow(boundsOf(onPath), RIM), cards: onPath, anchor: onPath[0], shrinks }
      : { bounds, cards, anchor: figures.get(scene.centre)?.box ?? bounds };
    // A link's camera may point at cards that this user cannot see, or that have gone.
    const seen = camera && regionOf(camera, this.screen);
    const seesAny = seen && [...figures.values()].some(({ box }) => overlaps(box, seen));
    this.scene = scene;
    this.takeUpTop();
    this.jumpTo(seesAny ? camera : opening(focus, this.screen, this.options.margins));
  }

  /** The top left corner is what stays when the canvas changes size. */
  get camera(): Camera {
    const [{ x, y }, zoom, { width, height }] = [this.seen.peek(), this.zoom.peek(), this.screen];
    return { x: x + width / 2 / zoom, y: y + height / 2 / zoom, zoom };
  }

  /** The point of the diagram under the pointer. */
  pointOf({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.container.getBoundingClientRect();
    const [{ x, y }, zoom] = [this.seen.peek(), this.zoom.peek()];
    return { x: x + (clientX - left) / zoom, y: y + (clientY - top) / zoom };
  }

  /** `moving` is true when more camera moves are about to follow. */
  jumpTo(camera: Camera, moving = false): void {
    this.stopGliding();
    this.point(camera, moving);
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
      if (done === 1) return this.jumpTo(target);
      this.point({ x: between(from.x, target.x), y: between(from.y, target.y), zoom }, true);
      this.glide = requestAnimationFrame(step);
    };
    this.destination = target;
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

  centreOn(box: Box): void {
    this.glideTo({ ...centreOf(box), zoom: Math.max(this.aim.zoom, 0.85) });
  }

  reveal(box: Box): void {
    this.glideTo(revealing(box, this.aim, this.screen, this.options.margins));
  }

  /** Brings as many of `cards` into sight as can be read, and `anchor` in any case. */
  follow(cards: Box[], anchor: Box): void {
    const [bounds, { aim, screen }] = [boundsOf(cards), this];
    const { margins } = this.options;
    if (encloses(regionOf(aim, screen), bounds)) return;
    this.glideTo(opening({ bounds, cards, anchor, shrinks: true }, screen, margins, aim.zoom));
  }

  /** Quick presses add up, as each starts from where the last was heading. */
  private get aim(): Camera {
    return this.destination ?? this.camera;
  }

  private get screen(): Size {
    return { width: this.container.clientWidth, height: this.container.clientHeight };
  }

  private resize(): void {
    const { camera } = this;
    this.point({ ...camera, y: camera.y + this.takeUpTop() }, this.destination !== null);
  }

  /** A notice that comes or goes moves the canvas's top. The camera must follow by this much. */
  private takeUpTop(): number {
    const [before, now] = [this.lastTop, this.container.parentElement?.offsetTop ?? 0];
    this.lastTop = now;
    return (now - before) / this.zoom.peek();
  }

  private drag(from: Point, to: Point, scale: number): void {
    const [{ x, y }, before, { width, height }] = [this.seen.peek(), this.zoom.peek(), this.screen];
    const zoom = clamp(before * scale, ZOOM.least, ZOOM.most);
    const held = { x: x + from.x / before, y: y + from.y / before };
    const middle = {
      x: held.x + (width / 2 - to.x) / zoom,
      y: held.y + (height / 2 - to.y) / zoom,
    };
    this.jumpTo({ ...middle, zoom }, true);
  }

  private point(camera: Camera, moving: boolean): void {
    const zoom = clamp(camera.zoom, ZOOM.least, ZOOM.most);
    const seen = regionOf({ ...camera, zoom }, this.screen);
    clearTimeout(this.resting);
    if (moving) this.restSoon();
    batch(() => {
      [this.seen.value, this.zoom.value, this.busy.value] = [seen, zoom, true];
      if (!moving) this.rested.value = seen;
      if (this.scene) this.painter.show({ scene: this.scene, seen, zoom }, moving);
    });
  }

  private restSoon(): void {
    this.resting = setTimeout(() => {
      // A slow frame does not mean that the camera stopped. A full paint would slow it further.
      if (this.container.hasAttribute("data-dragging") && this.painter.isPausing) this.restSoon();
      else this.point(this.camera, false);
    }, REST_MS);
  }

  private stopGliding(): void {
    cancelAnimationFrame(this.glide);
    this.destination = null;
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
