/** The proposal and its answer. They outlive the page, so that following a link loses nothing. */
import { signal } from "@preact/signals";
import { type ApiError, api, toApiError } from "../../api/client";
import type { Preflight, PreflightRequest } from "../../api/types";
import { draftSignal } from "../../ui/drafts";
import { toast } from "../../ui/toast";
import { draft } from "../sql/draft";
import { type OpenedFile, openFile } from "../sql/OpenedFile";

export const PASTED = "";

type Reply = { answer: Preflight; error?: never } | { answer?: never; error: ApiError };

/** Of a path. Whole ones grow with the square of a chain of tables. */
export const MAX_STEPS = 8;

const typed = draftSignal<[name: string, sql: string][]>("preflight", [[PASTED, ""]]);
export const openedFiles = signal<ReadonlyMap<string, OpenedFile>>(new Map());
export const shownFile = signal(PASTED);
export const outcome = signal<({ sent: string } & Reply) | null>(null);
export const checking = signal(false);

/** The SQL of each file, by its name. */
export function files(): ReadonlyMap<string, string> {
  const all = new Map(typed.value);
  for (const name of openedFiles.value.keys()) all.set(name, all.get(name) ?? "");
  return all;
}

export function setFile(name: string, sql: string): void {
  const kept = new Map(typed.peek()).set(name, sql);
  // After a reload, a file that could not be read would come back as an empty one.
  if (!sql && openedFiles.peek().get(name)?.error) kept.delete(name);
  typed.value = [...kept];
  shownFile.value = name;
}

/**
 * A browser does not tell a file's folder, so a second `model.sql` may be another file. It gets a
 * folder of its own, which leaves the server its name to find its recorded version by.
 */
function placeFor({ file, text }: OpenedFile): string {
  const held = files();
  let name = file.name;
  for (let copy = 2; held.has(name) && held.get(name) !== (text ?? ""); copy++) {
    name = `(${copy})/${file.name}`;
  }
  return name;
}

function keep(name: string, opened: OpenedFile): void {
  openedFiles.value = new Map(openedFiles.peek()).set(name, opened);
  setFile(name, opened.text ?? "");
}

export async function openFiles(chosen: File[]): Promise<void> {
  for (const file of chosen) {
    const opened = await openFile(file);
    const name = placeFor(opened);
    if (name !== file.name)
      toast(`Another ${file.name} is open. Both are checked, unless you remove one.`);
    keep(name, opened);
  }
}

export async function reopenFile(name: string, file: File, encoding: string): Promise<void> {
  keep(name, await openFile(file, encoding));
}

/** A check that left out such a file could say that nothing breaks. */
export function hasUnreadFile(): boolean {
  return [...openedFiles.value].some(([name, { error }]) => error && !files().get(name));
}

export function closeFile(name: string): void {
  typed.value = typed.peek().filter(([other]) => other !== name);
  openedFiles.value = new Map([...openedFiles.peek()].filter(([other]) => other !== name));
  if (shownFile.peek() === name) shownFile.value = PASTED;
}

/** With the dialect and the defaults of the SQL page. */
export function request(): PreflightRequest {
  const { dialect, namespace, default_catalog, default_schema } = draft.value;
  const given = typed.value.filter(([name, sql]) => name !== PASTED || sql.trim());
  return { files: Object.fromEntries(given), dialect, namespace, default_catalog, default_schema };
}

export async function check(): Promise<void> {
  const body = request();
  checking.value = true;
  const reply = await api.post("preflight", { ...body, steps: MAX_STEPS }).then(
    (answer): Reply => ({ answer }),
    (error: unknown): Reply => ({ error: toApiError(error) }),
  );
  outcome.value = { sent: JSON.stringify(body), ...reply };
  checking.value = false;
}
