/** The breadth-first traversal, and the walks over datasets and columns. */
import type { Direction, Gap } from "../../api/types";
import { groupBy } from "../../explorer/collections";
import { type Omissions, ofBlind, ofLinks } from "./gaps";
import {
  type Anchor,
  byKeys,
  type Dataset,
  endOf,
  isProcess,
  isSeen,
  type Link,
  type LinkedFlow,
  type Process,
  type Seen,
  startOf,
  withTasks,
} from "./held";
import { ColumnParts, type Part } from "./parts";

export interface Reach {
  external: boolean;
  depth?: number | null;
  fanOut?: number | null;
  limit?: number | null;
}

type Hop = [near: Dataset | null, far: Dataset | null];

abstract class Traversal<Node> {
  readonly distances = new Map<Node, number>();
  readonly hidden = new Map<Dataset, number>();
  protected level = 1;
  protected isCut = false;
  protected readonly visited = new Set<Node>();
  protected again: Node[] = [];
  private readonly starts = new Set<Dataset>();
  private readonly entered = new Set<Dataset>();
  private readonly stoppedAt = new Set<Dataset>();
  private readonly capped = new Map<Dataset | null, Set<Dataset>>();

  constructor(
    readonly direction: Direction,
    private readonly reach: Reach,
    private readonly datasetOf: (node: Node) => Dataset,
  ) {}

  /** By dataset, its neighbours that a cap left out and that no other path reached. */
  get leftOut(): [Dataset | null, Dataset[]][] {
    return [...this.capped].map(([near, ends]) => [
      near,
      [...ends].filter((end) => !this.entered.has(end)),
    ]);
  }

  get omissions(): Omissions {
    return {
      hidden: [...this.hidden.keys()],
      leftOut: [...new Set(this.leftOut.flatMap(([, ends]) => ends))],
      stoppedAt: [...this.stoppedAt],
      unread: [...new Set([...this.starts, ...this.entered].flatMap(({ unread }) => unread))],
      isCut: this.isCut,
    };
  }

  protected abstract step(frontier: Node[]): Iterable<Node>;

  protected walkFrom(start: Node): void {
    this.visited.add(start);
    this.starts.add(this.datasetOf(start));
    this.walk(() => this.step([start]));
  }

  protected walk(firstStep: () => Iterable<Node>): void {
    const { depth } = this.reach;
    let frontier = depth === 0 ? [] : this.admit(firstStep());
    while (this.level !== depth) {
      frontier = frontier.filter((node) => this.isPassable(this.datasetOf(node)));
      if (frontier.length === 0) return;
      this.level++;
      frontier = this.admit(this.step(frontier));
    }
  }

  protected linksOf(datasets: Iterable<Dataset>): Link[] {
    const all = [...new Set(datasets)];
    this.isCut ||= all.some(({ cut }) => cut.includes(this.direction));
    return all.flatMap(({ links }) => links[this.direction]);
  }

  /** The datasets that the caps make a step leave out. */
  protected overCaps(hops: Hop[]): Set<Dataset | null> {
    const { fanOut, limit } = this.reach;
    const isNew = (far: Dataset | null): far is Dataset =>
      far !== null && !this.entered.has(far) && !this.starts.has(far);
    const neighbours = [...groupBy(hops, ([near]) => near)].map(([near, own]) => {
      const fars = [...new Set(own.map(([, far]) => far).filter(isNew))];
      return { near, fars: fars.sort((a, b) => a.order - b.order) };
    });
    const taken = [...this.entered].filter((dataset) => !this.starts.has(dataset)).length;
    const turns = neighbours
      .flatMap(({ fars }) => fars.slice(0, fanOut ?? undefined).map((far, turn) => ({ turn, far })))
      .sort(byKeys(({ turn, far }) => [turn, far.order]));
    const room = (limit ?? Infinity) - taken;
    const kept = new Set([...new Set(turns.map(({ far }) => far))].slice(0, room));
    const over = new Set<Dataset | null>();
    for (const { near, fars } of neighbours) {
      for (const far of fars.filter((one) => !kept.has(one))) {
        over.add(far);
        this.capped.set(near, (this.capped.get(near) ?? new Set<Dataset>()).add(far));
      }
    }
    return over;
  }

