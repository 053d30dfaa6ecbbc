/** Where to point the camera, as pure geometry. */
import { type Box, centreOf, clamp, encloses, type Size } from "../geometry";
import type { Camera } from "../model/view";

export const ZOOM = { least: 0.01, readable: 0.66, comfortable: 0.8, most: 2.5 };

/** Room for the bars that float over the canvas, in screen pixels. */
export interface Margins {
  x: number;
  top: number;
  bottom: number;
}

export function regionOf({ x, y, zoom }: Camera, screen: Size): Box {
  const [width, height] = [screen.width / zoom, screen.height / zoom];
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export function fitting(bounds: Box, screen: Size, margins: Margins): Camera {
  const across = (screen.width - 2 * margins.x) / bounds.width;
  const down = (screen.height - margins.top - margins.bottom) / bounds.height;
  const zoom = clamp(Math.min(across, down), ZOOM.least, 1);
  const { x, y } = centreOf(bounds);
  return { x, y: y + (margins.bottom - margins.top) / 2 / zoom, zoom };
}

/** All of the diagram if it can be read that way; otherwise as much as fits around the anchor. */
export function opening(
  bounds: Box,
  anchor: Box,
  screen: Size,
  margins: Margins,
  zoom = ZOOM.comfortable,
): Camera {
  const whole = fitting(bounds, screen, margins);
  if (whole.zoom >= ZOOM.readable) return whole;
  const { x, y } = centreOf(anchor);
  const spareX = bounds.width / 2 - (screen.width / 2 - margins.x) / zoom;
  const spareY = (bounds.height - (screen.height - margins.top - margins.bottom) / zoom) / 2;
  const within = (wanted: number, middle: number, spare: number) =>
    spare > 0 ? clamp(wanted, middle - spare, middle + spare) : middle;
  const middleY = centreOf(bounds).y + (margins.bottom - margins.top) / 2 / zoom;
  return { x: within(x, whole.x, spareX), y: within(y, middleY, spareY), zoom };
}

/** Zooms out for a path only as far as it can be read, and never loses sight of its origin. */
export function following(
  path: Box,
  origin: Box,
  camera: Camera,
  screen: Size,
  margins: Margins,
): Camera {
  if (encloses(regionOf(camera, screen), path)) return camera;
  const whole = fitting(path, screen, margins);
  const zoom = Math.min(camera.zoom, Math.max(whole.zoom, ZOOM.readable));
  if (zoom <= whole.zoom) return revealing(path, { ...camera, zoom }, screen, margins);
  return opening(path, origin, screen, margins, zoom);
}

/** The smallest move that brings a box into sight. */
export function revealing(box: Box, camera: Camera, screen: Size, margins: Margins): Camera {
  const seen = regionOf(camera, screen);
  const { zoom } = camera;
  const shift = (before: number, beyond: number) => (before < 0 ? before : Math.max(beyond, 0));
  const dx = shift(
    box.x - seen.x - margins.x / zoom,
    box.x + box.width - seen.x - seen.width + margins.x / zoom,
  );
  const dy = shift(
    box.y - seen.y - margins.top / zoom,
    box.y + box.height - seen.y - seen.height + margins.bottom / zoom,
  );
  return { x: camera.x + dx, y: camera.y + dy, zoom };
}
