import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, api, apiUrl, conflictCount, toApiError } from "./client";
import { useFileEdits } from "./overview";
import type { Answer, Known, Query } from "./routes";

export interface ReadOnlyResource<T> {
  data: T | undefined;
  error: ApiError | undefined;
  loading: boolean;
  /** Asks again, keeping the data on screen meanwhile. */
  reload: () => void;
}

export interface Resource<T> extends ReadOnlyResource<T> {
  /** Replaces the data, as with the answer to a PATCH. */
  set: (data: T) => void;
}

export interface LoadOptions {
  /** Keeps the last key's data until the new key's arrives, so that typing does not flicker. */
  keepPrevious?: boolean;
}

interface Outcome<T> {
  key: string | null;
  attempt: number;
  data?: T;
  error?: ApiError;
}

/** Calls `load` whenever `key` changes, and drops answers to earlier keys. Null loads nothing. */
export function useLoad<T>(
  key: string | null,
  load: (signal: AbortSignal) => Promise<T>,
  { keepPrevious = false }: LoadOptions = {},
): Resource<T> {
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState<Outcome<T>>({ key: null, attempt });
  const latestLoad = useRef(load);
  latestLoad.current = load;

  useEffect(() => {
    if (key === null) return undefined;
    const controller = new AbortController();
    const settle = (result: Partial<Outcome<T>>) => {
      if (!controller.signal.aborted) setOutcome({ key, attempt, ...result });
    };
    latestLoad.current(controller.signal).then(
      (data) => settle({ data }),
      (error: unknown) => settle({ error: toApiError(error) }),
    );
    return () => controller.abort();
  }, [key, attempt]);

  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  const set = useCallback((data: T) => setOutcome({ key, attempt, data }), [key, attempt]);
  const settled = outcome.key === key && outcome.attempt === attempt;
  return {
    data: outcome.key === key || (keepPrevious && key !== null) ? outcome.data : undefined,
    error: settled ? outcome.error : undefined,
    loading: key !== null && !settled,
    reload,
    set,
  };
}

/** GETs a route, again whenever the path or the query changes. A null path loads nothing. */
export function useResource<P extends string>(
  path: Known<"GET", P> | null,
  query?: Query<"GET", P>,
  options?: LoadOptions,
): Resource<Answer<"GET", P>> {
  const key = path === null ? null : apiUrl<P>(path, query);
  const load = (signal: AbortSignal) => api.get<P>(path as Known<"GET", P>, query, signal);
  const resource = useLoad(key, load, options);
  useFileEdits(resource.reload);
  useEffect(() => {
    const seen = conflictCount.peek();
    return conflictCount.subscribe((count) => count !== seen && resource.reload());
  }, []);
  return resource;
}
