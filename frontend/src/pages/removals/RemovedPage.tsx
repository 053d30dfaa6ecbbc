import "./removals.css";
import { Trash2, Undo2 } from "lucide";
import { api } from "../../api/client";
import type { Removal } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { datasetPath, processPath } from "../../paths";
import { refresh } from "../../tree/store";
import { Button } from "../../ui/Button";
import { Moment } from "../../ui/Moment";
import { EmptyState } from "../../ui/States";
import { toast } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { ConnectPage } from "../connect/ConnectPage";
import { Card } from "../parts/Card";
import { AssetLink } from "../parts/links";
import { PageBody } from "../parts/Page";
import { PagedList, Table, type TableColumn } from "../parts/Table";
import { kindOf } from "./subjects";

function Subject({ removal: { subject, state, has_new_version } }: { removal: Removal }) {
  const path = subject.kind === "process" ? processPath : datasetPath;
  const isThere = state !== "in_force" || has_new_version;
  return (
    <AssetLink
      href={isThere ? path(subject.id) : undefined}
      kind={kindOf(subject)}
      label={subject.name}
      context={subject.namespace}
    />
  );
}

function State({ removal: { state, has_new_version, ended_by } }: { removal: Removal }) {
  if (state === "lapsed") return <span class="badge badge-warning">Reported again, so back</span>;
  if (state === "undone") return <span class="badge">Undone{ended_by && ` by ${ended_by}`}</span>;
  return <span class="badge">{has_new_version ? "Earlier versions removed" : "Removed"}</span>;
}

function UndoButton({ removal, onEnd }: { removal: Removal; onEnd: () => void }) {
  const { name } = removal.subject;
  const undo = useAction(async () => {
    // If another tab has undone it, the list should show that too.
    await api.delete(`removals/${removal.id}`).finally(onEnd);
    toast(`Restored ${name}`);
  });
  return (
    <Button
      small
      icon={Undo2}
      aria-label={`Undo the removal of ${name}`}
      aria-disabled={undo.busy}
      onClick={() => undo.run()}
    >
      Undo
    </Button>
  );
}

export function RemovedPage() {
  const list = usePaged("removals");
  const onEnd = () => {
    list.reload();
    void refresh();
  };
  const columns: TableColumn<Removal>[] = [
    { heading: "Name", cell: (removal) => <Subject removal={removal} /> },
    {
      heading: "Reason",
      optional: true,
      cell: ({ reason }) => reason && <span class="removal-reason">{reason}</span>,
    },
    { heading: "By", cell: ({ author }) => author ?? "The command line" },
    { heading: "When", cell: ({ at }) => <Moment at={at} /> },
    { heading: "State", cell: (removal) => <State removal={removal} /> },
    {
      heading: "Action",
      layout: "end",
      optional: true,
      cell: (removal) => removal.can_undo && <UndoButton removal={removal} onEnd={onEnd} />,
    },
  ];
  return (
    <ConnectPage>
      <PageBody>
        <p class="page-intro">
          To remove a junk dataset or process, choose Remove among the actions on its page. Undo
          brings back all that went, with its IDs, grants and tags.
        </p>
        <Card title="Removals" count={list.data?.count} flush>
          <PagedList list={list} empty={<EmptyState title="No removals to show" icon={Trash2} />}>
            {(rows) => <Table columns={columns} rows={rows} rowKey={(x) => x.id} />}
          </PagedList>
        </Card>
      </PageBody>
    </ConnectPage>
  );
}
