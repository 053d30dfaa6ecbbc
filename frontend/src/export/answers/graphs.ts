/** What the explorer draws: a graph, a dataset's neighbours, a column's trace, all paths. */
import type {
  DatasetNode,
  Direction,
  Gap,
  Graph,
  Neighbour,
  ProcessNode,
  Trace,
} from "../../api/types";
import { CENTRE, Diagram, place } from "./Diagram";
import * as gaps from "./gaps";
import {
  type Anchor,
  byKeys,
  type Dataset,
  endOf,
  findColumn,
  type Held,
  isSeen,
  type LinkedFlow,
  presentFlows,
  type Seen,
  startOf,
} from "./held";
import { type ColumnKey, ColumnWalk, columnAt, DatasetWalk, type Reach } from "./walks";

const MAX_READERS = 50;
/** The side of the anchor on which the other end may lie, and the way back from there. */
const WAYS = [
  ["downstream", "upstream"],
  ["upstream", "downstream"],
] as const;

function drawn(held: Held, anchor: Anchor, diagram: Diagram, left: gaps.Omissions, more: Gap[]) {
  return {
    anchor: anchor.detail.id,
    ...diagram.present(),
    hidden: left.hidden.length,
    truncated: left.leftOut.length > 0,
    ...gaps.completeness(gaps.ofOmissions(held, left), more),
  };
}

export function graph(
  held: Held,
  anchor: Anchor,
  depths: Record<Direction, number>,
  reach: Reach & { limit: number },
): Graph {
  const diagram = new Diagram(anchor);
  const walk = (side: Direction, limit: number) =>
    new DatasetWalk(anchor, side, { ...reach, depth: depths[side], limit });
  const room = reach.limit - diagram.datasets.size;
  const up = walk("upstream", depths.downstream ? Math.floor(room / 2) : room);
  const down = walk("downstream", room - up.distances.size - up.hidden.size);
  for (const { direction, distances, hidden, processes, links } of [down, up]) {
    place(diagram.datasets, direction, [...distances, ...hidden]);
    place(diagram.processes, direction, processes);
    diagram.addLinks(links);
  }
  const undrawn = (found: Dataset[]) => found.filter((one) => !diagram.datasets.has(one));
  for (const { direction, leftOut } of [down, up]) {
    for (const [near, ends] of leftOut) diagram.folded[direction].set(near, undrawn(ends).length);
  }
  const omissions = gaps.joined(up.omissions, down.omissions);
  omissions.leftOut = undrawn(omissions.leftOut);
  diagram.addLinksWithin();
  const readers = diagram.limitReaders(reach.fanOut ?? MAX_READERS);
  const more = [...gaps.ofReaders(readers), ...gaps.ofLinks(diagram.links)];
  const answer = drawn(held, anchor, diagram, omissions, more);
  return { ...answer, truncated: answer.truncated || readers > 0 };
}

export function neighbourWalk(anchor: Anchor, side: Direction) {
  const { distances, links } = new DatasetWalk(anchor, side, { external: false, depth: 1 });
  const ends = [...distances.keys()].filter(isSeen).sort(byKeys((x) => [x.detail.name, x.order]));
  const present = (shown: Dataset[]): Neighbour[] => {
    const diagram = new Diagram();
    diagram.addLinks(links.filter((link) => shown.some((end) => end === endOf(link, side))));
    for (const end of shown) place(diagram.datasets, side, [[end, 1]]);
    for (const link of diagram.links) {
      const start = startOf(link, side);
      if (link.process) place(diagram.processes, side, [[link.process, 1]]);
      if (start && !diagram.datasets.has(start)) diagram.datasets.set(start, CENTRE);
    }
    const { nodes, edges } = diagram.present();
    const byId = new Map(nodes.map((node) => [node.id, node]));
    return shown.map(({ id }) => {
      const own = edges.filter((edge) => edge[side === "upstream" ? "source" : "target"] === id);
      const pills = [...new Set(own.flatMap(({ process }) => process ?? []))].sort();
      const processes = pills.map((pill) => byId.get(pill) as ProcessNode);
      return { node: byId.get(id) as DatasetNode, edges: own, processes };
    });
  };
  return { ends, present };
}

/** A diagram of columns, which grows by what walks have found. */
class Tracing {
  readonly diagram: Diagram;
  private readonly columns: Trace["columns"];
  private readonly flows = new Set<LinkedFlow>();

  constructor(anchor: Seen, column: string) {
    this.diagram = new Diagram(anchor);
    this.columns = [{ dataset: anchor.id, column, ...CENTRE }];
  }

