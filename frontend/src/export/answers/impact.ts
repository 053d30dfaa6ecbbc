/** Impact analysis: everything upstream or downstream of an anchor, as rows. */
import type { Direction, Gap, Impact, ImpactRow } from "../../api/types";
import { includesText } from "../../explorer/model/rows";
import * as gaps from "./gaps";
import { type Anchor, byKeys, findColumn, type Held, isProcess, isSeen } from "./held";
import { ColumnWalk, DatasetWalk, type Reach } from "./walks";

const CSV_COLUMNS = "name,column,kind,direction,distance,namespace,dropped,id".split(",");

export const hasWords = (text: string, words: string) =>
  words.split(/\s+/).every((word) => includesText(text, word));

function rowOf(of: Anchor, direction: Direction, distance: number, column?: string): ImpactRow {
  const { id, name, label, kind } = of.detail;
  const namespace = isProcess(of) ? of.detail.workspace.name : of.detail.source.name;
  const dropped = !isProcess(of) && of.detail.dropped;
  const row = { id, name, label, kind, namespace, column: column ?? null, direction, distance };
  const charts = isProcess(of) ? null : of.detail.columns.find((x) => x.name === column)?.charts;
  return { ...row, dropped, ...(charts && { charts }) };
}

export function impact(
  held: Held,
  anchor: Anchor,
  column: string | null,
  sides: Direction[],
  reach: Reach,
): Impact {
  const [rows, lacking] = [[] as ImpactRow[], [] as Gap[][]];
  const totals = { upstream: 0, downstream: 0 };
  const walks = sides.map((side) => {
    if (column === null) {
      const walk = new DatasetWalk(anchor, side, reach);
      for (const [x, far] of walk.distances) if (isSeen(x)) rows.push(rowOf(x, side, far));
      for (const [x, far] of walk.processes) {
        if (x.detail.type !== "definition") rows.push(rowOf(x, side, far));
      }
      lacking.push(gaps.ofLinks(walk.links));
      return walk;
    }
    const start = held.dataset(anchor.detail.id);
    const walk = new ColumnWalk(start, findColumn(start, column), side, reach);
    for (const [{ dataset, name }, far] of walk.distances) {
      if (isSeen(dataset)) rows.push(rowOf(dataset, side, far, name));
    }
    lacking.push(walk.gaps());
    return walk;
  });
  for (const { direction, distances } of walks) totals[direction] = distances.size;
  const omissions = gaps.joined(...walks.map((walk) => walk.omissions));
  const readingOrder = ({ direction, distance, kind, name, namespace, column }: ImpactRow) => [
    ...[Number(direction === "downstream"), distance, Number(kind === "process")],
    ...[name, namespace, column ?? ""],
  ];
  return {
    results: rows.sort(byKeys(readingOrder)),
    count: rows.length,
    totals,
    hidden: omissions.hidden.length,
    truncated: false,
    ...gaps.completeness(gaps.ofOmissions(held, omissions), gaps.capped(lacking.flat())),
  };
}

/** A spreadsheet must not take a name for a formula. */
function cell(value: unknown): string {
  const text = String(value ?? "").replace(/^(?=\s*[=+\-@＝＋－＠]|[^ -\u{10ffff}])/u, "'");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function impactCsv({ results, gaps: lacking }: Impact): string {
  const ofGaps = lacking
    .filter(({ kind }) => ["hidden", "truncated", "not_exported"].includes(kind))
    .map(({ message }) => ({ name: message, kind: "left_out" }));
  const rows = ([...results, ...ofGaps] as Record<string, unknown>[]).map((row) =>
    CSV_COLUMNS.map((name) => cell(row[name])),
  );
  return `\ufeff${[CSV_COLUMNS, ...rows].map((row) => `${row.join(",")}\r\n`).join("")}`;
}
