import { FolderOpen, Plus } from "lucide";
import { useState } from "preact/hooks";
import { api, toApiError } from "../../api/client";
import type { Conflict, Volume } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { refresh } from "../../tree/store";
import { Button } from "../../ui/Button";
import { FormDialog, textOf } from "../../ui/FormDialog";
import { NoneListed } from "../../ui/NoneFound";
import { counted, formatCount } from "../../ui/text";
import { toast } from "../../ui/toast";
import { ABSENT } from "../../ui/useEdit";
import { Card } from "../parts/Card";
import { DatasetLink } from "../parts/links";
import { PageBody } from "../parts/Page";
import { PagedList, Table, type TableColumn } from "../parts/Table";
import { ConnectPage } from "./ConnectPage";

interface Outcomes {
  onDone: () => void;
  onClose: () => void;
}

function RegisterDialog({ onDone, onClose }: Outcomes) {
  const [taken, setTaken] = useState<Conflict>();
  const register = async (fields: FormData) => {
    const body = {
      name: textOf(fields, "name"),
      location: textOf(fields, "location"),
      namespace: textOf(fields, "namespace"),
      version: taken && fields.has("move") ? taken.version : ABSENT,
    };
    const { dataset, path_count, moved_from } = await api.post("volumes", body).catch((error) => {
      const { conflict, detail } = toApiError(error);
      setTaken(conflict);
      throw new Error(conflict ? `${detail} Choose another name, or agree to move it.` : detail);
    });
    const verb = moved_from ? "Moved" : "Registered";
    toast(`${verb} ${dataset.name}, with ${counted(path_count, "path")} so far`);
    onDone();
  };
  // The agreement was for one volume, and not for the next name that is typed.
  const forget = () => setTaken(undefined);
  return (
    <FormDialog
      title="Register a volume"
      action="Register"
      draft="new-volume"
      onSubmit={register}
      onClose={onClose}
    >
      <label class="field">
        Name
        <input
          class="input"
          name="name"
          placeholder="catalog.schema.volume"
          required
          onInput={forget}
        />
      </label>
      <label class="field">
        Location
        <input class="input" name="location" placeholder="s3://bucket/folder" required />
      </label>
      <label class="field">
        Source
        <input class="input" name="namespace" placeholder="That of its catalog" onInput={forget} />
      </label>
      {taken && (
        <label class="check" key={taken.version}>
          <input type="checkbox" name="move" />
          <span>
            Move it
            {taken.current && (
              <>
                {" "}
                from <code>{taken.current}</code>
              </>
            )}
          </span>
        </label>
      )}
    </FormDialog>
  );
}

function DropDialog({
  volume: { dataset, version },
  onDone,
  onClose,
}: Outcomes & { volume: Volume }) {
  const drop = async () => {
    await api.delete(`volumes/${dataset.id}`, { version });
    onDone();
  };
  return (
    <FormDialog title="Drop this volume?" action="Drop" danger onSubmit={drop} onClose={onClose}>
      <p class="dialog-text">
        <strong>{dataset.name}</strong> leaves the catalog, and the paths beneath its location
        become datasets of their own again. No file is touched.
      </p>
    </FormDialog>
  );
}

export function VolumesPage() {
  const list = usePaged("volumes");
  const [dialog, setDialog] = useState<"new" | Volume>();
  const onClose = () => setDialog(undefined);
  const onDone = () => {
    onClose();
    list.reload();
    void refresh();
  };
  const columns: TableColumn<Volume>[] = [
    { heading: "Volume", cell: ({ dataset }) => <DatasetLink dataset={dataset} /> },
    { heading: "Location", cell: ({ location }) => location && <code>{location}</code> },
    { heading: "Paths", layout: "end", cell: ({ path_count }) => formatCount(path_count) },
    {
      heading: "Action",
      layout: "end",
      optional: true,
      cell: (volume) =>
        volume.can_modify && (
          <Button
            small
            aria-label={`Drop ${volume.dataset.name}`}
            onClick={() => setDialog(volume)}
          >
            Drop
          </Button>
        ),
    },
  ];
  const add = (
    <Button icon={Plus} onClick={() => setDialog("new")}>
      Register a volume
    </Button>
  );
  return (
    <ConnectPage>
      <PageBody>
        <p class="page-intro">
          Paths beneath a volume's location, and under <code>/Volumes/catalog/schema/volume</code>,
          are that volume in the graph. A table that lives there stays a table.
        </p>
        <Card title="Volumes" count={list.data?.count} tools={add} flush>
          <PagedList
            list={list}
            empty={<NoneListed things="volumes" title="No volumes" icon={FolderOpen} />}
          >
            {(rows) => <Table columns={columns} rows={rows} rowKey={(x) => x.dataset.id} />}
          </PagedList>
        </Card>
        {dialog === "new" && <RegisterDialog onDone={onDone} onClose={onClose} />}
        {typeof dialog === "object" && (
          <DropDialog volume={dialog} onDone={onDone} onClose={onClose} />
        )}
      </PageBody>
    </ConnectPage>
  );
}
