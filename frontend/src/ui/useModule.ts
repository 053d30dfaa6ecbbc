import { type Resource, useLoad } from "../api/useResource";

/** Code that only one page needs. A browser never repeats a failed import, so a retry reloads. */
export function useModule<T>(load: () => Promise<T>): Resource<T> {
  return { ...useLoad("module", load), reload: () => location.reload() };
}
