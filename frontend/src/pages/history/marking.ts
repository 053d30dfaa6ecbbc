/** Finds what one text has that another lacks. */

/** A line in three parts, of which the middle one differs. Null stands for lines left out. */
export type MarkedLine = { head: string; marked: string; tail: string; differs: boolean } | null;

const CONTEXT_LINES = 4;
// Pairing each changed line with each other one is quadratic.
const MAX_PAIRED = 50;

const wordsOf = (line: string): string[] => line.match(/\w+|\W/g) ?? [];

function sharedEnds(words: string[], others: string[]): [number, number] {
  const most = Math.min(words.length, others.length);
  let head = 0;
  while (head < most && words[head] === others[head]) head++;
  let tail = 0;
  while (head + tail < most && words.at(-1 - tail) === others.at(-1 - tail)) tail++;
  return [head, tail];
}

function against(line: string, candidates: string[][]): MarkedLine {
  const words = wordsOf(line);
  let [head, tail] = [0, 0];
  for (const others of candidates) {
    const ends = sharedEnds(words, others);
    if (ends[0] + ends[1] > head + tail) [head, tail] = ends;
  }
  const part = (from: number, to?: number) => words.slice(from, to).join("");
  const end = words.length - tail;
  return { head: part(0, head), marked: part(head, end), tail: part(end), differs: true };
}

function onlyIn(lines: string[], others: string[]): Set<string> {
  const known = new Set(others.map((line) => line.trim()));
  return new Set(lines.filter((line) => !known.has(line.trim())));
}

/** The lines of `text`. Only those near a difference are kept, if it has any. */
export function marked(text: string, other: string): MarkedLine[] {
  const [lines, others] = [text.split(/\r?\n/), other.split(/\r?\n/)];
  const own = onlyIn(lines, others);
  const candidates = [...onlyIn(others, lines)].slice(0, MAX_PAIRED).map(wordsOf);
  const isKept = (at: number) =>
    own.size === 0 ||
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some((x) => own.has(x));
  return lines.flatMap((line, at): MarkedLine[] => {
    if (!isKept(at)) return at === 0 || isKept(at - 1) ? [null] : [];
    const same = { head: line, marked: "", tail: "", differs: false };
    return [own.has(line) ? against(line, candidates) : same];
  });
}
