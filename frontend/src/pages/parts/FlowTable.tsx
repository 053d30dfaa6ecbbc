import { useState } from "preact/hooks";
import type { Flow } from "../../api/types";
import { classes } from "../../ui/classes";
import { Pager } from "../../ui/Pager";
import { flowLabel } from "./flows";
import { Table, type TableColumn } from "./Table";

const PAGE_SIZE = 50;

interface FlowTableProps {
  flows: Flow[];
  /** By dataset ID. Leave it out when all flows join the same two datasets. */
  datasetLabels?: ReadonlyMap<string, string>;
}

export function FlowTable({ flows, datasetLabels }: FlowTableProps) {
  const [offset, setOffset] = useState(0);
  const end = ({ dataset, column }: Flow["target"]) => {
    const label = datasetLabels?.get(dataset);
    if (column === null) return <span class="muted">{label ? `Rows of ${label}` : "Rows"}</span>;
    return (
      <span class="flow-end">
        {label && <span class="muted">{label}.</span>}
        <span class="cell-title">{column}</span>
      </span>
    );
  };
  const how = ({ type, target }: Flow) => (
    <span class={classes("badge", target.column !== null && "badge-accent")}>
      {flowLabel(type)}
    </span>
  );
  const columns: TableColumn<Flow>[] = [
    { heading: "From", cell: ({ source }) => end(source) },
    { heading: "To", cell: ({ target }) => end(target) },
    { heading: "How", layout: "fit", cell: how },
    { heading: "Expression", cell: ({ expression }) => expression && <code>{expression}</code> },
    { heading: "Line", layout: "end", optional: true, cell: ({ line }) => line },
  ];
  // Row influences go last: most readers come for the values.
  const sorted = flows.toSorted(
    (a, b) => Number(a.target.column === null) - Number(b.target.column === null),
  );
  return (
    <>
      <Table
        columns={columns}
        rows={sorted.slice(offset, offset + PAGE_SIZE)}
        rowKey={(flow) => JSON.stringify(flow)}
      />
      <Pager paging={{ offset, setOffset, pageSize: PAGE_SIZE }} count={flows.length} />
    </>
  );
}
