/** Sorts many siblings into a few families: by folder, by name, or else by stage. */
import { groupBy } from "../explorer/collections";

export interface Sibling {
  title: string;
  folder?: string | null;
}

export interface Family<T> {
  basis: "folder" | "name" | "stage";
  title: string;
  members: T[];
}

/** A way of sorting is judged by the share of siblings that this many families hold. */
const JUDGED = 10;
const ENOUGH = 0.5;
/** Fewer names than this may be alike by chance. */
const ALIKE = 3;
/** A family that holds nearly all tells nothing. */
const TOO_MANY = 0.9;
const WORDS = /[^_./ -]+[_./ -]*|[_./ -]+/g;
const WORDS_FROM_END = /[_./ -]*[^_./ -]+|[_./ -]+/g;

/** Siblings that belong to no family are left out. `stageOf` is asked only if names do not help. */
export function familiesOf<T extends Sibling>(
  siblings: T[],
  stageOf?: () => (sibling: T) => number | null,
): Family<T>[] {
  const share = (families: Family<T>[]) => {
    const sizes = families.map(({ members }) => members.length).sort((a, b) => b - a);
    return sizes.slice(0, JUDGED).reduce((sum, size) => sum + size, 0) / siblings.length;
  };
  const telling = (families: Family<T>[]) =>
    families.filter(
      ({ basis, members }) =>
        members.length >= (basis === "name" ? ALIKE : 2) &&
        members.length <= TOO_MANY * siblings.length,
    );
  const ways = [byFolder, byStart, byEnd].map((way) => telling(way(siblings)));
  const good = ways.find((families) => share(families) >= ENOUGH);
  if (good) return good;
  const stages = stageOf ? telling(byStage(siblings, stageOf())) : [];
  if (stages.length > 1 && share(stages) >= ENOUGH) return stages;
  return ways.reduce((best, families) => (share(families) > share(best) ? families : best));
}

/** How many leading words all of these have in common. */
function sharedLength(all: string[][]): number {
  const [first = []] = all;
  const differs = first.findIndex((word, at) => all.some((words) => words[at] !== word));
  return differs < 0 ? first.length : differs;
}

const bare = (word = "") => word.replace(/^[_./ -]+|[_./ -]+$/g, "");

/** By the first word that they do not all share. `name` is given the words that a family does. */
function byWord<T>(
  siblings: T[],
  wordsOf: (sibling: T) => string[],
  name: (words: string[], at: number) => string,
) {
  const named = siblings.map((sibling) => ({ sibling, words: wordsOf(sibling) }));
  const at = sharedLength(named.map(({ words }) => words.map((word) => bare(word))));
  const having = named.filter(({ words }) => bare(words[at]));
  return [...groupBy(having, ({ words }) => bare(words[at])).values()].map((alike) => {
    const words = alike.map((one) => one.words);
    const shared = words[0]?.slice(0, sharedLength(words)) ?? [];
    // `orders` and `orders_daily` share a word, but not the mark after it.
    if (shared.length <= at)
      shared.splice(0, at, ...(words[0]?.slice(0, at) ?? []), bare(words[0]?.[at]));
    return { title: name(shared, at), members: alike.map(({ sibling }) => sibling) };
  });
}

function byFolder<T extends Sibling>(siblings: T[]): Family<T>[] {
  const filed = siblings.filter(({ folder }) => folder);
  const found = byWord(
    filed,
    ({ folder }) => folder?.split("/") ?? [],
    (words, at) => words.slice(at).join("/"),
  );
  return found.map((family) => ({ ...family, basis: "folder" }));
}

function byStart<T extends Sibling>(siblings: T[]): Family<T>[] {
  const found = byWord(
    siblings,
    ({ title }) => title.match(WORDS) ?? [],
    (words) => `${words.join("")}*`,
  );
  return found.map((family) => ({ ...family, basis: "name" }));
}

function byEnd<T extends Sibling>(siblings: T[]): Family<T>[] {
  // Without the first word, so that `sales` is not taken for an ending of `web_sales`.
  const wordsOf = ({ title }: T) => [...(title.match(WORDS_FROM_END) ?? [])].slice(1).reverse();
  const found = byWord(siblings, wordsOf, (words) => `*${words.toReversed().join("")}`);
  return found.map((family) => ({ ...family, basis: "name" }));
}

function byStage<T>(siblings: T[], stageOf: (sibling: T) => number | null): Family<T>[] {
  return [...groupBy(siblings, stageOf)].map(([stage, members]) => ({
    basis: "stage",
    title: stage === null ? "Other datasets" : `Stage ${stage + 1}`,
    members,
  }));
}
