export const formatCount = (count: number): string => count.toLocaleString("en");

/** "1 table", "1,200 tables". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

const ACRONYMS = new Set(["csv", "json", "jsonl", "orc", "tsv", "xml"]);

/** A storage format as people write it: "Delta", "CSV". */
export function formatLabel(format: string): string {
  if (ACRONYMS.has(format)) return format.toUpperCase();
  return format.charAt(0).toUpperCase() + format.slice(1);
}