  add(direction: Direction, found: Iterable<[ColumnKey, number]>, flows: Iterable<LinkedFlow>) {
    for (const [{ dataset, name }, distance] of found) {
      place(this.diagram.datasets, direction, [[dataset, distance]]);
      this.columns.push({ dataset: dataset.id, column: name, direction, distance });
    }
    for (const linked of flows) {
      this.diagram.links.add(linked.link);
      this.flows.add(linked);
    }
  }

  present() {
    return { columns: this.columns, flows: presentFlows(this.flows) };
  }
}

export function trace(held: Held, anchor: Seen, name: string, reach: Reach & { limit: number }) {
  const column = findColumn(anchor, name);
  const limit = Math.floor(reach.limit / 2) || 1;
  const walks = WAYS.map(([side]) => new ColumnWalk(anchor, column, side, { ...reach, limit }));
  const tracing = new Tracing(anchor, column);
  for (const { direction, distances, flows, hidden } of walks) {
    tracing.add(direction, distances, flows);
    place(tracing.diagram.datasets, direction, hidden);
  }
  const omissions = gaps.joined(...walks.map((walk) => walk.omissions));
  const more = gaps.capped(walks.toReversed().flatMap((walk) => walk.gaps()));
  return { ...drawn(held, anchor, tracing.diagram, omissions, more), ...tracing.present() };
}

interface Search<Walk> {
  walk: (end: "anchor" | "to", side: Direction) => Walk;
  /** Draws the paths on one side, if there are any. */
  draw: (out: Walk, back: Walk) => void;
  gapsOf: (upstream: Walk) => Gap[];
}

function searched<Walk extends DatasetWalk | ColumnWalk>(
  held: Held,
  anchor: Anchor,
  diagram: Diagram,
  { walk, draw, gapsOf }: Search<Walk>,
) {
  const hasStopped = ({ omissions }: Walk) => gaps.ofOmissions(held, omissions).length > 0;
  const ways = WAYS.map(([side, wayBack]) => {
    const [out, back] = [walk("anchor", side), walk("to", wayBack)];
    draw(out, back);
    // A path that was not followed must have stopped the walks from both of its ends.
    const omissions = hasStopped(out) && hasStopped(back) ? [out.omissions, back.omissions] : [];
    return { side, omissions, upstream: side === "upstream" ? out : back };
  });
  const sides = new Set([...diagram.datasets.values()].flatMap(({ direction }) => direction ?? []));
  const inDoubt = ways.filter(({ side }) => sides.size === 0 || sides.has(side));
  const more = gaps.capped(inDoubt.flatMap(({ upstream }) => gapsOf(upstream)));
  return drawn(held, anchor, diagram, gaps.joined(...ways.flatMap((x) => x.omissions)), more);
}

export function datasetPaths(held: Held, anchor: Anchor, to: Seen, reach: Reach): Trace {
  const diagram = new Diagram(anchor);
  const answer = searched<DatasetWalk>(held, anchor, diagram, {
    walk: (end, side) => new DatasetWalk(end === "to" ? to : anchor, side, reach),
    draw({ direction: side, distances, links }, back) {
      if (!distances.has(to)) return;
      const on = [...distances].filter(([x]) => x === to || back.distances.has(x));
      const ends = new Set<unknown>(on.map(([dataset]) => dataset));
      place(diagram.datasets, side, on);
      for (const link of links) {
        const start = startOf(link, side);
        const isJoined = start === anchor || ends.has(start) || diagram.isCentre(link.process);
        if (isJoined && ends.has(endOf(link, side))) diagram.links.add(link);
      }
    },
    gapsOf: ({ links }) => gaps.ofLinks(links),
  });
  return { ...answer, columns: [], flows: [] };
}

type End = [dataset: Seen, column: string];

export function columnPaths(held: Held, from: End, other: End, reach: Reach): Trace {
  const [anchor, to] = [from[0], other[0]];
  const [column, toColumn] = [findColumn(...from), findColumn(...other)];
  const [tracing, goal] = [new Tracing(anchor, column), columnAt(to, toColumn)];
  const answer = searched<ColumnWalk>(held, anchor, tracing.diagram, {
    walk: (end, side) =>
      end === "to"
        ? new ColumnWalk(to, toColumn, side, reach)
        : new ColumnWalk(anchor, column, side, reach),
    draw({ direction, distances, flows }, back) {
      if (!distances.has(goal)) return;
      const on = [...distances].filter(([key]) => key === goal || back.distances.has(key));
      const keys = new Set([columnAt(anchor, column), ...on.map(([key]) => key)]);
      const isOn = ({ source, target, flow: [read, written] }: LinkedFlow) =>
        keys.has(columnAt(source, read)) && keys.has(columnAt(target, written ?? ""));
      tracing.add(direction, on, [...flows].filter(isOn));
    },
    gapsOf: (walk) => walk.gaps(),
  });
  return { ...answer, ...tracing.present() };
}
