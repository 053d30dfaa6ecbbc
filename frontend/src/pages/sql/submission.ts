/** Sends the draft, and keeps the answer beside it until the page is reloaded. */
import { signal } from "@preact/signals";
import { type ApiError, api, toApiError } from "../../api/client";
import { refreshOverview } from "../../api/overview";
import type { SqlAnswer } from "../../api/types";
import { refresh as refreshTree } from "../../tree/store";
import { draftSignal } from "../../ui/drafts";
import { ABSENT } from "../../ui/useEdit";
import { type Draft, draft, editDraft, requestOf } from "./draft";

export type Intent = "preview" | "record";

type Reply = { result: SqlAnswer; error?: never } | { result?: never; error: ApiError };

export const outcome = signal<({ sent: Draft; intent: Intent } & Reply) | null>(null);
export const sending = signal(false);
/** Set while the user is asked whether to replace what the preview names. */
export const question = signal<{ sent: Draft; preview: SqlAnswer } | null>(null);
/** The version of the script that was last recorded here, of which the draft is an edit. */
const recordedVersion = draftSignal("sql-version", ABSENT);

async function send(sent: Draft, options: { dry_run: true } | { version: string }): Promise<Reply> {
  sending.value = true;
  const reply = await api.post("sql", { ...requestOf(sent), ...options }).then(
    (result): Reply => ({ result }),
    (error: unknown): Reply => ({ error: toApiError(error) }),
  );
  sending.value = false;
  return reply;
}

/** Records `sent` in place of what its `preview` showed, and of nothing newer. */
export async function record(sent: Draft, preview: SqlAnswer): Promise<void> {
  const reply = await send(sent, { version: preview.replaces?.version ?? ABSENT });
  const name = sent.process || (reply.result?.name ?? "");
  const isUntouched = draft.peek() === sent;
  // A script is named after its SQL, so without the name an edit would be a second process.
  if (name && !sent.process && !draft.peek().process) editDraft({ process: name });
  outcome.value = { sent: isUntouched ? draft.peek() : sent, intent: "record", ...reply };
  if (!reply.result) return;
  recordedVersion.value = reply.result.version;
  refreshOverview();
  void refreshTree();
}

export const changesCatalog = ({ ended_edge_count, unlisted, restored }: SqlAnswer) =>
  ended_edge_count + unlisted.length + restored.length > 0;

function needsConsent(preview: SqlAnswer): boolean {
  const { replaces, version } = preview;
  const isKnown = !replaces || [version, recordedVersion.peek()].includes(replaces.version);
  return changesCatalog(preview) || !isKnown;
}

export async function submit(intent: Intent): Promise<void> {
  const sent = draft.peek();
  const reply = await send(sent, { dry_run: true });
  const preview = intent === "record" ? reply.result : undefined;
  if (preview && !needsConsent(preview)) return record(sent, preview);
  outcome.value = { sent, intent, ...reply };
  question.value = preview ? { sent, preview } : null;
}
