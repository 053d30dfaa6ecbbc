export const FONT_FAMILY = "Inter Variable, Inter, system-ui, sans-serif";

export interface Font {
  size: number;
  weight: 400 | 500 | 600 | 700;
}

export const FONTS = {
  title: { size: 15.5, weight: 600 },
  subtitle: { size: 12.5, weight: 400 },
  pill: { size: 13.5, weight: 600 },
  column: { size: 14.5, weight: 400 },
  pathColumn: { size: 14.5, weight: 600 },
  badge: { size: 10.5, weight: 700 },
} satisfies Record<string, Font>;

export type Measure = (text: string, font: Font) => number;

const LONGEST_MEASURED = 80;

/** Cuts a long name in the middle, at a separator if one is near: `sku_sales_by…daily`. */
export function shorten(name: string, font: Font, width: number, measure: Measure): string {
  const text = name.replace(/\s+/g, " ");
  if (text.length <= LONGEST_MEASURED && measure(text, font) <= width) return text;
  const letters = [...text];
  const lastWord = /[_./ -]([^_./ -]{2,9})$/u.exec(text)?.[1];
  const cut = (kept: number) => {
    const wordLength = [...(lastWord ?? "")].length;
    const tail = lastWord && wordLength <= kept * 0.6 ? wordLength : Math.floor(kept / 3);
    const head = letters.slice(0, kept - tail).join("");
    const tidyHead = head.length > 8 ? head.replace(/[_./ -][^_./ -]?$/u, "") : head;
    return `${tidyHead}…${letters.slice(letters.length - tail).join("")}`;
  };
  let [fits, overflows] = [0, Math.min(letters.length, LONGEST_MEASURED)];
  while (overflows - fits > 1) {
    const kept = Math.floor((fits + overflows) / 2);
    if (measure(cut(kept), font) <= width) fits = kept;
    else overflows = kept;
  }
  return cut(fits);
}
