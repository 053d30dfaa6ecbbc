import type { RunState } from "../../api/types";
import { classes } from "../../ui/classes";
import { Status } from "../../ui/StatusDot";

const TONES: Partial<Record<RunState, string>> = {
  succeeded: "badge-success",
  failed: "badge-danger",
  running: "badge-accent",
};

export function StateBadge({ state }: { state: RunState }) {
  return (
    <span class={classes("badge", TONES[state])}>
      <Status state={state} />
    </span>
  );
}
