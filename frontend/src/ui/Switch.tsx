interface SwitchProps {
  label: string;
  hint?: string;
  on: boolean;
  onChange: (on: boolean) => void;
}

export function Switch({ label, hint, on, onChange }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      class="toggle"
      title={hint}
      aria-checked={on}
      onClick={() => onChange(!on)}
    >
      <span class="toggle-track" />
      {label}
    </button>
  );
}
