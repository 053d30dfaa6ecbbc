import type { Recovery } from "../../api/types";
import type { Mark, Marks } from "./marks";

/** Adds health marks to a comparison's marks. Health marks come first, and set the colour. */
export function withHealth(
  marks: Marks,
  health: Pick<Recovery, "failures" | "stale" | "assertions" | "suspect">,
): Marks {
  const { failures, stale, assertions, suspect } = health;
  const failed = new Set(failures.flatMap((one) => (one.recovered ? [] : one.process.id)));
  const nodes = new Map(marks.nodes);
  const add = (id: string, mark: Mark) => nodes.set(id, [mark, ...(marks.nodes.get(id) ?? [])]);
  for (const { dataset } of assertions) failed.add(dataset.id);
  for (const { id } of suspect) add(id, "suspect");
  for (const { dataset } of stale) add(dataset.id, "stale");
  for (const id of failed) add(id, "failed");
  return { ...marks, nodes };
}
