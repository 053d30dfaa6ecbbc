import { useMemo, useState } from "preact/hooks";
import type { OverviewGraph } from "../api/types";
import { useLoad } from "../api/useResource";
import { keyOf } from "../explorer/collections";
import { findHighlight } from "../explorer/model/highlight";
import { chooseRows } from "../explorer/model/rows";
import type { ColumnPath, Paging } from "../explorer/model/view";
import type { Requests } from "./requests";

const FIRST_PAGE: Paging = { query: "", page: 0 };
const answers = new WeakMap<OverviewGraph, number>();
let answerCount = 0;

/** The rows of the datasets that are open, and the path of the chosen column among them. */
export function useColumns(
  requests: Requests,
  answer: OverviewGraph,
  datasets: string[],
  chosen: ColumnPath | null,
) {
  // A new answer may follow an edit, which changes columns too.
  if (!answers.has(answer)) answers.set(answer, ++answerCount);
  const key = datasets.length > 0 ? keyOf(answers.get(answer) ?? 0, ...datasets) : null;
  const resource = useLoad(key, () => requests.columns(datasets), { keepPrevious: true });
  const { data } = resource;
  const [paging, setPaging] = useState<ReadonlyMap<string, Paging>>(new Map());

  const drawn = useMemo(() => {
    const open = new Set(datasets.filter((id) => data?.columns[id]));
    const flows = data?.flows ?? [];
    const paths = chosen && open.has(chosen.dataset) ? [chosen] : [];
    const highlight = findHighlight(paths, {
      nearby: flows,
      open,
      traces: new Map(),
      influences: false,
    });
    const rowsOf = (id: string) =>
      chooseRows(id, data?.columns[id] ?? [], paging.get(id), highlight);
    return { flows, highlight, rows: new Map([...open].map((id) => [id, rowsOf(id)])) };
  }, [key, data, paging, chosen]);

  const turnTo = (dataset: string, change: (now: Paging) => Paging) =>
    setPaging(new Map(paging).set(dataset, change(paging.get(dataset) ?? FIRST_PAGE)));
  return { ...drawn, turnTo, resource };
}
