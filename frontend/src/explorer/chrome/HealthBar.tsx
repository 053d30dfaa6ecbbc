import { CircleCheck, CircleHelp, HeartCrack } from "lucide";
import { useState } from "preact/hooks";
import type { Recovery } from "../../api/types";
import { Findings } from "../../pages/upkeep/Findings";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Icon } from "../../ui/Icon";
import { noneFound } from "../../ui/NoneFound";
import { counted, formatCount } from "../../ui/text";
import type { Scene } from "../scene/types";

const HEALTHY = "Nothing in this diagram has failed or is stale.";

/** It counts what the server found, as the picture lacks what is folded or filtered out. */
function sentence(health: Recovery, scene: Scene): string | null {
  const { failures, assertions, stale, stale_count, suspect, suspect_count } = health;
  const failed = failures.length + new Set(assertions.map(({ dataset }) => dataset.id)).size;
  if (failed === 0) return null;
  const affected = [
    (stale_count > 0 || suspect_count === 0) && counted(stale_count, "stale dataset"),
    suspect_count > 0 && counted(suspect_count, "suspect dataset"),
  ];
  const ids = new Set([...stale.map(({ dataset }) => dataset.id), ...suspect.map(({ id }) => id)]);
  const folded = [...ids].filter((id) => !scene.figures.has(id)).length;
  const told = `${counted(failed, "failure")}, and ${affected.filter(Boolean).join(" and ")}`;
  return `${told} in this diagram${folded > 0 ? ` (${formatCount(folded)} not drawn)` : ""}`;
}

/** The health overlay in a sentence. */
export function HealthBar({ health, scene }: { health: Recovery; scene: Scene }) {
  const [isOpen, setOpen] = useState(false);
  const trouble = sentence(health, scene);
  const isHealthy = !trouble && health.complete;
  const tone = trouble ? "hint-failure" : isHealthy ? "hint-healthy" : "hint-unsure";
  return (
    <section class={`hint ${tone}`} aria-label="Health">
      <Icon icon={trouble ? HeartCrack : isHealthy ? CircleCheck : CircleHelp} />
      <p role="status">
        {trouble ?? noneFound(health, HEALTHY, "anything in this diagram has failed or is stale")}
      </p>
      {!isHealthy && (
        <Button small onClick={() => setOpen(true)}>
          Show why
        </Button>
      )}
      {isOpen && (
        <Dialog wide title="Health of this diagram" onClose={() => setOpen(false)}>
          <div class="stack">
            <Findings health={health} />
          </div>
        </Dialog>
      )}
    </section>
  );
}
