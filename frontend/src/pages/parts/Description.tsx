import { Pencil } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { toApiError } from "../../api/client";
import type { DatasetDetail, Process } from "../../api/types";
import { Button } from "../../ui/Button";
import { toast, toastError } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { type Edit, useEdit } from "../../ui/useEdit";
import { Card } from "./Card";
import { ConflictNotice } from "./ConflictNotice";

const toastUnlessConflict = (error: unknown) => toApiError(error).conflict || toastError(error);

interface EditorProps {
  edit: Edit;
  onSave: () => Promise<void>;
  onCancel: () => void;
}

function Editor({ edit, onSave, onCancel }: EditorProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const save = useAction(onSave, toastUnlessConflict);
  useLayoutEffect(() => field.current?.focus(), []);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") onCancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save.run();
  };

  return (
    <div class="description-editor">
      <textarea
        ref={field}
        class="input"
        aria-label="Description"
        rows={4}
        value={edit.text}
        onInput={(event) => edit.type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <span class="muted">Leave it empty to use the description that its producer reports.</span>
      <Button onClick={onCancel}>Cancel</Button>
      <Button
        variant="primary"
        aria-disabled={save.busy || !!edit.conflict}
        onClick={() => save.run()}
      >
        Save
      </Button>
    </div>
  );
}

interface DescriptionProps {
  asset: DatasetDetail | Process;
  onSave: (description: string | null, version: string) => Promise<void>;
}

export function Description({ asset, onSave }: DescriptionProps) {
  const saved = { text: asset.description ?? "", version: asset.description_version };
  const edit = useEdit(`description:${asset.id}`, saved);
  const [isOpened, setEditing] = useState(false);
  const editing = isOpened || (edit.isEdited && asset.can_modify);
  // A restored draft keeps the editor open, also once its text is what was saved.
  useLayoutEffect(() => {
    if (editing) setEditing(true);
  }, [editing]);
  const editButton = useRef<HTMLElement | null>(null);

  const stopEditing = () => {
    edit.discard();
    setEditing(false);
    editButton.current?.focus();
  };
  const save = async () => {
    await onSave(edit.text.trim() || null, edit.version);
    stopEditing();
    toast("Description saved");
  };

  const tools = asset.can_modify && (
    <Button
      small
      variant="ghost"
      icon={Pencil}
      aria-label="Edit description"
      aria-expanded={editing}
      onClick={(event) => {
        editButton.current = event.currentTarget;
        setEditing(true);
      }}
    >
      Edit
    </Button>
  );

  return (
    <Card title="Description" tools={tools}>
      {editing && <ConflictNotice edit={edit} what="This description" />}
      {editing ? (
        <Editor edit={edit} onSave={save} onCancel={stopEditing} />
      ) : (
        <p class={asset.description ? "description" : "muted"}>
          {asset.description || "No description yet."}
        </p>
      )}
    </Card>
  );
}
