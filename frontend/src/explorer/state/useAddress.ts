import { useLayoutEffect, useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { hasServer } from "../../export/mode";
import type { Stage } from "../canvas/Stage";
import { writeLink } from "../model/link";
import type { View } from "../model/view";

const CAMERA_REST_MS = 250;

/** The address that the explorer itself has just written, until the router has taken it in. */
let written: string | null = null;

/** Counts the changes of address that the explorer did not make itself. */
export function useNavigations(): number {
  const { url } = useLocation();
  const seen = useRef({ url, count: 0 }).current;
  if (url !== seen.url) {
    if (url !== written) seen.count++;
    [seen.url, written] = [url, null];
  }
  return seen.count;
}

/**
 * Keeps the address bar in step with the view, so that Reload and Back return to it. The function
 * that it returns writes the address at once, and gives it.
 */
export function useAddress(view: View, stage: Stage | null): () => string {
  const write = useRef((): string => "");
  const { url, path, route } = useLocation();
  write.current = () => {
    const link = stage && writeLink(view, stage.camera);
    // An exported file has one path for all its pages.
    const isCurrent = url === (hasServer() ? location.pathname : path) + location.search;
    // The router must know, or it would ignore a link to the address that it last saw.
    if (link && link !== url && isCurrent) {
      written = link;
      route(link, true);
    }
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