  private admit(reached: Iterable<Node>): Node[] {
    const frontier: Node[] = [];
    for (const node of reached) {
      if (this.visited.has(node)) continue;
      const dataset = this.datasetOf(node);
      this.entered.add(dataset);
      if (isSeen(dataset)) {
        this.visited.add(node);
        this.distances.set(node, this.level);
        frontier.push(node);
      } else if (!this.hidden.has(dataset)) this.hidden.set(dataset, this.level);
    }
    return frontier.concat(this.again.splice(0));
  }

  private isPassable(dataset: Dataset): boolean {
    if (this.reach.external || !dataset.is_external || this.starts.has(dataset)) return true;
    const side = this.direction;
    if (dataset.cut.includes(side) || dataset.links[side].some((link) => endOf(link, side))) {
      this.stoppedAt.add(dataset);
    }
    return false;
  }
}

export class DatasetWalk extends Traversal<Dataset> {
  readonly processes = new Map<Process, number>();
  readonly links: Link[] = [];

  constructor(anchor: Anchor, direction: Direction, reach: Reach) {
    super(direction, reach, (dataset) => dataset);
    if (!isProcess(anchor)) this.walkFrom(anchor);
    else {
      const own = [...withTasks(anchor)];
      this.walk(() => {
        this.isCut ||= own.some(({ is_cut }) => is_cut);
        return this.follow(own.flatMap(({ links }) => links));
      });
      for (const process of own) this.processes.delete(process);
    }
  }

  protected step(frontier: Dataset[]): Dataset[] {
    return this.follow(this.linksOf(frontier));
  }

  private follow(found: Link[]): Dataset[] {
    const side = this.direction;
    const over = this.overCaps(found.map((link) => [startOf(link, side), endOf(link, side)]));
    return found.flatMap((link) => {
      const [far, { process }] = [endOf(link, side), link];
      if (over.has(far)) return [];
      this.links.push(link);
      const distance = (far && this.distances.get(far)) ?? this.level;
      if (process && distance < (this.processes.get(process) ?? Infinity)) {
        this.processes.set(process, distance);
      }
      return far ?? [];
    });
  }
}

export interface ColumnKey {
  dataset: Dataset;
  name: string;
}

const columnKeys = new WeakMap<Dataset, Map<string, ColumnKey>>();

/** The same object each time, so that it can be a key. */
export function columnAt(dataset: Dataset, name: string): ColumnKey {
  const known = columnKeys.get(dataset) ?? new Map<string, ColumnKey>();
  const key = known.get(name) ?? { dataset, name };
  columnKeys.set(dataset, known.set(name, key));
  return key;
}

/** It follows no row influences, as the explorer asks for none. */
export class ColumnWalk extends Traversal<ColumnKey> {
  readonly flows = new Set<LinkedFlow>();
  readonly links = new Set<Link>();
  private readonly blind = new Set<Link>();
  private readonly parts: ColumnParts<ColumnKey>;

  constructor(dataset: Seen, column: string, direction: Direction, reach: Reach) {
    super(direction, reach, (key) => key.dataset);
    this.parts = new ColumnParts(direction);
    this.walkFrom(columnAt(dataset, column));
  }

  gaps(): Gap[] {
    return [...ofLinks(this.links), ...ofBlind(this.blind)];
  }

  protected step(frontier: ColumnKey[]): ColumnKey[] {
    const [nears, isUpstream] = [new Set(frontier), this.direction === "upstream"];
    const links = this.linksOf(frontier.map(({ dataset }) => dataset));
    const spokenOf = new Set(
      links
        .filter(({ statement, flows }) => (isUpstream ? statement.has_flows : flows.length > 0))
        .map(({ statement }) => statement),
    );
    const reached: { linked: LinkedFlow; near: ColumnKey; far: ColumnKey; parts: Part[] }[] = [];
    for (const link of links) {
      this.links.add(link);
      if (!spokenOf.has(link.statement)) this.blind.add(link);
      for (const linked of link.flows) {
        const [from, to] = linked.flow;
        if (to === null) continue;
        const [source, target] = [columnAt(linked.source, from), columnAt(linked.target, to)];
        const [near, far] = isUpstream ? [target, source] : [source, target];
        const parts = nears.has(near) ? this.parts.beyond(near, linked) : [];
        if (parts.length > 0) reached.push({ linked, near, far, parts });
      }
    }
    const over = this.overCaps(reached.map(({ near, far }) => [near.dataset, far.dataset]));
    const kept = reached.filter(({ far }) => !over.has(far.dataset));
    for (const { linked } of kept) this.flows.add(linked);
    this.again = this.parts.add(kept, this.visited).filter((key) => this.visited.has(key));
    return kept.map(({ far }) => far);
  }
}
