import { api, toApiError } from "../../api/client";
import type { Column, Flow, Gap, Graph, GraphColumns, Trace } from "../../api/types";
import { loadFontsFor } from "../canvas/fonts";
import { keyOf } from "../collections";
import { type Answer, between, type FetchedGraph, isDataset, mergeAnswers } from "../model/fetched";
import {
  type ColumnRef,
  columnKey,
  type Growth,
  growthKey,
  traceOf,
  type View,
} from "../model/view";

/** More new neighbours of one dataset than this fold into "+N more". */
const FAN_OUT = 10;
const MOST_TRACED = 500;

/** All that the server has said about one view. */
export interface Lineage {
  fetched: FetchedGraph;
  /** The depths that it was fetched with. */
  depths: View["depths"];
  /** Each traced column's path, by its key. */
  traces: Map<string, Trace>;
  columns: Map<string, Column[]>;
  /** Those that touch a dataset in `columns`. */
  flows: Flow[];
}

type KnownColumns = Pick<Lineage, "columns" | "flows">;

/** Fetches what a view needs, and nothing twice. */
export class Loader {
  private readonly answers = new Map<string, Promise<unknown>>();
  private readonly knownColumns = new WeakMap<FetchedGraph, KnownColumns>();
  private merged: { key: string; fetched: FetchedGraph } | null = null;

  /** What is `given` is not asked for. */
  constructor(private readonly given?: { graph: Graph; columns: GraphColumns }) {}

  async load(view: View): Promise<Lineage> {
    const { anchor, depths, external } = view;
    const firstKey = keyOf(anchor, depths.upstream, depths.downstream, external);
    const query = { anchor, ...depths, external, fan_out: FAN_OUT };
    const [first, outcomes] = await Promise.all([
      this.given?.graph ?? this.once(firstKey, () => api.get<Graph>("graph", query)),
      Promise.all(view.growth.map((growth) => this.answerOrGap(growth, external))),
    ]);
    const later = outcomes.filter((outcome) => "graph" in outcome);
    const key = keyOf(firstKey, ...view.growth.map(growthKey));
    if (this.merged?.key !== key) {
      const fetched = mergeAnswers(first, later);
      fetched.gaps.push(...outcomes.filter((outcome) => "message" in outcome));
      this.merged = { key, fetched };
    }
    const { fetched } = this.merged;
    const known = await this.columnsOf(fetched, [fetched.anchor.id, ...view.open]);
    await loadFontsFor([
      ...[...fetched.nodes.values()].map((node) => ("name" in node ? node.name : "")),
      ...[...known.columns.values()].flat().map((column) => column.name),
    ]);
    const traces = later.flatMap(({ growth, graph }): [string, Trace][] =>
      growth.kind === "trace" ? [[columnKey(growth), graph as Trace]] : [],
    );
    return { fetched, depths, traces: new Map(traces), ...known };
  }

  /** After the lineage has changed. */
  forget(): void {
    this.answers.clear();
    this.merged = null;
  }

  grow(growth: Growth, external: boolean): Promise<Graph> {
    return this.once(keyOf(growthKey(growth), external), () => fetchGrowth(growth, external));
  }

  trace(column: ColumnRef, external: boolean): Promise<Trace> {
    return this.grow(traceOf(column), external) as Promise<Trace>;
  }

  /** A link may name what its reader cannot see, or what has gone since. */
  private async answerOrGap(growth: Growth, external: boolean): Promise<Answer | Gap> {
    try {
      return { growth, graph: await this.grow(growth, external) };
    } catch (error) {
      if (![400, 403, 404].includes(toApiError(error).status)) throw error;
      const message = "Part of this view no longer exists, or you may not see it.";
      return { kind: "hidden", message, line: null };
    }
  }

  private async columnsOf(fetched: FetchedGraph, wanted: string[]): Promise<KnownColumns> {
    const known = () => this.knownColumns.get(fetched) ?? { columns: new Map(), flows: [] };
    const datasets = [...new Set(wanted)].filter(
      (id) => isDataset(fetched.nodes.get(id)) && !known().columns.has(id),
    );
    if (datasets.length === 0) return known();
    const among = [...fetched.nodes.values()].filter(isDataset).map(({ id }) => id);
    const answer =
      this.given?.columns ?? (await api.post<GraphColumns>("graph/columns", { datasets, among }));
    const columns = new Map(known().columns);
    for (const id of datasets) columns.set(id, answer.columns[id] ?? []);
    this.knownColumns.set(fetched, { columns, flows: [...known().flows, ...answer.flows] });
    return known();
  }

  private once<T>(key: string, request: () => Promise<T>): Promise<T> {
    const answer = (this.answers.get(key) as Promise<T> | undefined) ?? request();
    this.answers.set(key, answer);
    answer.catch(() => this.answers.delete(key));
    return answer;
  }
}

async function fetchGrowth(growth: Growth, external: boolean): Promise<Graph> {
  const anchor = growth.dataset;
  if (growth.kind === "trace") {
    const { column } = growth;
    return api.get<Trace>("trace", { anchor, column, external, limit: MOST_TRACED });
  }
  const upward = Number(growth.direction === "upstream");
  if (growth.kind !== "pick") {
    const fan_out = growth.kind === "hop" ? FAN_OUT : null;
    const query = { anchor, upstream: upward, downstream: 1 - upward, external, fan_out };
    return api.get<Graph>("graph", query);
  }
  // Looking back from the neighbour is cheap, where looking out from the hub is not.
  const { neighbour } = growth;
  const query = { anchor: neighbour, upstream: 1 - upward, downstream: upward };
  const graph = await api.get<Graph>("graph", query);
  return upward ? between(graph, neighbour, anchor) : between(graph, anchor, neighbour);
}
