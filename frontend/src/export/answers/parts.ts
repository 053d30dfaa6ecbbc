/** Which fields of struct columns a walk has reached. See `catalog/readers/struct_fields.py`. */
import type { Direction } from "../../api/types";
import type { HeldFlow } from "../snapshot";
import type { LinkedFlow } from "./held";

/** Downstream the fields that are not affected, and upstream those that are wanted. */
export type Part = string[];
const WHOLE: Part = [];

const isWithin = (path: string, outer: string) => path === outer || path.startsWith(`${outer}.`);
const overlap = (paths: string[], others: string[]) =>
  paths.some((x) => others.some((y) => isWithin(x, y) || isWithin(y, x)));
const keyOf = (part: Part) => JSON.stringify([...new Set(part)].sort());

function follow(side: Direction, flow: HeldFlow, part: Part, written: string[]): Part | null {
  const [, , type, , , , read, filled] = flow;
  const isCopy = type === "IDENTITY" && read.length + filled.length === 0;
  if (side === "upstream") {
    const isApart = part.length > 0 && filled.length > 0 && !overlap(part, filled);
    if (isApart && part.every((x) => overlap([x], written))) return null;
    return isCopy ? part : read;
  }
  if (read.length > 0 && read.every((x) => part.some((y) => isWithin(x, y)))) return null;
  if (filled.length > 0) return written.filter((x) => !overlap([x], filled));
  return isCopy ? part : WHOLE;
}

/** A column that is not listed has been reached whole, or not at all. */
export class ColumnParts<Node> {
  private readonly parts = new Map<Node, Map<string, Part>>();

  constructor(private readonly side: Direction) {}

  /** The parts of the far column that the flow leads to. None if it does not count. */
  beyond(near: Node, { link: { statement }, flow }: LinkedFlow): Part[] {
    const column = flow[1]?.toLowerCase() ?? "";
    const written = Object.hasOwn(statement.fields, column) ? statement.fields[column] : null;
    return [...(this.parts.get(near)?.values() ?? [WHOLE])]
      .map((part) => follow(this.side, flow, part, written ?? []))
      .filter((part) => part !== null);
  }

  /** Returns the columns of which more is now reached. */
  add(reached: { far: Node; parts: Part[] }[], visited: Set<Node>): Node[] {
    const [grown, whole] = [new Set<Node>(), new Set<Node>()];
    for (const { far, parts } of reached) {
      const known = this.parts.get(far);
      if (!known && (visited.has(far) || whole.has(far))) continue;
      if (parts.some((part) => part.length === 0)) {
        whole.add(far);
        if (this.parts.delete(far)) grown.add(far);
      } else if (!parts.every((part) => known?.has(keyOf(part)))) {
        const added = parts.map((part) => [keyOf(part), part] as const);
        this.parts.set(far, new Map([...(known ?? []), ...added]));
        grown.add(far);
      }
    }
    return [...grown];
  }
}
