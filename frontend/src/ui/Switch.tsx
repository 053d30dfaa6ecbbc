import { classes } from "./classes";

interface SwitchProps {
  label: string;
  hint?: string;
  small?: boolean;
  on: boolean;
  onChange: (on: boolean) => void;
}

export function Switch({ label, hint, small, on, onChange }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      class={classes("toggle", small && "toggle-small")}
      title={hint}
      aria-checked={on}
      onClick={() => onChange(!on)}
    >
      <span class="toggle-track" />
      {label}
    </button>
  );
}
