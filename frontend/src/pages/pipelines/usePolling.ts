import { useEffect } from "preact/hooks";
import type { Resource } from "../../api/useResource";

const POLL_MS = 400;

/** Asks again after each answer, while something is under way. */
export function usePolling<T>({ data, loading, error, reload }: Resource<T>, isBusy: boolean) {
  useEffect(() => {
    if (!isBusy || loading || error) return undefined;
    const timer = setTimeout(reload, POLL_MS);
    return () => clearTimeout(timer);
  }, [data, isBusy, loading, error]);
}
