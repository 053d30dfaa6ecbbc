import { useMemo, useState } from "preact/hooks";
import type { QueryResult } from "../../api/types";
import { Dialog } from "../../ui/Dialog";
import { formatCount } from "../../ui/text";
import { layOut, previewOf, textOf } from "./cells";
import { ROW_HEIGHT, useRowWindow } from "./useRowWindow";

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

/** Takes the room of rows that are not laid out. */
function Spacer({ rows }: { rows: number }) {
  if (rows === 0) return null;
  return <tr style={{ height: `${rows * ROW_HEIGHT}px` }} />;
}

const widthOf = (characters: number) => `calc(${characters + 1}ch + 28px)`;

/** Lays out only the rows near those on screen, however many there are. */
export function ResultGrid({ result }: { result: QueryResult }) {
  const { columns, rows } = result;
  const { scroller, first, end } = useRowWindow(rows.length);
  const [opened, setOpened] = useState<number>();
  const layout = useMemo(() => layOut(columns, rows), [result]);
  const classes = layout.map(({ isNumeric }) => (isNumeric ? "result-number" : undefined));

  const line = (row: unknown[], index: number) => (
    <tr key={index} aria-rowindex={index + 2}>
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
      <td />
    </tr>
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} class="result-grid" aria-label="Rows" tabIndex={0}>
        <table aria-rowcount={rows.length + 1}>
          <colgroup>
            <col style={{ width: widthOf(String(rows.length).length) }} />
            {layout.map(({ width }, column) => (
              <col key={column} style={{ width: widthOf(width) }} />
            ))}
          </colgroup>
          <thead>
            <tr aria-rowindex={1}>
              <th scope="col">
                <span class="visually-hidden">Row</span>
              </th>
              {columns.map((name, column) => (
                <th key={column} scope="col" class={classes[column]}>
                  {name}
                </th>
              ))}
              {/* Takes the width that is left, so that no column is stretched. */}
              <td />
            </tr>
          </thead>
          <tbody>
            <Spacer rows={first} />
            {rows.slice(first, end).map((row, index) => line(row, first + index))}
            <Spacer rows={rows.length - end} />
          </tbody>
        </table>
      </section>
      {opened !== undefined && (
        <RowDialog result={result} index={opened} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}
