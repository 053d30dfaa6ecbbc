import { Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { LinkFile } from "../../api/types";
import type { Paged } from "../../api/usePaged";
import { sourcePath } from "../../paths";
import { IconButton } from "../../ui/Button";
import { FormDialog } from "../../ui/FormDialog";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { SourceName } from "../../ui/SourceName";
import { counted, formatCount } from "../../ui/text";
import { toast } from "../../ui/toast";
import { Card } from "../parts/Card";
import { LineageShortcut } from "../parts/links";
import { PagedTable, type TableColumn } from "../parts/Table";

const COLUMNS: TableColumn<LinkFile>[] = [
  { heading: "Name", cell: ({ name }) => <span class="cell-title">{name}</span> },
  {
    heading: "Custom source",
    optional: true,
    cell: ({ source }) =>
      source && (
        <a href={sourcePath(source.id)}>
          <SourceName name={source.name} />
        </a>
      ),
  },
  {
    heading: "State",
    optional: true,
    cell: (file) => file.is_unfinished && "Unfinished: wait, or import it again",
  },
  { heading: "Links", cell: (file) => formatCount(file.link_count) },
  { heading: "Objects", cell: (file) => formatCount(file.object_count) },
  { heading: "Imported", cell: (file) => <Moment at={file.imported_at} /> },
  { heading: "By", optional: true, cell: (file) => file.imported_by },
  {
    heading: "Lineage",
    layout: "end",
    optional: true,
    cell: ({ process, name }) =>
      process && <LineageShortcut of={{ id: process.id, label: name }} />,
  },
];

export function ImportedFiles({
  list,
  onRemoved,
}: {
  list: Paged<LinkFile>;
  onRemoved: () => void;
}) {
  const [doomed, setDoomed] = useState<LinkFile>();
  const removal: TableColumn<LinkFile> = {
    heading: "Remove",
    layout: "end",
    optional: true,
    cell: (file) =>
      file.can_modify && (
        <IconButton
          small
          icon={Trash2}
          label={`Remove ${file.name}`}
          onClick={() => setDoomed(file)}
        />
      ),
  };
  const remove = async ({ id, name, version }: LinkFile) => {
    await api.delete(`links/files/${id}`, { version });
    setDoomed(undefined);
    toast(`Removed ${name}`);
    onRemoved();
  };
  return (
    <Card title="Imported files" count={list.data?.count} flush>
      <PagedTable
        list={list}
        columns={[...COLUMNS, removal]}
        empty={<NoneListed things="imported files" title="No file has been imported" />}
      />
      {doomed && (
        <FormDialog
          title={`Remove ${doomed.name}?`}
          action="Remove"
          danger
          onSubmit={() => remove(doomed)}
          onClose={() => setDoomed(undefined)}
        >
          <p class="dialog-text">
            This ends its {counted(doomed.link_count, "link")}
            {doomed.object_count > 0 &&
              `, and retires its ${counted(doomed.object_count, "object")}`}
            . Other files, and links drawn by hand, stay.
          </p>
        </FormDialog>
      )}
    </Card>
  );
}
