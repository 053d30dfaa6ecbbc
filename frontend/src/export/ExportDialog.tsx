// An exported file takes its styles from the app's sheet, so they are brought in here.
import "./export.css";
import { api } from "../api/client";
import { FormDialog } from "../ui/FormDialog";
import { saveFile } from "../ui/saveFile";

interface ExportDialogProps {
  anchor: string;
  name: string;
  onClose: () => void;
}

/** Asks what an exported file is to hold. */
export function ExportDialog({ anchor, name, onClose }: ExportDialogProps) {
  const save = async (fields: FormData) => {
    const isAll = fields.get("scope") === "all";
    const query = { anchor: isAll ? null : anchor, sql: fields.has("sql") };
    saveFile(await api.getFile("export/html", query), `${isAll ? "" : `${name}-`}lineage.html`);
    onClose();
  };
  return (
    <FormDialog title="Export the explorer" action="Export" onSubmit={save} onClose={onClose}>
      <p class="dialog-text">
        One file with today's lineage, which opens with no server or account. Whoever has it sees
        all that it holds.
      </p>
      <fieldset class="export-choices">
        <legend class="visually-hidden">What it holds</legend>
        <label>
          <input type="radio" name="scope" value="anchor" defaultChecked />
          All upstream and downstream of {name}
        </label>
        <label>
          <input type="radio" name="scope" value="all" />
          Everything that you may see, with the overview
        </label>
        <label>
          <input type="checkbox" name="sql" />
          Include SQL: statements, files and expressions
        </label>
      </fieldset>
    </FormDialog>
  );
}
