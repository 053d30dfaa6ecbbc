import type { IconNode } from "lucide";
import { Icon } from "../../ui/Icon";

export interface Segment<Value> {
  value: Value;
  label: string;
  before?: IconNode;
  after?: IconNode;
}

interface SegmentsProps<Value> {
  label: string;
  segments: Segment<Value>[];
  chosen: Value;
  onChoose: (value: Value) => void;
}

/** A row of buttons, of which one is pressed. */
export function Segments<Value>({ label, segments, chosen, onChoose }: SegmentsProps<Value>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {segments.map(({ value, label: text, before, after }) => (
        <button
          key={text}
          type="button"
          aria-pressed={value === chosen}
          onClick={() => onChoose(value)}
        >
          {before && <Icon icon={before} size={14} />}
          {text}
          {after && <Icon icon={after} size={14} />}
        </button>
      ))}
    </div>
  );
}
