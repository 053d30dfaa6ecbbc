/** The platform and short name of each source, by its full name. */
import { signal } from "@preact/signals";
import type { SourceLabel } from "./types";

const labels = signal<ReadonlyMap<string, SourceLabel>>(new Map());

export function setSourceLabels(all: SourceLabel[]): void {
  labels.value = new Map(all.map((source) => [source.name, source]));
}

/** A source that is not known yet keeps its full name. */
export function sourceLook(name: string): SourceLabel {
  return labels.value.get(name) ?? { name, platform: "other", platform_name: "Other", label: name };
}

/** Of a source, or of a catalog that is named after its source. */
export const shortName = (name: string): string => sourceLook(name).label;

/** A catalog that is named after its source goes by the source's short name. */
export function catalogLabel(catalog: { name: string }, source?: { name: string }): string {
  return catalog.name === source?.name ? shortName(source.name) : catalog.name;
}

/** A place that may start with a source's address, such as `s3://lake/raw`. */
export function shortPlace(place: string): string {
  const ends = [...place.matchAll(/ \/ |\/|$/g)].map(({ index }) => index);
  const end = ends.findLast((at) => labels.value.has(place.slice(0, at)));
  return end === undefined ? place : shortName(place.slice(0, end)) + place.slice(end);
}
