import { CircleAlert, TriangleAlert } from "lucide";
import type { PipelineDataset, PipelineDetail } from "../../api/types";
import { usePolling } from "../../api/usePolling";
import { useResource } from "../../api/useResource";
import { datasetPath, lineagePath } from "../../paths";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { Moment } from "../../ui/Moment";
import { Card } from "../parts/Card";
import { type Fact, Facts } from "../parts/Facts";
import { ExplorerLink } from "../parts/links";

function Progress({ task }: { task: string | undefined }) {
  const followed = useResource(task ? `background-tasks/${task}` : null);
  usePolling(followed, task !== undefined);
  return (
    <p class="notice pipeline-notice" role="status">
      <span>{followed.data?.stage || "Calculating its lineage"}. It continues if you leave.</span>
      <progress
        aria-label="Progress of the calculation"
        value={followed.data?.progress || undefined}
      />
    </p>
  );
}

/** Says why the lineage is not up to date. `task` is the ID of a calculation begun here. */
export function StateNotice({
  pipeline,
  task,
}: {
  pipeline: PipelineDetail;
  task: string | undefined;
}) {
  const { state, reason, error } = pipeline;
  if (state === "calculating") return <Progress task={task} />;
  return (
    <>
      {error && (
        <p class="notice pipeline-notice pipeline-refusal" role="alert">
          <Icon icon={CircleAlert} />
          <span>The last calculation failed. {error}</span>
        </p>
      )}
      {state === "out_of_date" && (
        <p class="notice pipeline-notice pipeline-warning" role="status">
          <Icon icon={TriangleAlert} />
          <span>{reason} Its lineage stays as it was until it is calculated again.</span>
        </p>
      )}
    </>
  );
}

const listed = (datasets: PipelineDataset[]) =>
  datasets.length > 0 && (
    <ul class="pipeline-datasets">
      {datasets.map(({ task, id, name, columns }) => (
        <li key={task}>
          {id ? <a href={datasetPath(id)}>{name}</a> : name}
          <p class="muted">{columns.join(", ") || "No known columns"}</p>
        </li>
      ))}
    </ul>
  );

export function SavedLineage({ pipeline }: { pipeline: PipelineDetail }) {
  const { name, process, calculated_at, saved_at, owner, reads, writes, gaps } = pipeline;
  const facts: Fact[] = [
    ["Reads", listed(reads)],
    ["Writes", listed(writes)],
    ["Saved", <Moment at={saved_at} />],
    ["Calculated", calculated_at ? <Moment at={calculated_at} /> : "Not yet"],
    ["Owner", owner],
  ];
  const tools = process && (
    <ExplorerLink href={lineagePath(process.id)} label={`Lineage of ${name}`} />
  );
  return (
    <Card title="Lineage" tools={tools}>
      <Facts facts={facts} />
      <Gaps gaps={gaps} />
    </Card>
  );
}
