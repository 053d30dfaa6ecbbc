import { ChevronDown } from "lucide";
import { useState } from "preact/hooks";
import { LongName } from "../../pages/parts/LongName";
import { Button } from "../../ui/Button";
import { classes } from "../../ui/classes";
import { Icon } from "../../ui/Icon";
import { SearchField } from "../../ui/SearchField";
import { formatCount } from "../../ui/text";
import { toggled } from "../collections";
import type { FacetOption } from "../model/filters";
import { includesText } from "../model/rows";
import { Panel } from "./Panel";

const SEARCHABLE_FROM = 9;

interface ChecklistProps {
  label: string;
  options: FacetOption[];
  unticked: string[];
  onChange: (unticked: string[]) => void;
}

export function Checklist({ label, options, unticked, onChange }: ChecklistProps) {
  const [button, setButton] = useState<HTMLElement | null>(null);
  const [query, setQuery] = useState("");
  if (options.length === 0) return null;

  const ticked = options.filter(({ id }) => !unticked.includes(id)).length;
  const all = ticked === options.length;
  const matches = options.filter(({ name }) => includesText(name, query));
  return (
    <>
      <Button
        class={classes("checklist-button", !all && "checklist-button-active")}
        aria-haspopup="dialog"
        aria-expanded={button !== null}
        onClick={(event) => setButton(button ? null : event.currentTarget)}
      >
        <span class="muted">{label}</span> <b>{all ? "All" : `${ticked} of ${options.length}`}</b>
        <Icon icon={ChevronDown} size={14} />
      </Button>
      {button && (
        <Panel label={`${label} filter`} anchor={button} onClose={() => setButton(null)}>
          {options.length >= SEARCHABLE_FROM && (
            <SearchField label={`Find ${label.toLowerCase()}`} value={query} onChange={setQuery} />
          )}
          <label class="option option-all">
            <input
              type="checkbox"
              checked={all}
              indeterminate={!all && ticked > 0}
              onChange={() => onChange(all ? options.map(({ id }) => id) : [])}
            />
            All
          </label>
          <div class="options">
            {matches.map(({ id, name, count }) => (
              <label key={id} class="option" title={name}>
                <input
                  type="checkbox"
                  aria-label={name}
                  checked={!unticked.includes(id)}
                  onChange={() => onChange(toggled(unticked, id))}
                />
                <span class="option-text">
                  <span>
                    <LongName name={name} />
                  </span>
                </span>
                <small>{formatCount(count)}</small>
              </label>
            ))}
            {matches.length === 0 && <p class="options-empty">Nothing matches.</p>}
          </div>
        </Panel>
      )}
    </>
  );
}
