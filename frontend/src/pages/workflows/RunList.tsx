import "./workflows.css";
import { Play } from "lucide";
import type { ComponentChildren } from "preact";
import type { Query } from "../../api/routes";
import type { Run } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { usePolling, WATCH_MS } from "../../api/usePolling";
import { runPath } from "../../paths";
import { Moment } from "../../ui/Moment";
import { EmptyState } from "../../ui/States";
import { Status } from "../../ui/StatusDot";
import { Card } from "../parts/Card";
import { LongName } from "../parts/LongName";
import { PagedTable, type TableColumn } from "../parts/Table";
import { durationOf, nameOf } from "./runs";

export const runLink = (run: Run, label: ComponentChildren) => (
  <a href={runPath(run.id)} class="cell-title">
    {label}
  </a>
);

export const RUN_STATUS: TableColumn<Run> = {
  heading: "Status",
  layout: "fit",
  cell: (run) => <Status state={run.state} />,
};
export const RUN_DURATION: TableColumn<Run> = {
  heading: "Duration",
  layout: "end",
  cell: durationOf,
};

const OF_MANY: TableColumn<Run>[] = [
  { heading: "Run of", cell: (run) => runLink(run, <LongName name={nameOf(run)} />) },
  RUN_STATUS,
  { heading: "Started", layout: "fit", cell: (run) => <Moment at={run.started_at} /> },
  RUN_DURATION,
];

const OF_ONE: TableColumn<Run>[] = [
  { heading: "Started", cell: (run) => runLink(run, <Moment at={run.started_at} />) },
  {
    heading: "Reported name",
    optional: true,
    cell: (run) => run.reported_name && <LongName name={run.reported_name} />,
  },
  {
    heading: "Error",
    optional: true,
    cell: (run) => run.error && <span class="clamped">{run.error}</span>,
  },
  { heading: "Compute", layout: "fit", optional: true, cell: (run) => run.compute },
  RUN_STATUS,
  RUN_DURATION,
];

export function RunList(props: { title: string; query: Query<"GET", "runs">; pageSize?: number }) {
  const list = usePaged("runs", props.query, props.pageSize);
  usePolling(list, !!list.data?.results.some(({ state }) => state === "running"), WATCH_MS);
  const empty = (
    <EmptyState title="No runs reported" icon={Play}>
      {props.query.compute
        ? "Runs appear here as jobs run on this compute."
        : "Lineage can be declared without running anything."}
    </EmptyState>
  );
  return (
    <Card title={props.title} flush>
      <PagedTable list={list} columns={props.query.process ? OF_ONE : OF_MANY} empty={empty} />
    </Card>
  );
}
