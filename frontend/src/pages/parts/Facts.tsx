import type { ComponentChildren } from "preact";
import type { Tag } from "../../api/types";

export type Fact = [label: string, value: ComponentChildren];

/** Facts with no value are left out. */
export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl class="fact-list">
      {facts
        .filter(([, value]) => Boolean(value))
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Chips({ labels }: { labels: string[] }) {
  return (
    <ul class="chip-list">
      {labels.map((label) => (
        <li key={label}>{label}</li>
      ))}
    </ul>
  );
}

export const chips = (labels: string[]) => labels.length > 0 && <Chips labels={labels} />;

export const tagChips = (tags: Tag[]) =>
  chips(tags.map(({ key, value }) => (value && value !== "true" ? `${key}: ${value}` : key)));
