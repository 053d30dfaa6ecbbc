import { api } from "../../api/client";
import type { Process } from "../../api/types";
import { usePolling, WATCH_MS } from "../../api/usePolling";
import { useResource } from "../../api/useResource";
import { processPath, runPath, workspacePath } from "../../paths";
import { CodeBlock } from "../../ui/CodeBlock";
import { KINDS } from "../../ui/kinds";
import { Moment } from "../../ui/Moment";
import { Status } from "../../ui/StatusDot";
import { AssetActions } from "../parts/AssetActions";
import { Card } from "../parts/Card";
import { Description } from "../parts/Description";
import { chips, type Fact, Facts, tagChips } from "../parts/Facts";
import { LongName } from "../parts/LongName";
import { type Crumb, LoadedPage, Page, PageBody } from "../parts/Page";
import { PageTabs } from "../parts/PageTabs";
import { Reach } from "../parts/Reach";
import { DefinitionLink } from "../pipelines/DefinitionLink";
import { Queries } from "../sql/Queries";
import { Failure } from "./Failure";
import { ProcessLineage } from "./ProcessLineage";
import { ProcessList } from "./ProcessList";
import { RunChart } from "./RunChart";
import { RunList } from "./RunList";
import { durationOf } from "./runs";
import { StateBadge } from "./StateBadge";
import { StepFailures } from "./StepFailure";

function Details({ process }: { process: Process }) {
  const { latest_run: run, parent_run, parent, workspace } = process;
  const facts: Fact[] = [
    ["Full name", <LongName name={process.name} />],
    ["ID", <code>{process.id}</code>],
    ["Path", process.path && <code>{process.path}</code>],
    ["Workspace", <a href={workspacePath(workspace.id)}>{workspace.name}</a>],
    ["Part of", parent && <a href={processPath(parent.id)}>{parent.name}</a>],
    ["Job status", parent_run && <Status state={parent_run.state} />],
    [
      "Latest run",
      run && (
        <a href={runPath(run.id)}>
          <Moment at={run.started_at} />
        </a>
      ),
    ],
    ["Duration", run && durationOf(run)],
    ["Compute", process.compute],
    [
      "Reported as",
      chips(
        [process.integration, process.job_type, process.processing_type].filter(
          (word) => word !== null,
        ),
      ),
    ],
    ["Owners", chips(process.owners)],
    ["Tags", tagChips(process.tags)],
  ];
  return (
    <Card title="Details">
      <Facts facts={facts} />
    </Card>
  );
}

function FoldedName() {
  return (
    <Card title="This name is folded">
      <p>
        Its runs were reported under names that differ in a UUID or a time. They may be runs of
        different jobs, so a run keeps the lineage of those before it, unless it rebuilds the table.
        To give each name a process of its own, set <code>HEADWATER_FOLD_GENERATED_NAMES</code> to{" "}
        <code>false</code>.
      </p>
    </Card>
  );
}

function Overview({ process, onSaved }: { process: Process; onSaved: (saved: Process) => void }) {
  const { id, latest_run, error, sql } = process;
  const isUnexplained = latest_run?.state === "failed" && !error;
  const run = useResource(isUnexplained ? `runs/${latest_run.id}` : null);
  const aside = (
    <>
      <Reach id={id} />
      {latest_run && <RunChart process={id} />}
      <Details process={process} />
    </>
  );
  return (
    <PageBody aside={aside}>
      {error && latest_run && (
        <Failure title="The latest run reported an error" message={error} run={latest_run.id} />
      )}
      {run.data && <StepFailures run={run.data} />}
      {process.is_folded && <FoldedName />}
      {process.type === "pipeline" && <DefinitionLink process={process} />}
      <Description
        asset={process}
        onSave={(description, version) =>
          api.patch(`processes/${id}`, { description, version }).then(onSaved)
        }
      />
      {process.task_count > 0 && <ProcessList title="Tasks" scope={{ parent: id }} />}
      {sql && (
        <Card title="SQL">
          <CodeBlock label="SQL" text={sql} sql />
        </Card>
      )}
      <RunList title="Runs" query={{ process: id }} pageSize={10} />
    </PageBody>
  );
}

function crumbsOf({ workspace, parent }: Process): Crumb[] {
  const crumbs = [{ label: workspace.name, href: workspacePath(workspace.id) }];
  return parent ? [...crumbs, { label: parent.name, href: processPath(parent.id) }] : crumbs;
}

export function ProcessPage({ id }: { id: string }) {
  const resource = useResource(`processes/${id}`);
  usePolling(resource, resource.data?.latest_run?.state === "running", WATCH_MS);
  return (
    <LoadedPage resource={resource}>
      {(process) => (
        <Page
          title={process.label}
          kind={process.type}
          crumbs={crumbsOf(process)}
          badges={process.latest_run && <StateBadge state={process.latest_run.state} />}
          subtitle={`${KINDS[process.type].label} · ${process.workspace.name}`}
          actions={<AssetActions asset={process} />}
        >
          <PageTabs
            label="About this process"
            tabs={[
              {
                id: "overview",
                label: "Overview",
                panel: <Overview process={process} onSaved={resource.set} />,
              },
              { id: "lineage", label: "Lineage", panel: <ProcessLineage process={process} /> },
              { id: "queries", label: "Queries", panel: <Queries of={{ process: id }} /> },
            ]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}
