import { shortName } from "../../api/sources";
import type { DatasetSummary } from "../../api/types";

/** The schema of a file at the top of its bucket. */
export const ROOT_FOLDER = "/";

type Placed = Pick<DatasetSummary, "source" | "catalog" | "schema">;

/** Where a dataset lives. A catalog named after its source is an address, not part of a name. */
export function placeOf({ source, catalog, schema }: Placed): string {
  if (catalog.name !== source.name) return `${catalog.name}.${schema.name}`;
  const label = shortName(source.name);
  return schema.name === "default" || schema.name === ROOT_FOLDER
    ? label
    : `${label} / ${schema.name}`;
}
