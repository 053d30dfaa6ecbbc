/** Dragging, pinching and the wheel. */
import { clamp, distance, midpoint, type Point } from "../geometry";

/** In screen pixels. */
const DRAG_THRESHOLD = 4;
const WHEEL_LINE = 33;
/** Zoom for each pixel of the wheel. A trackpad's pinch arrives as a wheel with small steps. */
const ZOOM_RATE = { wheel: 0.0018, pinch: 0.01 };
const LARGEST_WHEEL_ZOOM = 0.3;

/** Moves what lies under `from` to `to`, and scales about it. Both are in the element's pixels. */
export type Move = (from: Point, to: Point, scale: number) => void;

export function watchGestures(
  element: HTMLElement,
  move: Move,
  { wheelZooms, signal }: { wheelZooms: boolean; signal: AbortSignal },
): void {
  const pointers = new Map<number, Point>();
  let dragged = false;

  const on = <Name extends keyof HTMLElementEventMap>(
    name: Name,
    listener: (event: HTMLElementEventMap[Name]) => void,
  ) => element.addEventListener(name, listener, { signal, capture: true, passive: false });
  const placeOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  on("pointerdown", (event) => {
    if (event.isPrimary) {
      pointers.clear();
      dragged = false;
    }
    if (event.button > 1 || event.target instanceof HTMLInputElement) return;
    pointers.set(event.pointerId, placeOf(event));
  });
  on("pointermove", (event) => {
    // A button may have been let go outside the element.
    if (event.buttons === 0) pointers.delete(event.pointerId);
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = placeOf(event);
    if (!dragged && distance(from, to) <= DRAG_THRESHOLD) return;
    if (!dragged) element.focus({ preventScroll: true });
    dragged = true;
    element.toggleAttribute("data-dragging", true);
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((place) => place !== to);
    if (!other) move(from, to, 1);
    else {
      const scale = distance(to, other) / distance(from, other);
      move(midpoint(from, other), midpoint(to, other), Number.isFinite(scale) ? scale : 1);
    }
  });
  on("pointerup", ({ pointerId }) => pointers.delete(pointerId));
  on("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  on("lostpointercapture", () =>
    element.toggleAttribute("data-dragging", dragged && pointers.size > 0),
  );
  on("click", (event) => {
    if (dragged && event.detail > 0) event.stopImmediatePropagation();
  });

  on("wheel", (event) => {
    if (!wheelZooms && !event.ctrlKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE;
    const at = placeOf(event);
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      move(at, { x: at.x - event.deltaX * unit, y: at.y }, 1);
      return;
    }
    const step = -event.deltaY * unit * ZOOM_RATE[event.ctrlKey ? "pinch" : "wheel"];
    move(at, at, Math.exp(clamp(step, -LARGEST_WHEEL_ZOOM, LARGEST_WHEEL_ZOOM)));
  });
}
