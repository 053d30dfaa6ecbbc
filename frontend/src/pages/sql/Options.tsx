import { useId } from "preact/hooks";
import { useResource } from "../../api/useResource";
import { Card } from "../parts/Card";
import { type Draft, draft, editDraft } from "./draft";

interface OptionProps {
  name: Exclude<keyof Draft, "sql" | "dialect">;
  label: string;
  placeholder: string;
  hint?: string;
  suggestions?: string[];
}

function Option({ name, label, placeholder, hint, suggestions }: OptionProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        class="input"
        placeholder={placeholder}
        autocomplete="off"
        spellcheck={false}
        list={suggestions && `${id}-suggestions`}
        aria-describedby={hint && `${id}-hint`}
        value={draft.value[name]}
        onInput={(event) => editDraft({ [name]: event.currentTarget.value })}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
      {suggestions && (
        <datalist id={`${id}-suggestions`}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
    </div>
  );
}

/** The source, default catalog and default schema that complete the names in the SQL. */
export function NameOptions() {
  const sources = useResource("sources").data?.results ?? [];
  return (
    <>
      <Option
        name="namespace"
        label="Source"
        placeholder="Wherever each name matches"
        suggestions={sources.map(({ name }) => name)}
      />
      <div class="field-pair">
        <Option name="default_catalog" label="Default catalog" placeholder="None" />
        <Option name="default_schema" label="Default schema" placeholder="None" />
      </div>
    </>
  );
}

export function Options() {
  return (
    <Card title="Options">
      <Option
        name="process"
        label="Process"
        placeholder="Named after the SQL"
        hint="Recording under the same name replaces its lineage. Clear it for a new script."
      />
      <NameOptions />
    </Card>
  );
}
