import "./upkeep.css";
import type { FailedAssertion, Failure as FailedRun, Recovery, Rerun } from "../../api/types";
import { REFRESH_MS, usePolling } from "../../api/usePolling";
import { useResource } from "../../api/useResource";
import { Gaps } from "../../ui/Gaps";
import { noneFound } from "../../ui/NoneFound";
import { Loaded } from "../../ui/States";
import { counted } from "../../ui/text";
import { formatTime } from "../../ui/time";
import { ProcessPill } from "../parts/links";
import { Failure } from "../workflows/Failure";

export function FailureNotice({ failure }: { failure: FailedRun }) {
  const { process, run, error, recovered, stale_count } = failure;
  const when = formatTime(run.ended_at ?? run.started_at);
  const facts = [
    `${process.name} ${run.state === "aborted" ? "was aborted" : "failed"}`,
    when,
    recovered && "has since succeeded",
    stale_count > 0 && `${counted(stale_count, "dataset")} stale`,
  ];
  return (
    <Failure
      title={facts.filter(Boolean).join(" · ")}
      message={error ?? "No error message is known."}
      run={run.id}
    />
  );
}

export function AssertionNotices({ assertions }: { assertions: FailedAssertion[] }) {
  const datasets = new Map(assertions.map(({ dataset }) => [dataset.id, dataset]));
  return (
    <>
      {[...datasets.values()].map(({ id, name }) => {
        const own = assertions.filter(({ dataset }) => dataset.id === id);
        const title = `${name} fails ${counted(own.length, "assertion")}`;
        return <Failure key={id} title={title} message={own.map(describe).join("\n")} />;
      })}
    </>
  );
}

function describe({ name, column, is_warning, failed_at }: FailedAssertion): string {
  const facts = [column ? `${name} on ${column}` : name, is_warning && "warning"];
  return [...facts, formatTime(failed_at)].filter(Boolean).join(" · ");
}

export function RerunOrder({ steps }: { steps: Rerun[] }) {
  const stages = [...new Set(steps.map(({ stage }) => stage))];
  return (
    <ol class="rerun" aria-label="Order to run again">
      {stages.map((stage) => (
        <li key={stage}>
          <div>
            {steps
              .filter((step) => step.stage === stage)
              .map(({ process, writes }) => (
                <div key={process.id} class="rerun-step">
                  <ProcessPill process={process} withJob />
                  <small>{writes.map(({ name }) => name).join(", ")}</small>
                </div>
              ))}
          </div>
        </li>
      ))}
    </ol>
  );
}

/** A dataset's failed assertions, its upstream failures, and what to run again. */
export function RecoveryPlan({ health }: { health: Recovery }) {
  const { failures, assertions, rerun, gaps } = health;
  const none = "No failure upstream has left it stale.";
  return (
    <div class="recovery">
      <AssertionNotices assertions={assertions} />
      {failures.map((failure) => (
        <FailureNotice key={failure.run.id} failure={failure} />
      ))}
      {failures.length + assertions.length === 0 && <p>{noneFound(health, none, "it is stale")}</p>}
      {rerun.length > 0 && (
        <>
          <h3 class="eyebrow">Run again, in this order</h3>
          <RerunOrder steps={rerun} />
        </>
      )}
      <Gaps gaps={gaps} />
    </div>
  );
}

export function DatasetRecovery({ id, asOf }: { id: string; asOf?: string | null }) {
  const health = useResource("failures", { anchor: id, as_of: asOf });
  usePolling(health, !asOf, REFRESH_MS);
  return <Loaded resource={health}>{(found) => <RecoveryPlan health={found} />}</Loaded>;
}
