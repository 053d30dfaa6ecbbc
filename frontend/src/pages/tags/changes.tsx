import { useId, useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Tagged, TagStop } from "../../api/types";
import { useResource } from "../../api/useResource";
import { Button } from "../../ui/Button";
import { FormDialog, textOf } from "../../ui/FormDialog";
import { toast } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { TagPath } from "./TagPath";

interface ChangeProps<T> {
  of: T;
  onChanged: () => void;
}

interface Closable {
  onClose: () => void;
}

export function AddTagDialog(props: ChangeProps<{ id: string; column: string }> & Closable) {
  const { of, onChanged, onClose } = props;
  const known = useResource("tags").data?.results;
  const listId = useId();
  const add = async (fields: FormData) => {
    await api.post("tags", { tag: textOf(fields, "tag"), dataset: of.id, column: of.column });
    onChanged();
    onClose();
  };
  return (
    <FormDialog title={`Tag ${of.column}`} action="Add" onSubmit={add} onClose={onClose}>
      <label class="field">
        Tag
        <input class="input" name="tag" list={listId} autocomplete="off" required />
        <small>Such as pii, or retention=30d. Every column made from this one inherits it.</small>
      </label>
      <datalist id={listId}>
        {known?.map(({ tag }) => (
          <option key={tag} value={tag} />
        ))}
      </datalist>
    </FormDialog>
  );
}

function StopDialog({ of, onChanged, onClose }: ChangeProps<Tagged> & Closable) {
  const { tag, id, column } = of;
  const stop = async (fields: FormData) => {
    const body = { tag, dataset: id, column: column ?? "", reason: textOf(fields, "reason") };
    // The code may have changed since this page showed the path.
    const only_masked = of.path.some((step) => step.mark) || Boolean(of.omitted?.marks.length);
    const { results } = await api.post("tags/stops", { ...body, only_masked });
    const isKept = results.some((row) => row.tag === tag && row.column === column);
    toast(isKept ? `Stopped, but ${tag} also reaches ${column} by another path` : `Stopped ${tag}`);
    onChanged();
    onClose();
  };
  return (
    <FormDialog
      title={`Stop ${tag} at ${column}`}
      action="Stop"
      draft={`stop:${id}:${column}:${tag}`}
      onSubmit={stop}
      onClose={onClose}
    >
      <TagPath of={of} />
      <label class="field">
        Reason
        <input class="input" name="reason" maxLength={2000} autofocus required />
        <small>
          The reason is shown in the tag's report. Columns that another path reaches keep the tag.
        </small>
      </label>
    </FormDialog>
  );
}

function StopButton({ of, onChanged }: ChangeProps<Tagged>) {
  const [isOpen, setOpen] = useState(false);
  const label = `Stop ${of.tag} at ${of.label}.${of.column}`;
  return (
    <>
      <Button small aria-label={label} onClick={() => setOpen(true)}>
        Stop
      </Button>
      {isOpen && <StopDialog of={of} onChanged={onChanged} onClose={() => setOpen(false)} />}
    </>
  );
}

function DeleteButton(
  props: ChangeProps<Tagged | TagStop> & {
    route: "tags" | "tags/stops";
    text: string;
    label: string;
  },
) {
  const { tag, id, column } = props.of;
  const remove = useAction(async () => {
    await api.delete(props.route, { tag, dataset: id, column: column ?? "" });
    props.onChanged();
  });
  return (
    <Button small aria-label={props.label} aria-disabled={remove.busy} onClick={remove.run}>
      {props.text}
    </Button>
  );
}

/** What the caller can do about a tag: stop an inherited one, or remove one that was added by hand. */
export function tagAction(of: Tagged, onChanged: () => void) {
  if (!of.can_modify) return null;
  if (of.distance > 0) return <StopButton of={of} onChanged={onChanged} />;
  if (of.author === null) return null;
  const label = `Remove ${of.tag} from ${of.label}.${of.column}`;
  return <DeleteButton of={of} onChanged={onChanged} route="tags" text="Remove" label={label} />;
}

export function stopAction(of: TagStop, onChanged: () => void) {
  const label = `Undo the stop of ${of.tag} at ${of.label}.${of.column}`;
  return (
    of.can_modify && (
      <DeleteButton of={of} onChanged={onChanged} route="tags/stops" text="Undo" label={label} />
    )
  );
}

export const originOf = ({ author }: Tagged) =>
  author === null ? "Reported by its producer" : `Added by ${author}`;
