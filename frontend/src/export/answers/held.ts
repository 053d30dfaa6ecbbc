/**
 * A snapshot as a graph. The modules of this folder answer requests from it as `catalog/graph` and
 * `catalog/questions` do, under the same names, and `tests/browser/test_export.py` compares them.
 */
import { ApiError } from "../../api/client";
import type { DatasetDetail, Direction, Flow, ManualLink } from "../../api/types";
import type { HeldDataset, HeldFlow, HeldProcess, HeldStatement, Snapshot } from "../snapshot";

export interface Dataset extends HeldDataset {
  order: number;
  links: Record<Direction, Link[]>;
}

export type Seen = Dataset & { detail: DatasetDetail };

export interface Process extends HeldProcess {
  links: Link[];
  tasks: Process[];
}

export type Anchor = Seen | Process;

export interface Link {
  id: string;
  statement: HeldStatement;
  source: Dataset | null;
  target: Dataset | null;
  /** Null if it is hidden. */
  process: Process | null;
  flows: LinkedFlow[];
  manualLinks: ManualLink[];
}

export interface LinkedFlow {
  link: Link;
  source: Dataset;
  target: Dataset;
  flow: HeldFlow;
}

export const isSeen = (dataset: Dataset | null): dataset is Seen => Boolean(dataset?.detail);
export const isProcess = (anchor: Anchor): anchor is Process => "tasks" in anchor;
export const endOf = (link: Link, side: Direction) =>
  side === "upstream" ? link.source : link.target;
export const startOf = (link: Link, side: Direction) =>
  side === "upstream" ? link.target : link.source;

export function withTasks(process: Process): Set<Process> {
  const family = new Set([process]);
  for (const { tasks } of family) for (const task of tasks) family.add(task);
  return family;
}

/** Compares lists item by item, as Python does. */
export function byKeys<T>(keysOf: (item: T) => (string | number)[]) {
  return (first: T, second: T): number => {
    const others = keysOf(second);
    for (const [index, key] of keysOf(first).entries()) {
      const other = others[index] ?? "";
      if (key !== other) return key < other ? -1 : 1;
    }
    return 0;
  };
}

/** Only flows between datasets that the file's maker could see. */
export function presentFlows(flows: Iterable<LinkedFlow>): Flow[] {
  return [...flows]
    .filter(({ source, target }) => isSeen(source) && isSeen(target))
    .map(({ link, source, target, flow: [from, to, type, expression, line, masking] }) => ({
      source: { dataset: source.id, column: from },
      target: { dataset: target.id, column: to },
      ...{ type, expression, line, masking },
      manual: link.statement.origin === "manual",
      process: link.process?.detail.id ?? null,
    }));
}

export const notFound = (detail = "This file does not hold that.") => new ApiError(404, { detail });

export class Held {
  readonly datasets = new Map<string, Seen>();
  readonly processes = new Map<string, Process>();
  readonly links = new Map<string, Link>();

  constructor(readonly snapshot: Snapshot) {
    const datasets = snapshot.datasets.map(
      (held, order): Dataset => ({ ...held, order, links: { upstream: [], downstream: [] } }),
    );
    const processes = snapshot.processes.map((x): Process => ({ ...x, links: [], tasks: [] }));
    for (const dataset of datasets.filter(isSeen)) this.datasets.set(dataset.id, dataset);
    for (const process of processes) this.processes.set(process.detail.id, process);
    for (const task of processes)
      this.processes.get(task.detail.parent?.id ?? "")?.tasks.push(task);
    for (const statement of snapshot.statements) {
      const process = processes[statement.process ?? -1] ?? null;
      for (const held of statement.links) {
        const source = datasets[held.source ?? -1] ?? null;
        const target = datasets[held.target ?? -1] ?? null;
        const id = `${statement.id}-${source?.id ?? "none"}`;
        const manualLinks = held.manual_links;
        const link: Link = { id, statement, source, target, process, flows: [], manualLinks };
        if (source && target)
          link.flows = held.flows.map((flow) => ({ link, source, target, flow }));
        source?.links.downstream.push(link);
        target?.links.upstream.push(link);
        process?.links.push(link);
        this.links.set(id, link);
      }
    }
  }

  dataset(id: string): Seen {
    const found = this.datasets.get(id);
    if (!found) throw notFound();
    return found;
  }

  process(id: string): Process {
    const found = this.processes.get(id);
    if (!found) throw notFound();
    return found;
  }

  anchor(id: string): Anchor {
    return this.processes.get(id) ?? this.dataset(id);
  }

  link(id: string): Link {
    const found = this.links.get(id);
    if (!found || !(isSeen(found.source) || isSeen(found.target))) throw notFound();
    return found;
  }
}

export function findColumn({ detail }: Seen, wanted: string): string {
  const names = detail.columns.map(({ name }) => name);
  const found =
    names.find((name) => name === wanted) ??
    names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  if (found === undefined) throw notFound(`${detail.name} has no known column '${wanted}'.`);
  return found;
}
