import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type ApiError, toApiError } from "../api/client";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { keepDraft, readDraft } from "./drafts";
import { propertiesWithoutSecrets } from "./secrets";
import { useAction } from "./useAction";

interface FormDialogProps {
  title: string;
  /** The label of the button that submits. */
  action: string;
  /** The action is destructive. */
  danger?: boolean;
  wide?: boolean;
  /** Keeps its text fields as a draft of this name, until it is submitted or cancelled. */
  draft?: string;
  /** A button for a third choice. */
  other?: ComponentChildren;
  /** A failure is shown in the dialog. On success the caller closes it, or shows what follows. */
  onSubmit: (fields: FormData) => Promise<void>;
  onClose: () => void;
  children: ComponentChildren;
}

/** The text of a form's field. It is empty if the form has no such field. */
export const textOf = (fields: FormData, name: string): string => String(fields.get(name) ?? "");

function fill(form: HTMLFormElement, typed: Record<string, string>): void {
  for (const [name, text] of Object.entries(typed)) {
    const field = form.elements.namedItem(name);
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) continue;
    field.value = text;
    if (text) field.closest("details")?.setAttribute("open", "");
  }
}

/** A dialog that asks for one write, or for its confirmation. */
export function FormDialog({
  title,
  action,
  danger,
  wide,
  draft,
  other,
  onSubmit,
  onClose,
  children,
}: FormDialogProps) {
  const form = useRef<HTMLFormElement>(null);
  const [problem, setProblem] = useState<ApiError>();
  const discardDraft = () => void (draft && keepDraft(draft, undefined));
  const submit = useAction(
    (fields: FormData) => onSubmit(fields).then(discardDraft),
    (error) => setProblem(toApiError(error)),
  );
  const cancel = () => {
    discardDraft();
    onClose();
  };
  useLayoutEffect(() => {
    if (draft && form.current) fill(form.current, readDraft(draft) ?? {});
  }, []);
  // What the user agreed to is no longer what would happen.
  const isStale = problem?.conflict !== undefined;
  return (
    <Dialog title={title} wide={wide} onClose={onClose}>
      <form
        ref={form}
        onInput={({ currentTarget }) => {
          const typed = Object.fromEntries(new FormData(currentTarget));
          if (draft) keepDraft(draft, typed, propertiesWithoutSecrets);
        }}
        onSubmit={(event) => {
          event.preventDefault();
          if (!isStale) submit.run(new FormData(event.currentTarget));
        }}
      >
        {children}
        {problem && (
          <p class="form-error" role="alert">
            {problem.detail}
            {isStale && " Nothing was done. Close this to see it as it is now."}
          </p>
        )}
        <div class="dialog-actions">
          <Button onClick={cancel}>Cancel</Button>
          {other}
          <Button
            type="submit"
            variant={danger ? "danger" : "primary"}
            aria-disabled={submit.busy || isStale}
          >
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
