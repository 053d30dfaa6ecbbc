import { api } from "../../api/client";
import type { Flow } from "../../api/types";

export interface ColumnSource {
  flow: Flow;
  /** The label of the dataset that the flow leaves. */
  datasetLabel: string;
}

/** The columns that feed each column of a dataset, one step back. */
export async function loadColumnSources(id: string, signal: AbortSignal) {
  const graph = await api.get("graph", { anchor: id, upstream: 1, downstream: 0 }, signal);
  const labels = new Map(graph.nodes.flatMap((n) => ("schema" in n ? [[n.id, n.label]] : [])));
  const request = { datasets: [id], among: [...labels.keys()] };
  const { flows } = await api.post("graph/columns", request, signal);

  const sources = new Map<string, ColumnSource[]>();
  for (const flow of flows) {
    const { source, target } = flow;
    const datasetLabel = labels.get(source.dataset);
    if (target.dataset !== id || target.column === null || !datasetLabel) continue;
    const known = sources.get(target.column) ?? [];
    const isRepeat = known.some(
      ({ flow: other }) =>
        other.source.dataset === source.dataset && other.source.column === source.column,
    );
    if (!isRepeat) sources.set(target.column, [...known, { flow, datasetLabel }]);
  }
  return { sources, gaps: graph.gaps };
}
