import { CircleCheck, Waypoints } from "lucide";
import type { DatasetSummary, SqlAnswer } from "../../api/types";
import { lineagePath, processPath } from "../../paths";
import { LinkButton } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { EmptyState } from "../../ui/States";
import { counted } from "../../ui/text";
import { Card } from "../parts/Card";
import { DatasetsCard } from "../parts/DatasetsCard";
import { FlowTable } from "../parts/FlowTable";
import { Diagram } from "./Diagram";
import { Replacement, replacesAny } from "./Replacement";

function Recorded({ result: { process, graph } }: { result: SqlAnswer }) {
  return (
    <div class="sql-recorded" role="status">
      <Icon icon={CircleCheck} size={18} />
      <p>
        <strong>Recorded</strong>
        {process && (
          <>
            {" as "}
            <a href={processPath(process.id)}>{process.name}</a>
          </>
        )}
      </p>
      {graph && (
        <LinkButton small icon={Waypoints} href={lineagePath(graph.anchor)}>
          See lineage graph
        </LinkButton>
      )}
    </div>
  );
}

function summaryOf({ statements, reads, writes }: SqlAnswer): string {
  const datasets = (list: DatasetSummary[]) => counted(list.length, "dataset");
  return `${counted(statements, "statement")} · reads ${datasets(reads)} · writes ${datasets(writes)}`;
}

interface AnswerProps {
  result: SqlAnswer;
  sql: string;
  /** The script or its options have changed since this answer. */
  outdated: boolean;
}

export function Answer({ result, sql, outdated }: AnswerProps) {
  const { recorded, graph, columns, reads, writes, gaps } = result;
  const labels = new Map([...reads, ...writes].map(({ id, label }) => [id, label]));
  const status = (
    <>
      {outdated && <span class="badge badge-warning">Edited since</span>}
      <span class="muted" role="status">
        {summaryOf(result)}
      </span>
    </>
  );
  return (
    <>
      {recorded && <Recorded result={result} />}
      {!recorded && replacesAny(result) && (
        <Card title="What it replaces">
          <Replacement answer={result} sql={sql} />
        </Card>
      )}
      <Gaps gaps={gaps} />
      <Card title="Lineage" tools={status} flush>
        {graph ? (
          // With gaps, do not scroll to the diagram: the user will want the script.
          <Diagram graph={graph} columns={columns} reveal={gaps.length === 0} />
        ) : (
          <EmptyState title="No dataset is read or written" icon={Waypoints}>
            {gaps.length > 0 && "Check that the dialect is the right one."}
          </EmptyState>
        )}
      </Card>
      {columns.flows.length > 0 && (
        <Card title="Column mappings" count={columns.flows.length} flush>
          <FlowTable flows={columns.flows} datasetLabels={labels} />
        </Card>
      )}
      {/* Datasets that exist only in a preview have no page to link to. */}
      {recorded && graph && (
        <div class="side-by-side">
          <DatasetsCard title="Reads" datasets={reads} />
          <DatasetsCard title="Writes" datasets={writes} />
        </div>
      )}
    </>
  );
}
