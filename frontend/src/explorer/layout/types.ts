import type { Box, Point, Size } from "../geometry";

export interface LayoutNode extends Size {
  id: string;
  /** How far below the top its edges attach. Ports are aligned, not centres. */
  port: number;
  /** Pills take the ranks between those of cards, and are not stretched to their rank's width. */
  pill: boolean;
  /** The number of the answer that added it. A later wave never reorders an earlier one. */
  wave: number;
}

export interface LayoutLink {
  id: string;
  source: string;
  target: string;
  /** Known to run against the flow, as from a table to the process that writes it. */
  feedback?: boolean;
  /** Column edges run beside it, and are easiest to follow when it is level. */
  taut?: boolean;
}

export interface LayoutInput {
  nodes: LayoutNode[];
  links: LayoutLink[];
  anchor: string;
  /** The side on which a cycle through the anchor is unrolled. */
  unroll: "upstream" | "downstream";
  /** The least room between two ranks, for labels on the links. */
  leastGutter?: number;
  /** Above 1, it moves rows apart, to use a screen that has height to spare. */
  stretch?: number;
  /** The width that the diagram should keep within, if it can. Without it, gutters stay narrow. */
  room?: number;
  /** It will be framed whole, so gutters stay narrow however wide it is. */
  framed?: boolean;
}

export interface PlacedBox extends Box {
  rank: number;
}

export interface Route {
  /** The corners, from the source to the target. */
  points: Point[];
  /** It closes a cycle, and so runs from right to left. */
  backward: boolean;
}

export interface Rank {
  left: number;
  right: number;
  /** From top to bottom. */
  boxes: PlacedBox[];
}

/** The anchor's port is at height 0, and its left side at 0. */
export interface Layout {
  boxes: Map<string, PlacedBox>;
  routes: Map<string, Route>;
  ranks: Rank[];
}

/** A node while it is being ranked. */
export interface Vertex {
  node: LayoutNode;
  incoming: Arc[];
  outgoing: Arc[];
  rank: number;
}

/** A link, turned round if it is `backward`, so that arcs never form a cycle. */
export interface Arc {
  id: string;
  from: Vertex;
  to: Vertex;
  backward: boolean;
  taut: boolean;
}

/** A place in a rank: a node, or a lane that is kept free for long edges. */
export interface Slot {
  node: LayoutNode | null;
  wave: number;
  left: Segment[];
  right: Segment[];
  /** From the top of its rank; negative until its wave is ordered. */
  order: number;
  /** The height of its port. */
  y: number;
}

/** The part of one or more edges that crosses one gutter. */
export interface Segment {
  from: Slot;
  to: Slot;
  wave: number;
  backward: boolean;
  taut: boolean;
}
