import { useEffect } from "preact/hooks";
import type { ReadOnlyResource } from "./useResource";

/** For work that the user has just started, for a run under way, and for health. */
const TASK_MS = 400;
export const WATCH_MS = 3000;
export const REFRESH_MS = 15_000;

/** Asks again after each answer, while something is under way and the page is in view. */
export function usePolling<T>(
  { data, loading, error, reload }: ReadOnlyResource<T>,
  isBusy: boolean,
  afterMs = TASK_MS,
) {
  useEffect(() => {
    if (!isBusy || loading || error) return undefined;
    const timer = setInterval(() => document.hidden || reload(), afterMs);
    return () => clearInterval(timer);
  }, [data, isBusy, loading, error]);
}
