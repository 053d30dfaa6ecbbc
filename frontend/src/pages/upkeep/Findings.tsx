import { CircleCheck } from "lucide";
import type { DatasetSummary, Recovery, StaleDataset } from "../../api/types";
import { Gaps } from "../../ui/Gaps";
import { NoneFound } from "../../ui/NoneFound";
import { Card } from "../parts/Card";
import { DatasetLink, LineageShortcut, ProcessPill } from "../parts/links";
import { Table, type TableColumn } from "../parts/Table";
import { AssertionNotices, FailureNotice, RerunOrder } from "./Recovery";

const SUSPECT_COLUMNS: TableColumn<DatasetSummary>[] = [
  { heading: "Dataset", cell: (dataset) => <DatasetLink dataset={dataset} /> },
  { heading: "Lineage", layout: "end", cell: (dataset) => <LineageShortcut of={dataset} /> },
];

/** Every failure, what it left stale, and what to run again. */
export function Findings({ health }: { health: Recovery }) {
  const { failures, stale, stale_count, rerun, assertions, suspect, suspect_count } = health;
  const causes = new Map(failures.map(({ run, process }) => [run.id, process]));
  const because = ({ cause }: StaleDataset) => {
    const process = causes.get(cause);
    return process && <ProcessPill process={process} withJob />;
  };
  const columns: TableColumn<StaleDataset>[] = [
    { heading: "Dataset", cell: ({ dataset }) => <DatasetLink dataset={dataset} /> },
    { heading: "Because of", cell: because },
    { heading: "Lineage", layout: "end", cell: ({ dataset }) => <LineageShortcut of={dataset} /> },
  ];
  if (failures.length + assertions.length === 0) {
    return (
      <>
        <NoneFound
          answer={health}
          none="Nothing has failed"
          whether="anything has failed"
          icon={CircleCheck}
        >
          No process failed in its last run, and no assertion fails.
        </NoneFound>
        <Gaps gaps={health.gaps} />
      </>
    );
  }
  return (
    <>
      {failures.map((failure) => (
        <FailureNotice key={failure.run.id} failure={failure} />
      ))}
      <AssertionNotices assertions={assertions} />
      {rerun.length > 0 && (
        <Card title="Run again, in this order">
          <RerunOrder steps={rerun} />
        </Card>
      )}
      {stale_count > 0 && (
        <Card title="Stale datasets" count={stale_count} flush>
          <Table columns={columns} rows={stale} rowKey={({ dataset }) => dataset.id} />
        </Card>
      )}
      {suspect_count > 0 && (
        <Card title="Downstream of a failed assertion" count={suspect_count} flush>
          <Table columns={SUSPECT_COLUMNS} rows={suspect} rowKey={({ id }) => id} />
        </Card>
      )}
      <Gaps gaps={health.gaps} />
    </>
  );
}
