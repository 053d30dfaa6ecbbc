/**
 * What a user has typed and not saved. It survives navigation, a reload and a sign-in,
 * but not signing out.
 * Each browser tab keeps its own draft, and a new tab starts from the latest of any.
 */
import { type Signal, signal } from "@preact/signals";
import { withoutSecrets } from "./secrets";
import { signedInUser } from "./session";
import { toast } from "./toast";

const STORE_AFTER_MS = 250;
const SIGNING_OUT = "headwater.signing-out";

export type Mask = (text: string) => string;

interface Stored {
  value: unknown;
  wasMasked: boolean;
}

const open = new Map<string, Signal<unknown>>();
const waiting = new Map<string, Mask>();
/** Masked, or too large for the browser's storage, so leaving the page would lose them. */
const unstored = new Set<string>();
let timer: ReturnType<typeof setTimeout> | undefined;

const keyOf = (name: string) => `headwater.draft:${signedInUser().username}:${name}`;

function restored(key: string): unknown {
  try {
    const text = sessionStorage.getItem(key) ?? localStorage.getItem(key);
    if (text === null) return undefined;
    sessionStorage.setItem(key, text);
    const { value, wasMasked }: Stored = JSON.parse(text);
    if (wasMasked)
      setTimeout(toast, 0, "Passwords and keys are not kept in drafts. They read ***.");
    return value;
  } catch {
    return undefined;
  }
}

function signalOf(key: string): Signal<unknown> {
  const found = open.get(key) ?? signal(restored(key));
  open.set(key, found);
  return found;
}

/** Returns whether it was stored as it is. */
function store(key: string, value: unknown, mask: Mask): boolean {
  // The latest draft may be another tab's, which is not this tab's to discard.
  if (localStorage.getItem(key) === sessionStorage.getItem(key)) localStorage.removeItem(key);
  sessionStorage.removeItem(key);
  if (value === undefined) return true;
  const safe = JSON.stringify(value, (_, part) => (typeof part === "string" ? mask(part) : part));
  const wasMasked = safe !== JSON.stringify(value);
  const text = `{"value":${safe},"wasMasked":${wasMasked}}`;
  sessionStorage.setItem(key, text);
  localStorage.setItem(key, text);
  return !wasMasked;
}

function storeWaiting(): void {
  for (const [key, mask] of waiting) {
    unstored.add(key);
    try {
      if (store(key, signalOf(key).peek(), mask)) unstored.delete(key);
    } catch {
      // It is too large.
    }
  }
  waiting.clear();
}

function keysIn(storage: Storage): string[] {
  return Object.keys(storage).filter((key) => key.startsWith(keyOf("")));
}

function discardIn(storage: Storage): void {
  waiting.clear();
  unstored.clear();
  for (const key of keysIn(storage)) storage.removeItem(key);
}

export function hasDrafts(): boolean {
  storeWaiting();
  return unstored.size + keysIn(sessionStorage).length + keysIn(localStorage).length > 0;
}

/** Also those of the other open tabs. */
export function discardAllDrafts(): void {
  discardIn(sessionStorage);
  discardIn(localStorage);
  localStorage.setItem(SIGNING_OUT, "now");
  localStorage.removeItem(SIGNING_OUT);
}

addEventListener("storage", ({ key }) => key === SIGNING_OUT && discardIn(sessionStorage));
addEventListener("pagehide", storeWaiting);
addEventListener("beforeunload", (event) => {
  storeWaiting();
  if (unstored.size > 0) event.preventDefault();
});

/** A component that reads a draft renders again when it changes. */
export const readDraft = <T>(name: string) => signalOf(keyOf(name)).value as T | undefined;

/** `value` must survive JSON. Undefined discards the draft. */
export function keepDraft(name: string, value: unknown, mask: Mask = withoutSecrets): void {
  const key = keyOf(name);
  signalOf(key).value = value;
  waiting.set(key, mask);
  clearTimeout(timer);
  if (value === undefined) storeWaiting();
  else timer = setTimeout(storeWaiting, STORE_AFTER_MS);
}

/** A draft that is used like a signal. It is `empty` until something is typed. */
export function draftSignal<T>(name: string, empty: T) {
  return {
    get value(): T {
      return readDraft<T>(name) ?? empty;
    },
    set value(typed: T) {
      keepDraft(name, typed);
    },
    peek: (): T => (signalOf(keyOf(name)).peek() as T | undefined) ?? empty,
  };
}
