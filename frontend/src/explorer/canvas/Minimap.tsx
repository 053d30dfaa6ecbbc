import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { centreOf, clamp, encloses } from "../geometry";
import type { Scene } from "../scene/types";
import { regionOf } from "./camera";
import type { Stage } from "./Stage";
import { sketch } from "./sketch";

const SIZE = { width: 152, height: 84 };
const INSET = 6;
const SMALLEST_WINDOW = 5;

export function Minimap({ stage, scene }: { stage: Stage; scene: Scene }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const region = useMemo(() => {
    const { bounds } = scene;
    const scale = Math.min(
      (SIZE.width - 2 * INSET) / bounds.width,
      (SIZE.height - 2 * INSET) / bounds.height,
      0.15,
    );
    return regionOf({ ...centreOf(bounds), zoom: scale }, SIZE);
  }, [scene]);

  useLayoutEffect(() => {
    if (canvas.current) sketch(canvas.current, scene, region, false);
  }, [scene, region]);

  const scale = SIZE.width / region.width;
  const steer = (event: PointerEvent) => {
    if (event.buttons !== 1) return;
    canvas.current?.setPointerCapture(event.pointerId);
    const x = region.x + clamp(event.offsetX, 0, SIZE.width) / scale;
    const y = region.y + clamp(event.offsetY, 0, SIZE.height) / scale;
    stage.jumpTo({ x, y, zoom: stage.zoom.value }, true);
  };

  const seen = stage.seen.value;
  const span = (start: number, length: number, room: number) => {
    const from = clamp(start * scale, 0, room - SMALLEST_WINDOW);
    const to = clamp((start + length) * scale, from + SMALLEST_WINDOW, room);
    // A size that changed with every frame would cost a layout of the page each time.
    return [`${from}px`, `${Math.round(to - from)}px`];
  };
  const [left, width] = span(seen.x - region.x, seen.width, SIZE.width);
  const [top, height] = span(seen.y - region.y, seen.height, SIZE.height);
  return (
    <div
      class="minimap floating"
      role="img"
      aria-label="Minimap"
      data-needless={encloses(seen, scene.bounds) || undefined}
    >
      <canvas
        ref={canvas}
        style={{ width: `${SIZE.width}px`, height: `${SIZE.height}px` }}
        onPointerDown={steer}
        onPointerMove={steer}
      />
      <div class="minimap-window" style={{ translate: `${left} ${top}`, width, height }} />
    </div>
  );
}
