import { signal } from "@preact/signals";
import type { Answer, Body, Known, Query } from "./routes";
import type { Problem } from "./types";

/** Rises when an edit is refused as stale, which means that all that the page shows may be too. */
export const conflictCount = signal(0);

/** A failed request. The status is 0 when no answer came. */
export class ApiError extends Error implements Problem {
  readonly status: number;
  readonly detail: string;
  readonly candidates: NonNullable<Problem["candidates"]>;
  readonly conflict?: Problem["conflict"];
  readonly line?: number;
  readonly column?: number;

  constructor(status: number, problem: Problem) {
    super(problem.detail);
    this.status = status;
    this.detail = problem.detail;
    this.candidates = problem.candidates ?? [];
    this.conflict = problem.conflict;
    this.line = problem.line;
    this.column = problem.column;
  }
}

export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError(0, { detail: error instanceof Error ? error.message : String(error) });
}

/** Null, undefined and empty values are left out of the query. */
function urlOf(path: string, query: object = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== null && value !== undefined && value !== "") search.set(name, String(value));
  }
  const text = search.toString();
  return `/api/v1/${path}${text && `?${text}`}`;
}

/** The address of a GET route, as for a download. */
export function apiUrl<P extends string>(path: Known<"GET", P>, query?: Query<"GET", P>): string {
  return urlOf(path, query);
}

export function csrfToken(): string {
  return /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

async function problemOf(response: Response): Promise<Problem> {
  // A proxy in front of the server answers in HTML.
  const body: Partial<Problem> | null = await response.json().catch(() => null);
  if (typeof body?.detail === "string") return { ...body, detail: body.detail };
  return { detail: `The server answered with status ${response.status}.` };
}

async function send(
  method: string,
  url: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<Response> {
  const headers = new Headers({ Accept: "application/json" });
  if (method !== "GET") headers.set("X-CSRFToken", csrfToken());
  const isFile = body instanceof Blob;
  if (body !== undefined) {
    headers.set("Content-Type", isFile ? "application/octet-stream" : "application/json");
  }

  const content = isFile ? body : JSON.stringify(body);
  const response = await fetch(url, { method, headers, signal, body: content }).catch(
    (error: unknown) => {
      throw signal?.aborted ? error : new ApiError(0, { detail: "The server cannot be reached." });
    },
  );
  if (response.status === 401) {
    const next = location.pathname + location.search + location.hash;
    location.assign(`/sign-in?${new URLSearchParams({ next })}`);
    // The browser is going to the sign-in page, so the promise never settles.
    return new Promise(() => {});
  }
  if (response.ok) return response;
  const problem = await problemOf(response);
  if (problem.conflict) conflictCount.value++;
  throw new ApiError(response.status, problem);
}

async function request<T>(...call: Parameters<typeof send>): Promise<T> {
  const response = await send(...call);
  return response.status === 204 ? (undefined as T) : response.json();
}

/** Under the name that the server gave it. */
async function fileOf(response: Response): Promise<File> {
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const [, plain, encoded] = /filename(?:="(.*)"|\*=utf-8''(.*))/.exec(disposition) ?? [];
  const content = await response.blob();
  return new File([content], plain ?? decodeURIComponent(encoded ?? ""), { type: content.type });
}

/** Paths are relative to /api/v1/, such as `datasets/ID`. Failures reject with `ApiError`. */
export const api = {
  get: <P extends string>(path: Known<"GET", P>, query?: Query<"GET", P>, signal?: AbortSignal) =>
    request<Answer<"GET", P>>("GET", urlOf(path, query), undefined, signal),
  getFile: async <P extends string>(path: Known<"GET", P>, query?: Query<"GET", P>) =>
    fileOf(await send("GET", urlOf(path, query))),
  post: <P extends string>(path: Known<"POST", P>, body?: Body<"POST", P>, signal?: AbortSignal) =>
    request<Answer<"POST", P>>("POST", urlOf(path), body, signal),
  upload: <P extends string>(
    path: Known<"POST", P>,
    file: Body<"POST", P> & Blob,
    query: Query<"POST", P>,
    signal?: AbortSignal,
  ) => request<Answer<"POST", P>>("POST", urlOf(path, query), file, signal),
  postForFile: async <P extends string>(path: Known<"POST", P>, body: Body<"POST", P>) =>
    fileOf(await send("POST", urlOf(path), body)),
  put: <P extends string>(path: Known<"PUT", P>, body: Body<"PUT", P>) =>
    request<Answer<"PUT", P>>("PUT", urlOf(path), body),
  patch: <P extends string>(path: Known<"PATCH", P>, body: Body<"PATCH", P>) =>
    request<Answer<"PATCH", P>>("PATCH", urlOf(path), body),
  delete: <P extends string>(path: Known<"DELETE", P>, query?: Query<"DELETE", P>) =>
    request<void>("DELETE", urlOf(path, query)),
};
