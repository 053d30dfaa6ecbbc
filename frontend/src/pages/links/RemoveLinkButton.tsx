import { Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { ManualLink } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { FormDialog } from "../../ui/FormDialog";
import { toast } from "../../ui/toast";

/** Such as `orders`, or `orders.amount`. */
export function endLabel(link: ManualLink, end: "source" | "target"): string {
  const column = link[`${end}_column`];
  return column === null ? link[end].label : `${link[end].label}.${column}`;
}

export function RemoveLinkButton({ link, onRemoved }: { link: ManualLink; onRemoved: () => void }) {
  const [asking, setAsking] = useState(false);
  if (!link.can_remove) return null;
  const [source, target] = [endLabel(link, "source"), endLabel(link, "target")];
  const remove = async () => {
    await api.delete(`manual-links/${link.id}`);
    setAsking(false);
    toast("Link removed");
    onRemoved();
  };
  return (
    <>
      <IconButton
        small
        icon={Trash2}
        label={`Remove the link from ${source} to ${target}`}
        onClick={() => setAsking(true)}
      />
      {asking && (
        <FormDialog
          title="Remove this link?"
          action="Remove"
          danger
          onSubmit={remove}
          onClose={() => setAsking(false)}
        >
          <p class="dialog-text">
            The link that {link.author} drew from <strong>{source}</strong> to{" "}
            <strong>{target}</strong> ends now. Questions about earlier times still find it.
          </p>
        </FormDialog>
      )}
    </>
  );
}
