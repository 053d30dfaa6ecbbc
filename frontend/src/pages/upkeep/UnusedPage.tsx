import "./upkeep.css";
import { CircleCheck } from "lucide";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { apiUrl } from "../../api/client";
import type { UnusedDataset } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { Button, buttonClass } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { Moment } from "../../ui/Moment";
import { NoneFound } from "../../ui/NoneFound";
import { counted } from "../../ui/text";
import { Card } from "../parts/Card";
import { chips } from "../parts/Facts";
import { InsightsPage } from "../parts/InsightsPage";
import { DatasetLink, LineageShortcut } from "../parts/links";
import { PageBody } from "../parts/Page";
import { PagedList, Table, type TableColumn } from "../parts/Table";

const DEFAULT_DAYS = 30;
const isDays = (text: string | undefined): text is string => /^[1-9]\d{0,3}$/.test(text ?? "");

const REASONS = {
  unread: <span class="badge badge-warning">No read seen</span>,
  feeds_only_unused: <span class="badge">Feeds only unused</span>,
};

const COLUMNS: TableColumn<UnusedDataset>[] = [
  { heading: "Dataset", cell: ({ dataset }) => <DatasetLink dataset={dataset} /> },
  { heading: "Why", layout: "fit", cell: ({ reason }) => REASONS[reason] },
  { heading: "Feeds", optional: true, cell: ({ feeds }) => chips(feeds.map(({ name }) => name)) },
  {
    heading: "Last read",
    layout: "fit",
    cell: ({ last_read_at }) => (last_read_at ? <Moment at={last_read_at} /> : "Never seen"),
  },
  { heading: "Lineage", layout: "end", cell: ({ dataset }) => <LineageShortcut of={dataset} /> },
];

export function UnusedPage() {
  const { path, query, route } = useLocation();
  const days = isDays(query.days) ? Number(query.days) : DEFAULT_DAYS;
  const [typed, setTyped] = useState(String(days));
  const list = usePaged("unused", { days });
  const answer = list.data;
  const type = (text: string) => {
    setTyped(text);
    if (isDays(text)) route(`${path}?days=${text}`, true);
  };
  const tools = (
    <div class="unused-days">
      <label class="unused-days">
        Days without a read
        <input
          class="input"
          type="number"
          min={1}
          max={9999}
          value={typed}
          onInput={(event) => type(event.currentTarget.value)}
        />
      </label>
      <a class={buttonClass({})} href={apiUrl("unused", { days, format: "csv" })} download>
        Download CSV
      </a>
    </div>
  );
  const none = answer && (
    <NoneFound answer={answer} none="All are in use" whether="any is unused" icon={CircleCheck} />
  );
  const watched = answer?.watched_days ?? 0;
  return (
    <InsightsPage>
      <PageBody>
        {answer?.watching_since && (
          <p class="page-intro">
            Headwater has been watching for {counted(answer.watched_days, "day")}, since{" "}
            <Moment at={answer.watching_since} />.{" "}
            {watched > 0 && watched < days && (
              <Button small onClick={() => type(String(watched))}>
                Ask about {counted(watched, "day")}
              </Button>
            )}
          </p>
        )}
        <Gaps gaps={answer?.gaps ?? []} />
        <Card title="Unused datasets" count={answer?.count} tools={tools} flush>
          <PagedList list={list} empty={none}>
            {(rows) => <Table columns={COLUMNS} rows={rows} rowKey={({ dataset }) => dataset.id} />}
          </PagedList>
        </Card>
      </PageBody>
    </InsightsPage>
  );
}
