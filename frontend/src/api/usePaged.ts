import { useEffect, useState } from "preact/hooks";
import { apiUrl, type Query } from "./client";
import type { Page } from "./types";
import { type Resource, useResource } from "./useResource";

export interface Paged<T> extends Resource<Page<T>> {
  offset: number;
  pageSize: number;
  setOffset: (offset: number) => void;
}

/** One page of a list at a time. A new path or query starts again from the first. */
export function usePaged<T>(path: string | null, query: Query = {}, pageSize = 50): Paged<T> {
  const list = apiUrl(path ?? "", query);
  const [position, setPosition] = useState({ list, offset: 0 });
  const offset = position.list === list ? position.offset : 0;
  const page = useResource<Page<T>>(
    path,
    { ...query, limit: pageSize, offset },
    { keepPrevious: true },
  );

  const shrankBelowPage = !page.loading && offset > 0 && page.data?.results.length === 0;
  useEffect(() => {
    if (shrankBelowPage || position.list !== list) setPosition({ list, offset: 0 });
  }, [shrankBelowPage, list, position.list]);

  return { ...page, offset, pageSize, setOffset: (next) => setPosition({ list, offset: next }) };
}
