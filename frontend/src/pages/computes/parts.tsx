import "./computes.css";
import type { ComponentChildren } from "preact";
import { classes } from "../../ui/classes";
import { SecretDialog } from "../../ui/SecretDialog";
import type { Edit } from "../../ui/useEdit";

export const SWITCH = "spark.aidp.lineage.enabled";

export function CaptureBadge({ on }: { on: boolean }) {
  return (
    <span class={classes("badge", on ? "badge-success" : "badge-warning")}>
      Capture {on ? "on" : "off"}
    </span>
  );
}

interface AdvancedOptionsProps {
  /** Without it, the field holds its own text. */
  edit?: Edit;
  open?: boolean;
  readOnly?: boolean;
  children?: ComponentChildren;
}

/** Its field is `spark_conf` in the form around it. */
export function AdvancedOptions({ edit, open, readOnly, children }: AdvancedOptionsProps) {
  return (
    <details class="advanced-options" open={open}>
      <summary>Advanced options</summary>
      <div class="compute-section">
        <label class="field">
          Spark configuration
          <textarea
            class="input"
            name="spark_conf"
            rows={5}
            value={edit?.text}
            onInput={(event) => edit?.type(event.currentTarget.value)}
            readOnly={readOnly}
            spellcheck={false}
          />
          <small>
            One property a line. <code>{SWITCH} = false</code> turns capture off. Passwords and keys
            are not kept.
          </small>
        </label>
        {children}
      </div>
    </details>
  );
}

export function ComputeTokenDialog({ token, onClose }: { token: string; onClose: () => void }) {
  return (
    <SecretDialog title="The compute's token" label="Token" secret={token} onClose={onClose}>
      In the cluster's settings, it takes the place of COMPUTE_TOKEN.
    </SecretDialog>
  );
}
