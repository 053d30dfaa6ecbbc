import { useState } from "preact/hooks";
import { Pager } from "../../ui/Pager";
import { Table, type TableColumn } from "./Table";

interface SlicedTableProps<T> {
  columns: TableColumn<T>[];
  rows: T[];
  pageSize?: number;
}

/** Pages through rows that have all been loaded. */
export function SlicedTable<T>({ columns, rows, pageSize = 50 }: SlicedTableProps<T>) {
  const [wanted, setOffset] = useState(0);
  const offset = wanted < rows.length ? wanted : 0;
  const shown = rows.slice(offset, offset + pageSize);
  return (
    <>
      <Table columns={columns} rows={shown} rowKey={(row) => offset + shown.indexOf(row)} />
      <Pager paging={{ offset, pageSize, setOffset }} count={rows.length} />
    </>
  );
}
