export const FONT_FAMILY = "Inter Variable, Inter, system-ui, sans-serif";

export interface Font {
  size: number;
  weight: 400 | 500 | 600 | 700;
}

export const FONTS = {
  title: { size: 14.5, weight: 600 },
  subtitle: { size: 13, weight: 400 },
  pill: { size: 13.5, weight: 600 },
  column: { size: 14, weight: 400 },
  pathColumn: { size: 14, weight: 600 },
  badge: { size: 13, weight: 600 },
} satisfies Record<string, Font>;

export type Measure = (text: string, font: Font) => number;

const LONGEST_MEASURED = 80;
/** After a run of separators, or where a capital follows a small letter. */
const BREAKS = /(?<=[_./ :-])(?![_./ :-])|(?<=\p{Ll})(?=\p{Lu})/u;

/**
 * Breaks a name into as few lines as fit, of about equal length. Nothing is left out.
 * One word may overrun `width`, up to `widestWord`, before it is broken.
 */
export function wrap(
  name: string,
  font: Font,
  width: number,
  measure: Measure,
  widestWord = width,
): string[] {
  const text = name.replace(/\s+/g, " ");
  if (measure(text, font) <= width) return text ? [text] : [];
  const pieces = text
    .split(BREAKS)
    .flatMap((word) => (measure(word, font) <= Math.max(width, widestWord) ? word : [...word]));
  const fill = (room: number) => {
    const lines: string[] = [];
    for (const piece of pieces) {
      const longer = lines.length > 0 && lines.at(-1) + piece;
      if (longer && measure(longer, font) <= room) lines[lines.length - 1] = longer;
      else lines.push(piece);
    }
    return lines;
  };
  const fewest = fill(width);
  for (let room = measure(text, font) / fewest.length; room < width; room += font.size) {
    const even = fill(room);
    if (even.length === fewest.length) return even;
  }
  return fewest;
}

/** Cuts the end off a text that is no name, such as a type. */
export function shorten(whole: string, font: Font, width: number, measure: Measure): string {
  const text = whole.replace(/\s+/g, " ");
  if (text.length <= LONGEST_MEASURED && measure(text, font) <= width) return text;
  const kept = [...text].slice(0, LONGEST_MEASURED);
  while (kept.length > 0 && measure(`${kept.join("")}…`, font) > width) kept.pop();
  return `${kept.join("")}…`;
}
