import { fitting, type Margins, opening, ZOOM } from "../explorer/canvas/camera";
import { boundsOf, type Size } from "../explorer/geometry";
import type { Camera } from "../explorer/model/view";
import type { Scene } from "../explorer/scene/types";

/** The whole scene if it can be read. Otherwise as many of `cards` as can be, the first for sure. */
export function cameraOn(
  scene: Scene,
  cards: string[],
  screen: Size,
  margins: Margins,
): Camera | null {
  const boxes = cards.flatMap((id) => scene.figures.get(id)?.box ?? []);
  const [anchor] = boxes;
  if (!anchor || fitting(scene.bounds, screen, margins).zoom >= ZOOM.readable) return null;
  const all = boundsOf(boxes);
  const fitsWhole = fitting(all, screen, margins).zoom >= ZOOM.readable;
  return opening(
    { bounds: scene.bounds, cards: boxes, anchor: fitsWhole ? all : anchor },
    screen,
    margins,
  );
}
