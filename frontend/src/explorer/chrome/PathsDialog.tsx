import { api } from "../../api/client";
import { type FindOptions, Picker, picked } from "../../pages/access/Picker";
import { FormDialog } from "../../ui/FormDialog";
import { optionsOf } from "../manual/AddLinkDialog";

const OFFERED = 50;

interface PathsDialogProps {
  from: { id: string; label: string };
  onChoose: (dataset: string) => void;
  onClose: () => void;
}

/** Asks for the other end of the paths. */
export function PathsDialog({ from, onChoose, onClose }: PathsDialogProps) {
  const find: FindOptions = async (q, signal) => {
    const { results } = await api.get("datasets", { q, limit: OFFERED }, signal);
    return optionsOf(results.filter(({ id }) => id !== from.id));
  };
  return (
    <FormDialog
      title={`All paths between ${from.label} and…`}
      action="Show paths"
      onSubmit={async (fields) => onChoose(picked(fields, "other"))}
      onClose={onClose}
    >
      <Picker legend="Other dataset" name="other" searchLabel="Find a dataset" find={find} />
    </FormDialog>
  );
}
