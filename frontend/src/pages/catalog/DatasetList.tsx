import type { DatasetSummary } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { datasetPath, schemaPath } from "../../paths";
import { KINDS } from "../../ui/kinds";
import { NoneListed } from "../../ui/NoneFound";
import { formatLabel } from "../../ui/text";
import { Card } from "../parts/Card";
import { useKindFilter, useTextFilter } from "../parts/filters";
import { AssetLink, LineageShortcut } from "../parts/links";
import { NoMatch, PagedTable, type TableColumn } from "../parts/Table";

const DATASET_KINDS = ["table", "view", "volume", "stream", "dashboard"] as const;

const NAME: TableColumn<DatasetSummary> = {
  heading: "Name",
  cell: ({ id, kind, label }) => <AssetLink href={datasetPath(id)} kind={kind} label={label} />,
};
const SCHEMA: TableColumn<DatasetSummary> = {
  heading: "Schema",
  cell: ({ schema }) => <a href={schemaPath(schema.id)}>{schema.name}</a>,
};
const DETAILS: TableColumn<DatasetSummary>[] = [
  { heading: "Type", cell: ({ kind }) => KINDS[kind].label },
  { heading: "Format", cell: ({ format }) => format && formatLabel(format) },
  { heading: "Lineage", layout: "end", cell: (dataset) => <LineageShortcut of={dataset} /> },
];

export function DatasetList({ within }: { within: { catalog: string } | { schema: string } }) {
  const { text, field } = useTextFilter("Find dataset");
  const { kind, menu } = useKindFilter(DATASET_KINDS);
  const list = usePaged("datasets", { ...within, q: text, kind });
  const columns = "catalog" in within ? [NAME, SCHEMA, ...DETAILS] : [NAME, ...DETAILS];
  const empty =
    text || kind ? <NoMatch /> : <NoneListed title="No datasets here" things="datasets" />;
  return (
    <Card title="Datasets" count={list.data?.count} tools={[field, menu]} flush>
      <PagedTable list={list} columns={columns} empty={empty} />
    </Card>
  );
}
