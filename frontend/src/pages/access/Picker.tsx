import { shortName } from "../../api/sources";
import { type Resource, useLoad } from "../../api/useResource";
import { KindIcon } from "../../ui/KindIcon";
import { KINDS, type Kind } from "../../ui/kinds";
import { Loaded } from "../../ui/States";
import { useTextFilter } from "../parts/filters";

export interface Option {
  value: string;
  label: string;
  kind: Kind;
  /** Its source, which distinguishes options with the same name. */
  context?: string;
}

export type FindOptions = (text: string, signal: AbortSignal) => Promise<Option[]>;

interface PickerProps {
  legend: string;
  /** The name of the form field. */
  name: string;
  searchLabel: string;
  find: FindOptions;
  onPick?: (value: string) => void;
}

function Options({ name, found }: { name: string; found: Resource<Option[]> }) {
  return (
    <Loaded resource={found}>
      {(options) =>
        options.length === 0 ? (
          <p class="state">Nothing to choose from.</p>
        ) : (
          options.map(({ value, label, kind, context }) => (
            <label key={value} title={context ? `${label} in ${context}` : label}>
              <input type="radio" name={name} value={value} required />
              <KindIcon kind={kind} />
              <span class="truncate">{label}</span>
              <small class="truncate">
                {KINDS[kind].label}
                {context && ` in ${shortName(context)}`}
              </small>
            </label>
          ))
        )
      }
    </Loaded>
  );
}

/** A searchable form field that picks one item from a long list. */
export function Picker({ legend, name, searchLabel, find, onPick }: PickerProps) {
  const { text, field } = useTextFilter(searchLabel);
  const found = useLoad(text, (signal) => find(text, signal), { keepPrevious: true });
  return (
    <fieldset class="picker">
      <legend>{legend}</legend>
      {field}
      <div
        class="picker-options"
        onChange={({ target }) => onPick?.((target as HTMLInputElement).value)}
      >
        <Options name={name} found={found} />
      </div>
    </fieldset>
  );
}

/** The picked value. Checked here, as the browser cannot require a choice from an empty list. */
export function picked(fields: FormData, name: string): string {
  const value = fields.get(name);
  if (typeof value !== "string") throw new Error("Choose one from the list.");
  return value;
}
