import type { Ref } from "../../api/types";
import { useResource } from "../../api/useResource";
import { Dialog } from "../../ui/Dialog";
import { Loaded } from "../../ui/States";
import { Findings } from "./Findings";
import { MAX_STEPS } from "./proposedFiles";

interface DropDialogProps {
  dataset: Ref;
  /** Null drops the whole dataset. */
  column: string | null;
  onClose: () => void;
}

export function DropDialog({ dataset, column, onClose }: DropDialogProps) {
  const answer = useResource("preflight/drop", { anchor: dataset.id, column, steps: MAX_STEPS });
  const subject = column ? `${dataset.name}.${column}` : dataset.name;
  return (
    <Dialog title={`What if I drop ${subject}?`} wide onClose={onClose}>
      <Loaded resource={answer}>{(found) => <Findings answer={found} />}</Loaded>
    </Dialog>
  );
}
