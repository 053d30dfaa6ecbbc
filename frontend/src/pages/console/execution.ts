/** The console's query and its answer, kept outside the page so that they survive navigation. */
import { signal } from "@preact/signals";
import { type ApiError, api, toApiError } from "../../api/client";
import type { ConsoleRequest, QueryResult } from "../../api/types";
import { draftSignal } from "../../ui/drafts";

export type Outcome = { sent: ConsoleRequest } & (
  | { result: QueryResult; seconds: number; error?: undefined }
  | { error: ApiError; result?: undefined }
);

export const sql = draftSignal("console", "");
export const external = draftSignal("console-external", false);
export const outcome = signal<Outcome | null>(null);
export const running = signal(false);

let latest: AbortController | undefined;

/** A new query takes the place of one that is still running. */
export async function run(): Promise<void> {
  latest?.abort();
  latest = new AbortController();
  const { signal: aborting } = latest;
  const sent = { sql: sql.peek(), external: external.peek() };
  const startedAt = performance.now();
  running.value = true;
  const answer = await api.post("query", sent, aborting).then(
    (result) => ({ result, seconds: (performance.now() - startedAt) / 1000 }),
    (error: unknown) => ({ error: toApiError(error) }),
  );
  if (aborting.aborted) return;
  outcome.value = { sent, ...answer };
  running.value = false;
}
