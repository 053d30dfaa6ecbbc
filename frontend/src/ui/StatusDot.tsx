import type { RunState } from "../api/types";

export const RUN_STATE_LABELS: Record<RunState, string> = {
  running: "Running",
  succeeded: "Succeeded",
  failed: "Failed",
  aborted: "Aborted",
};

export function StatusDot({ state }: { state: RunState }) {
  const label = RUN_STATE_LABELS[state];
  return <span class={`status-dot status-${state}`} role="img" aria-label={label} title={label} />;
}

/** The dot with its meaning in words. */
export function Status({ state }: { state: RunState }) {
  return (
    <span class={`status status-${state}`}>
      <span class="status-dot" />
      {RUN_STATE_LABELS[state]}
    </span>
  );
}
