import type { Source } from "./types";

/** Its datasets only stand in for those of another system. */
export const isReference = (source: Source): boolean => source.name.startsWith("reference:");
