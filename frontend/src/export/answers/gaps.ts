/** What an answer lacks. */
import type { Gap } from "../../api/types";
import { counted } from "../../ui/text";
import { byKeys, type Dataset, type Held, isSeen, type Link } from "./held";

const MAX_LISTED = 50;

/** The datasets at which walks ended before the lineage did. */
export interface Omissions {
  hidden: Dataset[];
  leftOut: Dataset[];
  stoppedAt: Dataset[];
  unread: number[];
  /** The lineage goes on in what the file leaves out. */
  isCut: boolean;
}

export function joined(...all: Omissions[]): Omissions {
  const union = <T>(part: (one: Omissions) => T[]) => [...new Set(all.flatMap(part))];
  return {
    hidden: union((x) => x.hidden),
    leftOut: union((x) => x.leftOut),
    stoppedAt: union((x) => x.stoppedAt),
    unread: union((x) => x.unread),
    isCut: all.some((x) => x.isCut),
  };
}

export const gap = (kind: string, message: string): Gap => ({ kind, message, line: null });

export function completeness(...found: Gap[][]) {
  const gaps = found.flat();
  return { complete: gaps.length === 0, gaps };
}

export function capped(found: Gap[]): Gap[] {
  const gaps = [...new Map(found.map((one) => [JSON.stringify(one), one])).values()];
  if (gaps.length <= MAX_LISTED) return gaps;
  const more = gap("more", `And ${counted(gaps.length - MAX_LISTED, "other gap")}.`);
  return [...gaps.slice(0, MAX_LISTED), more];
}

export const ofHidden = (count: number) =>
  count
    ? [gap("hidden", `You may not see ${counted(count, "dataset")}, or what lies beyond.`)]
    : [];

export function ofOmissions(held: Held, omissions: Omissions): Gap[] {
  const { hidden, leftOut, stoppedAt, unread, isCut } = omissions;
  const before = counted(leftOut.length, "dataset");
  const beyond = counted(stoppedAt.length, "dataset");
  return [
    ...ofHidden(hidden.length),
    leftOut.length > 0 && gap("truncated", `The answer was cut off, before ${before}.`),
    stoppedAt.length > 0 && gap("external", `More lies beyond ${beyond} in external catalogs.`),
    ...capped(unread.toSorted((a, b) => a - b).flatMap((at) => held.snapshot.unread[at] ?? [])),
    isCut && gap("not_exported", "The lineage goes on in datasets that this file leaves out."),
  ].filter((one) => one !== false);
}

export function ofReaders(count: number): Gap[] {
  const message = `Not drawn: ${counted(count, "more reader")}. Impact analysis lists them all.`;
  return count ? [gap("readers_left_out", message)] : [];
}

export function ofLinks(links: Iterable<Link>): Gap[] {
  const named = [...links].flatMap(({ statement, target }) =>
    isSeen(target) && statement.gaps.length > 0 ? { statement, name: target.detail.name } : [],
  );
  return capped(
    named
      .sort(byKeys(({ name, statement }) => [name, statement.id]))
      .flatMap(({ statement, name }) =>
        statement.gaps.map((one) => ({ ...one, message: `${name}: ${one.message}` })),
      ),
  );
}

export function ofBlind(links: Iterable<Link>): Gap[] {
  return [...links]
    .flatMap(({ source, target }) =>
      isSeen(source) && isSeen(target) ? [[source.detail.name, target.detail.name]] : [],
    )
    .sort(byKeys((names) => names))
    .map(([from, to]) => gap("no_column_lineage", `${from} feeds ${to}, through unknown columns.`));
}
