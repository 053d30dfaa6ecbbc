import { Cpu, Plus } from "lucide";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api } from "../../api/client";
import type { AddedCompute, ComputeDetail, Ref } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { computePath, workspacePath } from "../../paths";
import { Button } from "../../ui/Button";
import { FormDialog, textOf } from "../../ui/FormDialog";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { formatCount } from "../../ui/text";
import { NameField } from "../access/principals";
import { Card } from "../parts/Card";
import { AssetLink } from "../parts/links";
import { PagedTable, type TableColumn } from "../parts/Table";
import { AdvancedOptions, CaptureBadge, ComputeTokenDialog } from "./parts";

const NAME: TableColumn<ComputeDetail> = {
  heading: "Name",
  cell: ({ id, name }) => <AssetLink href={computePath(id)} kind="compute" label={name} />,
};
const WORKSPACE: TableColumn<ComputeDetail> = {
  heading: "Workspace",
  cell: ({ workspace }) => <a href={workspacePath(workspace.id)}>{workspace.name}</a>,
};
const STATE: TableColumn<ComputeDetail>[] = [
  { heading: "Lineage", layout: "fit", cell: ({ capturing }) => <CaptureBadge on={capturing} /> },
  {
    heading: "Last event",
    layout: "fit",
    cell: ({ last_event_at: at }) => at && <Moment at={at} />,
  },
  {
    heading: "Turned away",
    layout: "end",
    optional: true,
    cell: ({ turned_away }) => turned_away > 0 && formatCount(turned_away),
  },
];

function NewComputeDialog({ workspace, onClose }: { workspace?: Ref; onClose: () => void }) {
  const { route } = useLocation();
  const [added, setAdded] = useState<AddedCompute>();
  const known = usePaged("workspaces", {}, 200).data?.results ?? [];
  if (added) {
    return <ComputeTokenDialog token={added.token} onClose={() => route(computePath(added.id))} />;
  }
  const add = async (fields: FormData) =>
    setAdded(
      await api.post("computes", {
        name: textOf(fields, "name"),
        workspace: textOf(fields, "workspace"),
        spark_conf: textOf(fields, "spark_conf"),
      }),
    );
  return (
    <FormDialog
      title="New compute"
      action="Add compute"
      draft={`new-compute:${workspace?.id ?? ""}`}
      wide
      onSubmit={add}
      onClose={onClose}
    >
      <NameField placeholder="The cluster's name" />
      <label class="field">
        Workspace
        <input
          class="input"
          name="workspace"
          list="known-workspaces"
          defaultValue={workspace?.name ?? "default"}
          autocomplete="off"
          required
        />
        <small>Its jobs and notebooks are filed there. You need MODIFY on it.</small>
      </label>
      <datalist id="known-workspaces">
        {known.map(({ id, name }) => (
          <option key={id} value={name} />
        ))}
      </datalist>
      <AdvancedOptions />
    </FormDialog>
  );
}

/** All computes, or those of one workspace. */
export function ComputeList({ workspace }: { workspace?: Ref }) {
  const list = usePaged("computes", { workspace: workspace?.id }, 20);
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New compute
    </Button>
  );
  const empty = (
    <NoneListed things="computes" title="No computes" icon={Cpu}>
      Add one for each Spark cluster, and lineage appears as its work runs.
    </NoneListed>
  );
  const columns = workspace ? [NAME, ...STATE] : [NAME, WORKSPACE, ...STATE];
  return (
    <Card title="Computes" count={list.data?.count} tools={add} flush>
      <PagedTable list={list} columns={columns} empty={empty} />
      {adding && <NewComputeDialog workspace={workspace} onClose={() => setAdding(false)} />}
    </Card>
  );
}
