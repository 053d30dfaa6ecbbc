import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Connection } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { FormDialog } from "../../ui/FormDialog";
import { Switch } from "../../ui/Switch";
import { counted, formatCount } from "../../ui/text";
import { toast } from "../../ui/toast";
import { realContainers } from "../access/options";
import { Picker } from "../access/Picker";
import { MatchTable } from "./MatchTable";

export const matchedOf = (matched: number, all: number) =>
  `${formatCount(matched)} of ${counted(all, "asset")} matched`;

interface AssignDialogProps {
  connection: Connection;
  onDone: () => void;
  onClose: () => void;
}

export function AssignDialog({ connection, onDone, onClose }: AssignDialogProps) {
  const [target, setTarget] = useState<string>();
  const [ignoreCase, setIgnoreCase] = useState(true);
  const request = { target: target ?? "", ignore_case: ignoreCase };
  const path = `connections/${connection.id}` as const;
  const preview = usePaged(target ? `${path}/matches` : null, request, 5);
  const totals = preview.data;
  const assign = async () => {
    if (!target) throw new Error("Choose one from the list.");
    const { matched_count, asset_count } = await api.post(`${path}/assignments`, {
      ...request,
      version: connection.version,
    });
    toast(`Assigned ${connection.label}: ${matchedOf(matched_count, asset_count)}`);
    onDone();
  };
  return (
    <FormDialog
      title={`Assign ${connection.label}`}
      action="Assign"
      wide
      onSubmit={assign}
      onClose={onClose}
    >
      <Picker
        legend="To"
        name="target"
        searchLabel="Find a source, catalog or schema"
        find={realContainers}
        onPick={setTarget}
      />
      <div class="match-summary">
        <Switch label="Ignore letter case" small on={ignoreCase} onChange={setIgnoreCase} />
        <p role="status">
          {totals
            ? matchedOf(totals.matched_count, totals.count)
            : "Choose one to see what matches"}
        </p>
      </div>
      {target && (
        <section class="panel panel-flush" aria-label="Preview">
          <MatchTable list={preview} />
        </section>
      )}
    </FormDialog>
  );
}
