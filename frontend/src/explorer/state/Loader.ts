import { api } from "../../api/client";
import type {
  Column,
  Diff,
  Flow,
  Gap,
  Graph,
  GraphColumns,
  Recovery,
  Revision,
  Trace,
} from "../../api/types";
import type { Completeness } from "../../ui/NoneFound";
import { loadFontsFor } from "../canvas/fonts";
import { keyOf } from "../collections";
import { distinct, markChanges, withRemoved } from "../model/comparison";
import {
  type Answer,
  datasetsOn,
  type FetchedGraph,
  isDataset,
  mergeAnswers,
  mergeOwnLines,
} from "../model/fetched";
import { withHealth } from "../model/health";
import type { Marks } from "../model/marks";
import type { Moments } from "../model/moments";
import {
  type ColumnPath,
  type Growth,
  growthKey,
  type Outlook,
  outlookKey,
  traceOf,
  type View,
} from "../model/view";
import {
  datasetsOf,
  FAN_OUT,
  fetchDiff,
  fetchDiffOfGrowth,
  fetchGraph,
  fetchGrowth,
  fetchHealth,
  fetchLabels,
  fetchPaths,
  isUnknown,
} from "./requests";

/** All that the server has said about one view. */
export interface Lineage {
  fetched: FetchedGraph;
  /** The depths, folding and moments that it was fetched with. */
  depths: View["depths"];
  ownLines: boolean;
  moments: Moments;
  /** Each traced column's path, by its `pathKey`. */
  traces: Map<string, Trace>;
  columns: Map<string, Column[]>;
  /** The flows that touch a dataset in `columns`. */
  flows: Flow[];
  /** What changed between the two moments of a comparison, newest first. */
  revisions: Revision[];
  comparison: Completeness;
  health: Recovery | null;
  marks: Marks;
  /** The gaps of the comparison and of the health overlay. */
  overlayGaps: Gap[];
}

type KnownColumns = Pick<Lineage, "columns" | "flows">;

function firstKey(view: View): string {
  return keyOf(
    view.anchor,
    view.to,
    view.depths.upstream,
    view.depths.downstream,
    outlookKey(view),
  );
}

/** Fetches what a view needs, and nothing twice. */
export class Loader {
  private readonly answers = new Map<string, Promise<unknown>>();
  private readonly knownColumns = new WeakMap<FetchedGraph, KnownColumns>();
  private merged: { key: string; fetched: FetchedGraph } | null = null;

  /** Data in `given` is used as it is, and not fetched. */
  constructor(private readonly given?: { graph: Graph; columns: GraphColumns }) {}

  async load(view: View): Promise<Lineage> {
    const { depths, asOf, compare } = view;
    const [first, outcomes] = await Promise.all([
      this.first(view),
      Promise.all(view.growth.map((growth) => this.answerOrGap(growth, view))),
    ]);
    const later = outcomes.filter((outcome) => "graph" in outcome);
    const key = keyOf(firstKey(view), view.ownLines, ...view.growth.map(growthKey));
    if (this.merged?.key !== key) {
      const fetched = (view.ownLines ? mergeOwnLines : mergeAnswers)(first, later);
      fetched.gaps.push(...outcomes.filter((outcome) => "message" in outcome));
      this.merged = { key, fetched };
    }
    const { fetched } = this.merged;
    const traces = later.flatMap(({ growth, graph }): [string, Trace][] =>
      growth.kind === "trace" ? [[growthKey(growth), graph as Trace]] : [],
    );
    const traced = traces.flatMap(([, trace]) => datasetsOn(trace));
    const [current, diffs, health, labelled] = await Promise.all([
      this.columnsOf(fetched, [fetched.anchor.id, ...view.open, ...traced], asOf),
      compare ? this.diffsOf(view, later) : [],
      view.health ? this.once(keyOf("health", key), () => fetchHealth(fetched, view)) : null,
      this.given ? null : this.once(keyOf("labels", key), () => fetchLabels(fetched, asOf)),
    ]);
    fetched.labels = labelled?.labels ?? {};
    const revisions = distinct(diffs.flatMap(({ results }) => results));
    const known = compare ? withRemoved(current, revisions) : current;
    const changes = markChanges(revisions, fetched.edges);
    await loadFontsFor([
      ...[...fetched.nodes.values()].map((node) => ("name" in node ? node.name : "")),
      ...[...known.columns.values()].flat().map((column) => column.name),
    ]);
    return {
      fetched,
      depths,
      ownLines: view.ownLines,
      moments: { asOf, compare },
      traces: new Map(traces),
      ...known,
      revisions,
      comparison: { complete: diffs.every(({ complete }) => complete) },
      health,
      marks: health ? withHealth(changes, health) : changes,
      overlayGaps: [...diffs, health].flatMap((answer) => answer?.gaps ?? []),
    };
  }

  /** The graph around the anchor, before the user has added to it. */
  async first(view: View): Promise<Graph> {
    const { anchor, to, depths, external } = view;
    const query = { anchor, ...depths, external, fan_out: FAN_OUT };
    return (
      this.given?.graph ??
      this.once(firstKey(view), () => (to ? fetchPaths(anchor, to, view) : fetchGraph(query, view)))
    );
  }

  /** Clears the cached answers. Call it after the lineage has changed. */
  forget(): void {
    this.answers.clear();
    this.merged = null;
  }

  grow(growth: Growth, outlook: Outlook): Promise<Graph> {
    return this.once(keyOf(growthKey(growth), outlookKey(outlook)), () =>
      fetchGrowth(growth, outlook),
    );
  }

  trace(column: ColumnPath, outlook: Outlook): Promise<Trace> {
    return this.grow(traceOf(column), outlook) as Promise<Trace>;
  }

  /** A shared link may name something that is hidden from this user, or no longer exists. */
  private async answerOrGap(growth: Growth, outlook: Outlook): Promise<Answer | Gap> {
    try {
      return { growth, graph: await this.grow(growth, outlook) };
    } catch (error) {
      if (!isUnknown(error)) throw error;
      const message = "Part of this view no longer exists, or you may not see it.";
      return { kind: "hidden", message, line: null };
    }
  }

  private diffsOf(view: View, grown: Answer[]): Promise<Diff[]> {
    const key = keyOf("diff", outlookKey(view));
    return Promise.all([
      this.once(key, () => fetchDiff(view.anchor, view)),
      ...grown.map(({ growth }) =>
        this.once(keyOf(key, growthKey(growth)), () => fetchDiffOfGrowth(growth, view)),
      ),
    ]);
  }

  private async columnsOf(
    fetched: FetchedGraph,
    wanted: string[],
    as_of: string | null,
  ): Promise<KnownColumns> {
    const known = () => this.knownColumns.get(fetched) ?? { columns: new Map(), flows: [] };
    const datasets = [...new Set(wanted)].filter(
      (id) => isDataset(fetched.nodes.get(id)) && !known().columns.has(id),
    );
    if (datasets.length === 0) return known();
    const among = datasetsOf(fetched);
    const answer =
      this.given?.columns ?? (await api.post("graph/columns", { datasets, among, as_of }));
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
