export const formatCount = (count: number): string => count.toLocaleString("en");

/** "1 table", "1,200 tables". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}
