/** Where to point the camera, as pure geometry. */
import { type Box, boundsOf, centreOf, clamp, type Size } from "../geometry";
import type { Camera } from "../model/view";

/** At `readable`, the smallest font is 11 pixels. A path is worth seeing whole down to `path`. */
export const ZOOM = { least: 0.01, path: 0.45, readable: 0.85, most: 2.5 };

/** Room for the badges on a card's rim. */
export const RIM = 8;

/** Room around a diagram that is fitted, in screen pixels. */
export interface Margins {
  x: number;
  top: number;
  bottom: number;
}

/** The part of the diagram that the camera should show. */
export interface Focus {
  bounds: Box;
  cards: Box[];
  anchor: Box;
  /** It is a path that is better seen whole than read. */
  shrinks?: boolean;
}

export function regionOf({ x, y, zoom }: Camera, screen: Size): Box {
  const [width, height] = [screen.width / zoom, screen.height / zoom];
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export function fitting(bounds: Box, screen: Size, margins: Margins, closest = 1): Camera {
  const across = (screen.width - 2 * margins.x) / bounds.width;
  const down = (screen.height - margins.top - margins.bottom) / bounds.height;
  const zoom = clamp(Math.min(across, down), ZOOM.least, closest);
  const { x, y } = centreOf(bounds);
  return { x, y: y + (margins.bottom - margins.top) / 2 / zoom, zoom };
}

/**
 * All of `bounds` if it can be read that way. Otherwise as many whole ranks of `cards` as can be,
 * the nearest to the anchor first.
 */
export function opening(
  { bounds, cards, anchor, shrinks }: Focus,
  screen: Size,
  margins: Margins,
  closest = 1,
): Camera {
  const whole = fitting(bounds, screen, margins, closest);
  const zoom = Math.min(ZOOM.readable, closest);
  if (whole.zoom >= (shrinks ? Math.min(ZOOM.path, zoom) : zoom)) return whole;

  const room = screen.width - 2 * margins.x;
  const away = (card: Box) => Math.abs(centreOf(card).x - centreOf(anchor).x);
  let span = anchor;
  for (const card of cards.toSorted((a, b) => away(a) - away(b))) {
    const wider = boundsOf([span, card]);
    if (wider.width * zoom > room) break;
    span = wider;
  }
  const within = (wanted: number, middle: number, spare: number) =>
    spare > 0 ? clamp(wanted, middle - spare, middle + spare) : middle;
  const spareX = (bounds.width - room / zoom) / 2;
  const spareY = (bounds.height - (screen.height - margins.top - margins.bottom) / zoom) / 2;
  const middleY = centreOf(bounds).y + (margins.bottom - margins.top) / 2 / zoom;
  return {
    x: within(centreOf(span).x, whole.x, spareX),
    y: within(centreOf(anchor).y, middleY, spareY),
    zoom,
  };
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
