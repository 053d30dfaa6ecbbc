import { SearchX } from "lucide";
import type { ComponentChildren } from "preact";
import type { Paged } from "../../api/usePaged";
import { classes } from "../../ui/classes";
import { Pager } from "../../ui/Pager";
import { EmptyState, Loaded } from "../../ui/States";

export interface TableColumn<T> {
  heading: string;
  cell: (row: T) => ComponentChildren;
  /** `fit` takes no more room than its content; `end` also aligns it right. */
  layout?: "fit" | "end";
  /** The column is left out when no row has anything in it. */
  optional?: boolean;
}

interface TableProps<T> {
  columns: TableColumn<T>[];
  rows: T[];
  rowKey: (row: T) => string | number;
  isMarked?: (row: T) => boolean;
}

export function Table<T>({ columns: offered, rows, rowKey, isMarked }: TableProps<T>) {
  const columns = offered.filter(({ optional, cell }) => !optional || rows.some(cell));
  const cellClass = ({ layout }: TableColumn<T>) => classes(layout && `cell-${layout}`);
  return (
    <table class="data-table">
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.heading} scope="col" class={cellClass(column)}>
              {column.heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={rowKey(row)} aria-current={isMarked?.(row) || undefined}>
            {columns.map((column) => (
              <td key={column.heading} class={cellClass(column)}>
                {column.cell(row) || <span class="cell-blank" />}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface PagedListProps<T> {
  list: Paged<T>;
  empty: ComponentChildren;
  /** There are more than were counted. */
  hasMore?: boolean;
  children: (rows: T[]) => ComponentChildren;
}

export function PagedList<T>({ list, empty, hasMore, children }: PagedListProps<T>) {
  return (
    <Loaded resource={list}>
      {({ count, results }) =>
        count === 0 ? (
          empty
        ) : (
          <>
            {children(results)}
            <Pager paging={list} count={count} hasMore={hasMore} />
          </>
        )
      }
    </Loaded>
  );
}

type PagedTableProps<T> = Omit<PagedListProps<T>, "children"> & { columns: TableColumn<T>[] };

export function PagedTable<T extends { id: string | number }>(props: PagedTableProps<T>) {
  return (
    <PagedList list={props.list} empty={props.empty}>
      {(rows) => <Table columns={props.columns} rows={rows} rowKey={(row) => row.id} />}
    </PagedList>
  );
}

export function NoMatch() {
  return (
    <EmptyState title="Nothing matches" icon={SearchX}>
      Try a shorter name, or clear the filter.
    </EmptyState>
  );
}
