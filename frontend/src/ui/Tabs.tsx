import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { classes } from "./classes";
import { formatCount } from "./text";

export interface Tab<Id extends string> {
  id: Id;
  label: string;
  count?: number;
}

interface TabsProps<Id extends string> {
  label: string;
  tabs: readonly Tab<Id>[];
  selected: Id;
  onSelect: (id: Id) => void;
  class?: string;
  /** The selected tab's panel. */
  children: ComponentChildren;
}

export function Tabs<Id extends string>(props: TabsProps<Id>) {
  const { tabs, selected, onSelect } = props;
  const prefix = useId();

  const onKeyDown = (event: KeyboardEvent) => {
    const current = tabs.findIndex((tab) => tab.id === selected);
    const moves = { ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: -1 };
    if (!(event.key in moves) || event.altKey) return;
    const next = tabs.at(moves[event.key as keyof typeof moves] % tabs.length);
    if (!next) return;
    event.preventDefault();
    onSelect(next.id);
    document.getElementById(`${prefix}-${next.id}`)?.focus();
  };

  return (
    <div class={classes("tabs", props.class)}>
      <div role="tablist" aria-label={props.label} class="tab-list" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            key={tab.id}
            id={`${prefix}-${tab.id}`}
            type="button"
            role="tab"
            class="tab"
            aria-selected={tab.id === selected}
            aria-controls={prefix}
            tabIndex={tab.id === selected ? 0 : -1}
            onClick={() => onSelect(tab.id)}
          >
            {tab.label}
            {tab.count !== undefined && <span class="tab-count">{formatCount(tab.count)}</span>}
          </button>
        ))}
      </div>
      <div id={prefix} role="tabpanel" class="tab-panel" aria-labelledby={`${prefix}-${selected}`}>
        {props.children}
      </div>
    </div>
  );
}
