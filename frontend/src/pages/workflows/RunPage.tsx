import { Waypoints } from "lucide";
import { useEffect, useRef } from "preact/hooks";
import type { Run, RunDetail } from "../../api/types";
import { type Paged, usePaged } from "../../api/usePaged";
import { usePolling, WATCH_MS } from "../../api/usePolling";
import { useResource } from "../../api/useResource";
import { lineagePath, processPath, runPath } from "../../paths";
import { LinkButton } from "../../ui/Button";
import { CodeBlock } from "../../ui/CodeBlock";
import { Gaps } from "../../ui/Gaps";
import { Moment } from "../../ui/Moment";
import { formatTime } from "../../ui/time";
import { Card } from "../parts/Card";
import { DatasetsCard } from "../parts/DatasetsCard";
import { type Fact, Facts, tagChips } from "../parts/Facts";
import { LongName } from "../parts/LongName";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { PagedList, Table } from "../parts/Table";
import { Failure } from "./Failure";
import { RUN_DURATION, RUN_STATUS, runLink } from "./RunList";
import { durationOf, nameOf, spanOf } from "./runs";
import { StateBadge } from "./StateBadge";
import { StepFailures } from "./StepFailure";

function Details({ run }: { run: RunDetail }) {
  const { process, parent, ended_at } = run;
  const facts: Fact[] = [
    [
      "Run of",
      <a href={processPath(process.id)}>
        <LongName name={process.name} />
      </a>,
    ],
    ["Reported name", run.reported_name && <LongName name={run.reported_name} />],
    ["Action", run.action],
    ["Path", run.path && <code>{run.path}</code>],
    ["Part of", parent && <a href={runPath(parent.id)}>A run of {parent.process.name}</a>],
    ["Started", <Moment at={run.started_at} />],
    ["Ended", ended_at && <Moment at={ended_at} />],
    ["Duration", durationOf(run)],
    ["Compute", run.compute],
    ["Engine", run.engine],
    ["Tags", tagChips(run.tags)],
    ["Run ID", <code>{run.run_id}</code>],
  ];
  return (
    <Card title="Details">
      <Facts facts={facts} />
    </Card>
  );
}

function Steps({ run, list }: { run: Run; list: Paged<Run> }) {
  if (!list.error && !list.data?.count) return null;

  const table = (steps: Run[]) => {
    const bar = (step: Run) => {
      const { start, length } = spanOf(step, [run, ...steps]);
      return (
        <div class={`timeline status-${step.state}`} title={formatTime(step.started_at)}>
          <span style={{ marginLeft: `${start}%`, width: `${length}%` }} />
        </div>
      );
    };
    const name = (step: Run) => runLink(step, <LongName name={nameOf(step, run.process.name)} />);
    const columns = [
      { heading: "Step", cell: name },
      RUN_STATUS,
      { heading: "Timeline", cell: bar },
      RUN_DURATION,
    ];
    return <Table columns={columns} rows={steps.toReversed()} rowKey={(step) => step.id} />;
  };
  return (
    <Card title="Steps" count={list.data?.count} flush>
      <PagedList list={list} empty={null}>
        {table}
      </PagedList>
    </Card>
  );
}

function Body({ run }: { run: RunDetail }) {
  const steps = usePaged("runs", { parent: run.id });
  // The run is asked for again while it lasts, and its steps follow it.
  const shown = useRef(run);
  useEffect(() => {
    if (shown.current !== run) steps.reload();
    shown.current = run;
  }, [run]);
  // A job's own run names no datasets; its steps do.
  const namesDatasets = run.inputs.length + run.outputs.length > 0;
  return (
    <PageBody aside={<Details run={run} />}>
      {run.error && <Failure title="Error" message={run.error} />}
      <StepFailures run={run} />
      <Gaps gaps={run.gaps} />
      <Steps run={run} list={steps} />
      {(namesDatasets || steps.data?.count === 0) && (
        <div class="side-by-side">
          <DatasetsCard title="Inputs" datasets={run.inputs} answer={run} />
          <DatasetsCard title="Outputs" datasets={run.outputs} answer={run} />
        </div>
      )}
      {run.sql && (
        <Card title="SQL">
          <CodeBlock label="SQL" text={run.sql} sql />
        </Card>
      )}
      {run.stack_trace && (
        <Card title="Stack trace">
          <CodeBlock label="Stack trace" text={run.stack_trace} />
        </Card>
      )}
    </PageBody>
  );
}

export function RunPage({ id }: { id: string }) {
  const resource = useResource(`runs/${id}`);
  usePolling(resource, resource.data?.state === "running", WATCH_MS);
  return (
    <LoadedPage resource={resource}>
      {(run) => (
        <Page
          title={formatTime(run.started_at)}
          kind="run"
          crumbs={[{ label: run.process.name, href: processPath(run.process.id) }]}
          badges={<StateBadge state={run.state} />}
          subtitle={["Run", run.action, durationOf(run)].filter(Boolean).join(" · ")}
          actions={
            <LinkButton icon={Waypoints} href={lineagePath(run.process.id)}>
              See lineage graph
            </LinkButton>
          }
        >
          <Body run={run} />
        </Page>
      )}
    </LoadedPage>
  );
}
