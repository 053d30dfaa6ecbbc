import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Stage } from "../canvas/Stage";
import type { Camera } from "../model/view";
import type { Scene } from "../scene/types";

interface Showing {
  scene: Scene;
  steady: string | null;
  /** When this changes, the picture is a new one, and the camera starts again from the anchor. */
  subject: string;
  firstCamera: Camera | null;
  /** The figures to frame in place of the whole scene. The first stays in sight in any case. */
  path?: string[];
  /** To be framed whole, they may be drawn too small to read. */
  shrinks?: boolean;
}

/** Keeps a stage showing the latest scene. */
export function useStage({ scene, steady, subject, firstCamera, path, shrinks }: Showing) {
  const [stage, setStage] = useState<Stage | null>(null);
  const framed = useRef<string | null>(null);

  useLayoutEffect(() => {
    if (!stage) return;
    if (framed.current === subject) stage.show(scene, steady);
    else stage.open(scene, framed.current === null ? firstCamera : null, path, shrinks);
    framed.current = subject;
  }, [stage, scene, subject]);

  return [stage, setStage] as const;
}
