import { useState } from "preact/hooks";
import { toApiError } from "../../api/client";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { savePreferences } from "../../ui/session";
import { useAction } from "../../ui/useAction";
import { DIRECTIONS, MAX_DEPTH, type View } from "../model/view";

const LABELS = { upstream: "Upstream depth", downstream: "Downstream depth" };

interface SettingsDialogProps {
  depths: View["depths"];
  onSaved: (depths: View["depths"]) => void;
  onClose: () => void;
}

export function SettingsDialog({ depths, onSaved, onClose }: SettingsDialogProps) {
  const [failure, setFailure] = useState("");
  const { run: save, busy } = useAction(
    async (form: FormData) => {
      const [upstream, downstream] = [Number(form.get("upstream")), Number(form.get("downstream"))];
      await savePreferences({ upstream_depth: upstream, downstream_depth: downstream });
      onSaved({ upstream, downstream });
      onClose();
    },
    (error) => setFailure(toApiError(error).detail),
  );
  return (
    <Dialog title="Lineage settings" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save(new FormData(event.currentTarget));
        }}
      >
        <p class="muted">
          How many datasets away from the anchor a diagram reaches when you open it, from 0 to{" "}
          {MAX_DEPTH}. Processes do not count.
        </p>
        <div class="depth-fields">
          {DIRECTIONS.map((direction) => (
            <label key={direction} class="field">
              {LABELS[direction]}
              <input
                class="input"
                type="number"
                name={direction}
                required
                min={0}
                max={MAX_DEPTH}
                defaultValue={depths[direction]}
              />
            </label>
          ))}
        </div>
        {failure && (
          <p class="explorer-failure" role="alert">
            {failure}
          </p>
        )}
        <div class="dialog-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="accent" aria-disabled={busy}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
