import type { Source } from "./types";

export const REFERENCE_MARK = "reference:";

/** Its datasets only stand in for those of another system. */
export const isReference = (source: Source): boolean => source.name.startsWith(REFERENCE_MARK);
