/** Turns datasets, processes and links into the nodes and edges that the explorer draws. */
import type {
  DatasetNode,
  DatasetSummary,
  Direction,
  GraphEdge,
  GraphNode,
  ProcessSummary,
} from "../../api/types";
import { groupBy } from "../../explorer/collections";
import {
  type Anchor,
  byKeys,
  type Dataset,
  endOf,
  isProcess,
  isSeen,
  type Link,
  type Process,
  type Seen,
  withTasks,
} from "./held";

type Placed = Pick<DatasetNode, "direction" | "distance">;
export const CENTRE: Placed = { direction: null, distance: 0 };

export function datasetSummary({ detail }: Seen): DatasetSummary {
  const { id, kind, name, label, source, catalog, schema, format, dropped, reference } = detail;
  return { id, kind, name, label, source, catalog, schema, format, dropped, reference };
}

export function processSummary({ detail }: Process): ProcessSummary {
  const { id, kind, type, name, label, workspace, parent, latest_run } = detail;
  return { id, kind, type, name, label, workspace, parent, latest_run };
}

/** What lies on a cycle is drawn on its nearer side. */
export function place<T>(places: Map<T, Placed>, side: Direction, found: Iterable<[T, number]>) {
  for (const [key, distance] of found) {
    if (distance < (places.get(key)?.distance ?? Infinity)) {
      places.set(key, { direction: side, distance });
    }
  }
}

function neighbourCount(dataset: Dataset, side: Direction): number {
  const ends = dataset.links[side].map((link) => endOf(link, side));
  return new Set(ends.filter((end) => end && end !== dataset)).size;
}

export class Diagram {
  readonly datasets = new Map<Dataset, Placed>();
  readonly processes = new Map<Process, Placed>();
  readonly links = new Set<Link>();
  readonly folded = {
    upstream: new Map<Dataset | null, number>(),
    downstream: new Map<Dataset | null, number>(),
  };

  constructor(anchor?: Anchor) {
    if (anchor && isProcess(anchor)) {
      for (const process of withTasks(anchor)) this.processes.set(process, CENTRE);
    } else if (anchor) this.datasets.set(anchor, CENTRE);
  }

  addLinks(links: Iterable<Link>): void {
    for (const link of links) this.links.add(link);
  }

  isCentre(process: Process | null): boolean {
    return process !== null && this.processes.get(process) === CENTRE;
  }

  /** A walk passes by links between the datasets at its rim. */
  addLinksWithin(): void {
    for (const { links } of [...this.datasets.keys()].filter(isSeen)) {
      this.addLinks(links.upstream.filter((x) => isSeen(x.source) && this.datasets.has(x.source)));
    }
  }

  /** Returns how many were left out. */
  limitReaders(most: number): number {
    const reading = [...this.links].filter(
      (x) => !x.target && x.process && !this.isCentre(x.process),
    );
    const leftOut = [...groupBy(reading, ({ source }) => source).values()].flatMap((links) =>
      links.sort((a, b) => b.statement.id - a.statement.id).slice(most),
    );
    for (const link of leftOut) this.links.delete(link);
    return new Set(leftOut.map(({ process }) => process)).size;
  }

  present(): { nodes: GraphNode[]; edges: GraphEdge[] } {
    const all = [...this.links].sort((a, b) => a.statement.id - b.statement.id);
    const working = new Set(
      all.filter((x) => x.statement.origin !== "manual").map((x) => x.process),
    );
    // A manual link is a line from card to card, unless its process is the anchor.
    const pillOf = ({ process }: Link) =>
      working.has(process) || this.isCentre(process) ? process : null;
    const links = all.filter((link) => this.isDrawn(link, pillOf(link)));
    const pills = new Map([...this.processes].filter(([, at]) => at === CENTRE));
    for (const link of links) {
      const [pill, end] = [pillOf(link), link.target ?? link.source];
      const at = (pill && this.processes.get(pill)) ?? (end && this.datasets.get(end));
      if (pill && at && !pills.has(pill)) pills.set(pill, at);
    }
    const nodes: GraphNode[] = [
      ...[...this.datasets].map(([dataset, at]) => this.node(dataset, at)),
      ...[...pills].map(([process, at]) => ({ ...processSummary(process), ...at })),
    ];
    const edges = links.map((link) => ({
      id: link.id,
      source: link.source?.id ?? null,
      target: link.target?.id ?? null,
      process: pillOf(link)?.detail.id ?? null,
      origin: link.statement.origin,
      stale: link.statement.stale,
    }));
    return {
      nodes: nodes.sort(byKeys((x) => [x.distance, "name" in x ? x.name : "", x.id])),
      edges: edges.sort(byKeys(({ id }) => [id])),
    };
  }

  private isDrawn({ source, target }: Link, pill: Process | null): boolean {
    const ends = [source, target].filter((end) => end !== null);
    if (!ends.every((end) => this.datasets.has(end))) return false;
    if (ends.length === 2 && ends.some(isSeen)) return true;
    return pill !== null && pill.detail.type !== "definition";
  }

  private node(dataset: Dataset, at: Placed): GraphNode {
    if (!isSeen(dataset)) return { id: dataset.id, kind: "restricted", ...at };
    return {
      ...datasetSummary(dataset),
      ...at,
      can_modify: false,
      column_count: dataset.declared_columns,
      upstream_count: neighbourCount(dataset, "upstream"),
      downstream_count: neighbourCount(dataset, "downstream"),
      folded_upstream: this.folded.upstream.get(dataset) ?? 0,
      folded_downstream: this.folded.downstream.get(dataset) ?? 0,
    };
  }
}
