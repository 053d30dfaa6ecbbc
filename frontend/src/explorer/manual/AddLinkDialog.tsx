import "./manual.css";
import { useId, useState } from "preact/hooks";
import { api } from "../../api/client";
import type { DatasetSummary, ManualLink } from "../../api/types";
import { useResource } from "../../api/useResource";
import { type FindOptions, type Option, Picker, picked } from "../../pages/access/Picker";
import { Choices } from "../../ui/Choices";
import { FormDialog, textOf } from "../../ui/FormDialog";
import { toast } from "../../ui/toast";
import { groupBy, uniqueBy } from "../collections";
import { placeOf } from "../model/filters";

const OFFERED = 50;

/** The end that the user started from. */
export interface LinkStart {
  dataset: DatasetSummary;
  column: string | null;
}

interface AddLinkDialogProps {
  start: LinkStart;
  /** The datasets in the diagram, which are offered first. */
  nearby: DatasetSummary[];
  onDone: (link: ManualLink) => void;
  onClose: () => void;
}

export function optionsOf(datasets: DatasetSummary[]): Option[] {
  const namesakes = groupBy(datasets, ({ name }) => name);
  return datasets.map((dataset) => {
    const { id, kind, label, name, source } = dataset;
    const isAlone = namesakes.get(name)?.length === 1;
    const context = isAlone ? placeOf(dataset) : `${placeOf(dataset)}, ${source.name}`;
    return { value: id, label, kind, context };
  });
}

export function AddLinkDialog({ start, nearby, onDone, onClose }: AddLinkDialogProps) {
  const { id, label } = start.dataset;
  const [other, setOther] = useState<string | null>(null);

  const find: FindOptions = async (q, signal) => {
    const { results } = await api.get("datasets", { q, limit: OFFERED }, signal);
    const first = q ? [] : nearby.filter((one) => one.id !== id).slice(0, OFFERED);
    return optionsOf(uniqueBy([...first, ...results], (one) => one.id));
  };
  const add = async (fields: FormData) => {
    const here = { name: id, column: textOf(fields, "column") };
    const there = { name: picked(fields, "other"), column: textOf(fields, "other column") };
    const [source, target] = fields.get("side") === "upstream" ? [there, here] : [here, there];
    const link = await api.post("manual-links", {
      source,
      target,
      note: textOf(fields, "note"),
    });
    toast(`Linked ${link.source.label} to ${link.target.label}`);
    onDone(link);
  };
  const sides = [
    { value: "upstream", label: "Upstream", hint: `The other dataset feeds ${label}.` },
    { value: "downstream", label: "Downstream", hint: `${label} feeds the other dataset.` },
  ];
  return (
    <FormDialog
      title={`Add a manual link to ${label}`}
      action="Add link"
      onSubmit={add}
      onClose={onClose}
    >
      <div class="link-sides">
        <Choices legend="Direction" name="side" choices={sides} />
      </div>
      <Picker
        legend="Other dataset"
        name="other"
        searchLabel="Find a dataset"
        find={find}
        onPick={setOther}
      />
      <div class="link-columns">
        <ColumnField label={`Column of ${label}`} name="column" dataset={id} first={start.column} />
        <ColumnField label="Column of the other dataset" name="other column" dataset={other} />
        <small class="muted">Leave both empty to link the datasets as a whole.</small>
      </div>
      <label class="field">
        Note
        <textarea
          class="input"
          name="note"
          rows={2}
          maxLength={2000}
          placeholder="How the data gets there"
        />
      </label>
    </FormDialog>
  );
}

interface ColumnFieldProps {
  label: string;
  name: string;
  dataset: string | null;
  first?: string | null;
}

/** It suggests the known columns. A dataset with no known schema takes any name. */
function ColumnField({ label, name, dataset, first }: ColumnFieldProps) {
  const list = useId();
  const { data } = useResource(dataset ? `datasets/${dataset}` : null);
  return (
    <div>
      <label class="field">
        <span class="truncate">{label}</span>
        <input
          class="input"
          name={name}
          list={list}
          defaultValue={first ?? ""}
          autocomplete="off"
          spellcheck={false}
        />
      </label>
      <datalist id={list}>
        {data?.columns.map((column) => (
          <option key={column.name} value={column.name} />
        ))}
      </datalist>
    </div>
  );
}
