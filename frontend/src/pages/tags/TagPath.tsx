import "./tags.css";
import { ArrowRight } from "lucide";
import { useState } from "preact/hooks";
import type { StepMark, Tagged, TagStep } from "../../api/types";
import { useResource } from "../../api/useResource";
import { assetPath } from "../../paths";
import { Icon } from "../../ui/Icon";
import { formatCount } from "../../ui/text";
import { flowLabel } from "../parts/flows";

const MARKS: Record<StepMark, string> = {
  hashed: "Hashed",
  masked: "Masked",
  aggregated: "Aggregated",
};

export const tagPath = (tag: string) => `/tags?${new URLSearchParams({ tag })}`;

export function ColumnLink({ of }: { of: Pick<TagStep, "id" | "name" | "label" | "column"> }) {
  const { id, name, label, column } = of;
  return (
    <a class="tag-column" href={assetPath({ id, kind: "column", column })} title={name}>
      {column === null ? label : <span class="muted">{label}.</span>}
      {column}
    </a>
  );
}

function howMade({ type, process, expression }: TagStep): string {
  const by = process ? ` by ${process.name}` : "";
  return `${type ? flowLabel(type) : ""}${by}${expression ? `: ${expression}` : ""}`;
}

function Arrow({ title, marks, ended }: { title?: string; marks: StepMark[]; ended: boolean }) {
  return (
    <span class="tag-step" title={title}>
      <Icon icon={ArrowRight} size={13} />
      {marks.map((mark) => (
        <span class="badge badge-success">{MARKS[mark]}</span>
      ))}
      {ended && <span class="badge badge-warning">Ended</span>}
    </span>
  );
}

function Step({ step }: { step: TagStep }) {
  const { type, mark, ended_at } = step;
  return (
    <li>
      {type && <Arrow title={howMade(step)} marks={mark ? [mark] : []} ended={Boolean(ended_at)} />}
      <ColumnLink of={step} />
    </li>
  );
}

/** From the tagged column to the one that inherits the tag. A path that was cut can be opened. */
export function TagPath({ of }: { of: Tagged }) {
  const [opened, setOpened] = useState<Tagged>();
  const { tag, id, column } = of;
  const whole = useResource(opened === of ? "tags/report" : null, { tag, dataset: id, column });
  const rows = whole.data && [...whole.data.results, ...whole.data.ended];
  const { path, omitted } = rows?.find((row) => row.tag === tag) ?? of;
  const steps = path.map((step) => <Step step={step} />);
  return (
    <ol class="tag-path" aria-label="Path">
      {steps[0]}
      {omitted && (
        <li>
          <Arrow marks={omitted.marks} ended={Boolean(omitted.ended_at)} />
          <button
            type="button"
            class="tag-more"
            aria-busy={whole.loading}
            onClick={() => (whole.error ? whole.reload() : setOpened(of))}
          >
            Show {formatCount(omitted.steps)} more {omitted.steps === 1 ? "step" : "steps"}
          </button>
          {whole.error && <span role="alert">{whole.error.message}</span>}
        </li>
      )}
      {steps.slice(1)}
    </ol>
  );
}
