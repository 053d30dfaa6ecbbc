import { useMemo, useState } from "preact/hooks";
import type { QueryResult } from "../../api/types";
import { Dialog } from "../../ui/Dialog";
import { Pager } from "../../ui/Pager";
import { formatCount } from "../../ui/text";
import { numericColumns, previewOf, textOf } from "./cells";

const PAGE_SIZE = 100;
const NULL = <span class="result-null">null</span>;

function RowDialog(props: { result: QueryResult; index: number; onClose: () => void }) {
  const { result, index, onClose } = props;
  return (
    <Dialog title={`Row ${formatCount(index + 1)}`} onClose={onClose} wide>
      <dl class="fact-list result-row">
        {result.rows[index]?.map((value, column) => (
          <div key={column}>
            <dt>{result.columns[column]}</dt>
            <dd>{value === null ? NULL : textOf(value, 2)}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}

/** Lays out one page of the rows at a time, however many there are. */
export function ResultGrid({ result }: { result: QueryResult }) {
  const { columns, rows } = result;
  const [offset, setOffset] = useState(0);
  const [opened, setOpened] = useState<number>();
  const classes = useMemo(
    () => numericColumns(columns.length, rows).map((is) => (is ? "result-number" : undefined)),
    [result],
  );

  const line = (row: unknown[], index: number) => (
    <tr key={index}>
      <th scope="row">
        <button
          type="button"
          aria-label={`Show all of row ${index + 1}`}
          title="Show all of this row"
          onClick={() => setOpened(index)}
        >
          {index + 1}
        </button>
      </th>
      {row.map((value, column) => (
        <td key={column} class={classes[column]}>
          {value === null ? NULL : previewOf(value)}
        </td>
      ))}
    </tr>
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section key={offset} class="result-grid" aria-label="Rows" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th scope="col">
                <span class="visually-hidden">Row</span>
              </th>
              {columns.map((name, column) => (
                <th key={column} scope="col" class={classes[column]}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(offset, offset + PAGE_SIZE).map((row, index) => line(row, offset + index))}
          </tbody>
        </table>
      </section>
      <Pager paging={{ offset, pageSize: PAGE_SIZE, setOffset }} count={rows.length} />
      {opened !== undefined && (
        <RowDialog result={result} index={opened} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}
