import { useLayoutEffect, useRef } from "preact/hooks";
import type { Stage } from "../canvas/Stage";
import { writeLink } from "../model/link";
import type { View } from "../model/view";

const CAMERA_REST_MS = 250;

/**
 * Keeps the address bar in step with the view, so that Reload and Back return to it. The function
 * that it returns writes the address at once, and gives it.
 */
export function useAddress(view: View, stage: Stage | null): () => string {
  const write = useRef((): string => "");
  write.current = () => {
    if (stage) history.replaceState(null, "", writeLink(view, stage.camera));
    return location.href;
  };

  useLayoutEffect(() => void write.current(), [view, stage]);

  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const unsubscribe = stage?.seen.subscribe(() => {
      clearTimeout(timer);
      timer = setTimeout(() => write.current(), CAMERA_REST_MS);
    });
    return () => {
      clearTimeout(timer);
      unsubscribe?.();
    };
  }, [stage]);

  return () => write.current();
}
