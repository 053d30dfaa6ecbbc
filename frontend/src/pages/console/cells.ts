/** A cell may hold a whole statement, of which the grid has room for the start. */
const SHOWN_CHARACTERS = 300;

export function textOf(value: unknown, indent?: number): string {
  return typeof value === "object" ? JSON.stringify(value, null, indent) : String(value);
}

export const previewOf = (value: unknown): string => textOf(value).slice(0, SHOWN_CHARACTERS);

/** For each column, whether it holds numbers and nothing else. */
export function numericColumns(count: number, rows: unknown[][]): boolean[] {
  return Array.from({ length: count }, (_, index) => {
    const values = rows.map((row) => row[index]).filter((value) => value !== null);
    return values.length > 0 && values.every((value) => typeof value === "number");
  });
}
