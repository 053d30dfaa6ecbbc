import { ChevronDown, History } from "lucide";
import { useState } from "preact/hooks";
import { Button } from "../../ui/Button";
import { classes } from "../../ui/classes";
import { Icon } from "../../ui/Icon";
import {
  daysBefore,
  faultOf,
  fromField,
  type Moments,
  momentLabel,
  toField,
} from "../model/moments";
import { Panel } from "./Panel";

const STEPS = [
  { days: 1, words: "A day" },
  { days: 7, words: "A week" },
  { days: 30, words: "30 days" },
];

interface TimeControlProps {
  moments: Moments;
  onChange: (moments: Moments) => void;
}

/** Chooses the moment to show, and an earlier one to compare it with. */
export function TimeControl({ moments, onChange }: TimeControlProps) {
  const [button, setButton] = useState<HTMLElement | null>(null);
  const { asOf, compare } = moments;
  const apply = (chosen: Moments) => {
    setButton(null);
    onChange(chosen);
  };
  return (
    <>
      <Button
        icon={History}
        class={classes("checklist-button", (asOf || compare) && "time-button-set")}
        aria-haspopup="dialog"
        aria-expanded={button !== null}
        onClick={({ currentTarget }) => setButton(button ? null : currentTarget)}
      >
        <span class="muted">As of</span> <b>{momentLabel(asOf).replace(/, .*/, "")}</b>
        <Icon icon={ChevronDown} size={14} />
      </Button>
      {button && (
        <Panel label="Time" anchor={button} align="end" onClose={() => setButton(null)}>
          <TimeForm moments={{ asOf, compare }} onChange={apply} />
        </Panel>
      )}
    </>
  );
}

function TimeForm({ moments, onChange }: TimeControlProps) {
  const [draft, setDraft] = useState(moments);
  const fault = faultOf(draft);
  const submit = (event: Event) => {
    event.preventDefault();
    if (!fault) onChange(draft);
  };
  return (
    <form class="time-form" onSubmit={submit}>
      <TimeField
        label="As of"
        unset="Now"
        back="ago"
        value={draft.asOf}
        from={null}
        onChange={(asOf) => setDraft({ ...draft, asOf })}
      />
      <TimeField
        label="Compare with"
        unset="Nothing"
        back="before"
        value={draft.compare}
        from={draft.asOf}
        onChange={(compare) => setDraft({ ...draft, compare })}
      />
      <footer>
        <p role="status" class={fault ? "time-fault" : "muted"}>
          {fault ?? "Times are in UTC."}
        </p>
        <Button type="submit" variant="accent" disabled={fault !== null}>
          Show
        </Button>
      </footer>
    </form>
  );
}

interface TimeFieldProps {
  label: string;
  /** What an empty field means. */
  unset: string;
  value: string | null;
  /** The shortcuts count back from this, and end in the word `back`. */
  from: string | null;
  back: string;
  onChange: (value: string | null) => void;
}

function TimeField({ label, unset, value, from, back, onChange }: TimeFieldProps) {
  return (
    <div class="time-field">
      <label>
        {label}
        <input
          class="input"
          type="datetime-local"
          max="9998-12-31T23:59"
          value={toField(value)}
          onChange={({ currentTarget }) => onChange(fromField(currentTarget.value, value))}
        />
      </label>
      <div>
        <Button small aria-pressed={value === null} onClick={() => onChange(null)}>
          {unset}
        </Button>
        {STEPS.map(({ days, words }) => (
          <Button key={days} small onClick={() => onChange(daysBefore(from, days))}>
            {words} {back}
          </Button>
        ))}
      </div>
    </div>
  );
}
