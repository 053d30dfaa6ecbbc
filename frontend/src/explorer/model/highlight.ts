/** Works out which columns and flows lie on the chosen columns' paths. */
import type { Flow, GraphEdge } from "../../api/types";
import { groupBy, keyOf, reach } from "../collections";
import { type ColumnPath, columnKey, pathKey } from "./view";

export interface Highlight {
  /** The chosen columns, by their keys. */
  origins: Map<string, ColumnPath>;
  columns: Set<string>;
  flows: Map<string, Flow>;
  datasets: Set<string>;
  /** Each source and target dataset that a flow joins. */
  pairs: Set<string>;
}

export interface KnownFlows {
  /** The flows that touch an open card. */
  nearby: Flow[];
  open: Set<string>;
  /** Each traced column's whole path, by its key, once it has arrived. */
  traces: ReadonlyMap<string, { flows: Flow[]; edges: GraphEdge[] }>;
  influences: boolean;
}

export function isInfluence(flow: Flow): boolean {
  return flow.target.column === null;
}

export function flowKey({ source, target }: Flow): string {
  return keyOf(source.dataset, source.column, target.dataset, target.column);
}

export function findHighlight(paths: ColumnPath[], known: KnownFlows): Highlight | null {
  if (paths.length === 0) return null;
  const amongOpen = known.nearby.filter(
    (flow) =>
      !isInfluence(flow) &&
      known.open.has(flow.source.dataset) &&
      known.open.has(flow.target.dataset),
  );
  const flows = paths.flatMap(
    (path) =>
      (path.whole ? known.traces.get(pathKey(path))?.flows : undefined) ?? [
        ...follow(amongOpen, path, "source", "target"),
        ...follow(amongOpen, path, "target", "source"),
      ],
  );
  const ends = [...paths, ...flows.flatMap((flow) => [flow.source, flow.target])];
  const columns = new Set(ends.map(columnKey));
  const influences = known.nearby.filter(
    (flow) => known.influences && isInfluence(flow) && columns.has(columnKey(flow.source)),
  );
  const all = [...flows, ...influences];
  // A step to or from a restricted dataset has an edge, and no flow.
  const edges = paths.flatMap(
    (path) => (path.whole && known.traces.get(pathKey(path))?.edges) || [],
  );
  return {
    origins: new Map(paths.map((path) => [columnKey(path), path])),
    columns,
    flows: new Map(all.map((flow) => [flowKey(flow), flow])),
    datasets: new Set(
      [...ends, ...influences.map((flow) => flow.target)].map((end) => end.dataset),
    ),
    pairs: new Set([
      ...all.map((flow) => keyOf(flow.source.dataset, flow.target.dataset)),
      ...edges.map((edge) => keyOf(edge.source, edge.target)),
    ]),
  };
}

/** Flows that lead past the datasets of a path that are not drawn, to the next ones that are. */
export function bridgedFlows(
  { flows }: Highlight,
  { nodes }: { nodes: Map<string, unknown> },
): Flow[] {
  const leaving = groupBy(flows.values(), (flow) => columnKey(flow.source));
  const arrives = ({ target }: Flow) => nodes.has(target.dataset);
  const onward = (flow: Flow) => (arrives(flow) ? [] : (leaving.get(columnKey(flow.target)) ?? []));
  return [...flows.values()]
    .filter((flow) => nodes.has(flow.source.dataset) && !arrives(flow))
    .flatMap((entry) =>
      [...reach([entry], onward)].filter(arrives).map(({ target }) => ({ ...entry, target })),
    );
}

/** One way only: a column that shares a source with the chosen one is not on its path. */
function follow(
  flows: Flow[],
  start: ColumnPath,
  from: "source" | "target",
  to: "source" | "target",
): Set<Flow> {
  const leaving = groupBy(flows, (flow) => columnKey(flow[from]));
  return reach(
    leaving.get(columnKey(start)) ?? [],
    (flow) => leaving.get(columnKey(flow[to])) ?? [],
  );
}
