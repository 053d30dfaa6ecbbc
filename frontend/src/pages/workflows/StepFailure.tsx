import type { Run } from "../../api/types";
import { Failure } from "./Failure";
import { nameOf } from "./runs";

/** A job's own run seldom says why it failed. The first of its steps with an error does. */
export function StepFailure({ job, steps }: { job: string; steps: Run[] | undefined }) {
  const step = steps?.findLast(({ error }) => error);
  if (!step?.error) return null;
  return <Failure title={`Error in ${nameOf(step, job)}`} message={step.error} run={step.id} />;
}
