/** An edit of a saved text: its draft, and its conflict with what someone else saved meanwhile. */
import { useEffect } from "preact/hooks";
import { keepDraft, type Mask, readDraft } from "./drafts";
import { exceptSaved, withoutSecrets } from "./secrets";

/** The version of what does not exist. */
export const ABSENT = "none";

export interface Saved {
  text: string;
  version: string;
}

interface EditDraft {
  text: string;
  /** What was saved when the typing began. */
  base: Saved;
}

export interface Edit {
  text: string;
  isEdited: boolean;
  /** To send with `text`. */
  version: string;
  /** What the other edit changed. */
  conflict?: { before: string; after: string };
  /** Takes `text` for an edit of what is saved now, which ends a conflict. */
  rebase: (text: string) => void;
  type: (text: string) => void;
  discard: () => void;
  /** Call it once `text` is saved. `as` names the draft from now on. */
  finish: (now: Saved, as?: string) => void;
}

/** `name` is the draft's. A refused save reloads the page's data, and so brings a newer `saved`. */
export function useEdit(name: string, saved: Saved, hide: Mask = withoutSecrets): Edit {
  const mask = (typed: string) => exceptSaved(typed, hide(typed), saved.text);
  const stored = readDraft<EditDraft>(name);
  const draft = stored?.text === saved.text ? undefined : stored;
  const { text, base } = draft ?? { text: saved.text, base: saved };
  const discard = () => keepDraft(name, undefined);
  const keep = (typed: string, from: Saved) =>
    typed === saved.text ? discard() : keepDraft(name, { text: typed, base: from }, mask);
  // Another tab has saved this very draft.
  useEffect(() => {
    if (stored && !draft && readDraft(name) === stored) discard();
  }, [stored, draft]);

  return {
    text,
    isEdited: draft !== undefined,
    version: base.version,
    conflict: base.version === saved.version ? undefined : { before: base.text, after: saved.text },
    rebase: (typed) => keep(typed, saved),
    type: (typed) => keep(typed, base),
    discard,
    finish(now, as = name) {
      // What was typed while it was being saved is still unsaved.
      const typed = readDraft<EditDraft>(name)?.text ?? saved.text;
      discard();
      if (typed !== text) keepDraft(as, { text: typed, base: now }, mask);
    },
  };
}
