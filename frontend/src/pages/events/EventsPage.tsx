import { CircleCheck, RotateCw } from "lucide";
import { useEffect, useState } from "preact/hooks";
import { refreshOverview, useOverview } from "../../api/overview";
import type { InboxEvent } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { usePolling, WATCH_MS } from "../../api/usePolling";
import { Button } from "../../ui/Button";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { useAction } from "../../ui/useAction";
import { Card } from "../parts/Card";
import { Page, PageBody } from "../parts/Page";
import { PageTabs } from "../parts/PageTabs";
import { PagedTable, type TableColumn } from "../parts/Table";
import { EventDialog } from "./EventDialog";
import { replay } from "./replay";

const STATES = {
  failed: {
    title: "Failed events",
    emptyTitle: "No event has failed",
    things: "failed events",
    emptyText: "An event that cannot be recorded is kept here with its reason, to be replayed.",
  },
  pending: {
    title: "Pending events",
    emptyTitle: "Nothing is waiting",
    things: "pending events",
    emptyText: "An event waits here between being accepted and being recorded.",
  },
};

function Events({ state }: { state: keyof typeof STATES }) {
  const { title, emptyTitle, things, emptyText } = STATES[state];
  const list = usePaged("events", { state });
  const [opened, setOpened] = useState<InboxEvent>();

  const refresh = () => {
    list.reload();
    refreshOverview();
  };
  // Polls, because workers record events without notifying the page.
  usePolling({ ...list, reload: refresh }, true, WATCH_MS);

  const replaying = useAction((event?: InboxEvent) => replay(event).then(refresh));

  const columns: TableColumn<InboxEvent>[] = [
    {
      heading: "About",
      cell: (event) => (
        <button type="button" class="link-button" onClick={() => setOpened(event)}>
          {event.subject || `Event ${event.id}`}
        </button>
      ),
    },
    { heading: "Reason", cell: ({ reason }) => reason && <span class="clamped">{reason}</span> },
    { heading: "Sender", layout: "fit", cell: ({ sender }) => sender },
    { heading: "Received", layout: "fit", cell: (event) => <Moment at={event.received_at} /> },
    { heading: "Attempts", layout: "end", cell: ({ attempts }) => String(attempts) },
  ];
  if (state === "failed") {
    const cell = (event: InboxEvent) => (
      <Button small icon={RotateCw} onClick={() => replaying.run(event)}>
        Replay
      </Button>
    );
    columns.push({ heading: "Action", layout: "end", cell });
  }

  const replayAll = state === "failed" && Boolean(list.data?.count) && (
    <Button variant="primary" icon={RotateCw} onClick={() => replaying.run()}>
      Replay all
    </Button>
  );
  const empty = (
    <NoneListed title={emptyTitle} things={things} icon={CircleCheck}>
      {emptyText}
    </NoneListed>
  );
  return (
    <PageBody>
      <Card title={title} tools={replayAll} flush>
        <PagedTable list={list} columns={columns} empty={empty} />
      </Card>
      {opened && (
        <EventDialog event={opened} onChanged={refresh} onClose={() => setOpened(undefined)} />
      )}
    </PageBody>
  );
}

export function EventsPage() {
  const { failed, pending } = useOverview();
  useEffect(refreshOverview, []);
  return (
    <Page title="Events" kind="event" subtitle="OpenLineage events that are not recorded yet">
      <PageTabs
        label="Events by state"
        tabs={[
          { id: "failed", label: "Failed", count: failed, panel: <Events state="failed" /> },
          { id: "pending", label: "Pending", count: pending, panel: <Events state="pending" /> },
        ]}
      />
    </Page>
  );
}
