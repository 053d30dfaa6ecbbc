/** A scene says exactly what is drawn. The canvas, the minimap and the SVG export all draw it. */
import type { Direction, GraphEdge } from "../../api/types";
import type { Box, Point } from "../geometry";
import type { Mark } from "../model/marks";
import type { Rows } from "../model/rows";
import type { VisibleNode } from "../model/visible";
import type { Font } from "./text";

/** SVG markup with no text in it, so that all cards of one look and size share one image. */
export interface Art {
  markup: string;
  /** How far it reaches beyond its box. */
  bleed: number;
  url: string;
}

export interface Panel {
  type: "panel";
  id: string;
  box: Box;
  radius: number;
  fill: string;
  art?: Art;
}

export interface Label {
  type: "label";
  id: string;
  /** The text's vertical middle, at its aligned side. */
  at: Point;
  align: "start" | "middle" | "end";
  text: string;
  font: Font;
  colour: string;
}

export type Shape = Panel | Label;

export type Part =
  | { type: "body" | "toggle" | "search" | "process" | "rest" }
  | { type: "column"; column: string; onPath: boolean; change: string | null }
  | { type: "more"; direction: Direction; text: string }
  | { type: "page"; step: -1 | 1 };

/** A place that answers to the pointer. */
export interface Hotspot {
  /** Unique within its node. */
  key: string;
  node: VisibleNode;
  part: Part;
  box: Box;
  /** Its tooltip. */
  title: string;
}

export interface Figure {
  node: VisibleNode;
  box: Box;
  rank: number;
  rows: Rows | null;
  marks: Mark[];
  /** From the bottom up. It is a function because most of a large graph is never drawn in full. */
  shapes: () => Shape[];
  /** The body first, then in the order that the keyboard takes them. */
  hotspots: Hotspot[];
  /** Its colour when it is too small to show any detail. */
  blot: string;
  blotInk: string;
}

export interface Stroke {
  id: string;
  source: string;
  target: string;
  /** The corners of an entity edge, or the spline of a column edge. */
  points: Point[];
  bounds: Box;
  curved: boolean;
  /** A column edge that is drawn in place of the entity edge between its cards. */
  standsIn?: boolean;
  /** What the legend calls it. */
  meaning: "flow" | "indirect" | "stale" | "manual" | "cycle" | "column" | "traced" | "influence";
  colour: string;
  width: number;
  dash: [number, number] | null;
  glow: boolean;
  /** Higher ones are drawn on top. */
  layer: number;
  edges: GraphEdge[];
  mark: Mark | null;
  /** Its mark, drawn on top of it. */
  sign: Shape[];
  /** How many edges it stands for, shown when it is lit. */
  count?: { text: string; box: Box };
}

export interface Scene {
  /** The figure that stands for the anchor. */
  centre: string;
  figures: Map<string, Figure>;
  strokes: Stroke[];
  /** The marks that occur in the scene. */
  marks: Mark[];
  bounds: Box;
  background: string;
}
