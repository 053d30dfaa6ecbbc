import type { RunDetail } from "../../api/types";
import { counted } from "../../ui/text";
import { Failure } from "./Failure";
import { nameOf } from "./runs";

/** A job's own run seldom says why it failed. The steps that stayed failed do. */
export function StepFailures({ run }: { run: RunDetail }) {
  const more = run.failed_step_count - run.failed_steps.length;
  return (
    <>
      {run.failed_steps.map((step) => (
        <Failure
          key={step.id}
          title={`Error in ${nameOf(step, run.process.name)}`}
          message={step.error ?? "No error message is known."}
          run={step.id}
        />
      ))}
      {more > 0 && <p class="muted">And {counted(more, "later step")} failed.</p>}
    </>
  );
}
