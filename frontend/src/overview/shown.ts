/** The second stage: which items are cards, given what is open, and the links between them. */
import type { OverviewLink } from "../api/types";
import { keyOf } from "../explorer/collections";
import { formatCount } from "../ui/text";
import type { Opened } from "./address";
import { heaviestFirst, holding, type Item, idWithin, type Tree } from "./items";

/** How many cards a group that the user opens shows at once. */
const PAGE = 12;
/** With no more than this, it shows them all. */
const UNFOLDED = 18;
/** Groups start open while there are no more cards than this. */
const FIRST_CARDS = 13;
/** A catalog, schema or family of schemas with this share of all datasets starts open in any case. */
const DOMINANT = 0.6;

export interface Card {
  item: Item;
  /** The open groups that it is in, outermost first. */
  within: Item[];
  /** It is on screen because the user opened something. */
  asked?: boolean;
}

export interface Link {
  id: string;
  source: string;
  target: string;
  count: number;
  /** The answer's links that it stands for. */
  parts: OverviewLink[];
}

export interface Shown {
  cards: Map<string, Card>;
  links: Link[];
  /** The open groups, with the groups that they are in. */
  open: Card[];
}

/** The catalogs and schemas that start open, so that the first view is never just two boxes. */
export function openAtFirst({ inside, isWhole }: Tree): Set<string> {
  const open = new Set<string>();
  let cards = inside.children();
  const opens = (item: Item) => {
    if (item.dataset || (item.type === "schema" && !isWhole)) return false;
    const isDominant = item.count >= DOMINANT * inside.count;
    // A family of schemas would hide nearly the whole project behind one card.
    if (!item.group) return isDominant && item.children().some(({ type }) => type === "schema");
    return isDominant || cards.length - 1 + item.children().length <= FIRST_CARDS;
  };
  for (let next = cards.find(opens); next; next = cards.find(opens)) {
    const opened = next;
    open.add(opened.id);
    cards = [...cards.filter((item) => item !== opened), ...opened.children()].sort(heaviestFirst);
  }
  return open;
}

/** The heaviest `room` cards of the first view. The others are folded into "+N more". */
function keptAtFirst(tree: Tree, first: ReadonlySet<string>, room: number): Set<Item> {
  const cardsIn = (item: Item): Item[] =>
    item.children().flatMap((child) => (first.has(child.id) ? cardsIn(child) : child));
  const [inside, outside] = [cardsIn(tree.inside).sort(heaviestFirst), cardsIn(tree.outside)];
  const neighbours = outside.slice(0, Math.max(Math.ceil(room / 4), room - inside.length));
  return new Set([...inside.slice(0, room - neighbours.length), ...neighbours]);
}

export function show(tree: Tree, first: ReadonlySet<string>, opened: Opened, room: number): Shown {
  const [chosen, closed] = [new Set(opened.open), new Set(opened.closed)];
  const kept = keptAtFirst(tree, first, room);
  const shown: Shown = { cards: new Map(), links: [], open: [] };
  const isOpen = (item: Item) =>
    (chosen.has(item.id) || (first.has(item.id) && !closed.has(item.id))) &&
    item.children().length > 0;
  const holdsKept = (item: Item): boolean =>
    kept.has(item) ||
    chosen.has(item.id) ||
    (first.has(item.id) && item.children().some(holdsKept));

  const visit = (parent: Item, within: Item[]) => {
    const children = parent.children();
    const isFirst = parent.type === "root" || (first.has(parent.id) && !chosen.has(parent.id));
    const stays = (item: Item, index: number) =>
      isFirst
        ? holdsKept(item)
        : chosen.has(item.id) || index < PAGE || children.length <= UNFOLDED;
    const visible = children.filter(stays);
    let rest = children.filter((item, index) => !stays(item, index));
    let page = 0;
    while (rest.length > 0 && chosen.has(restOf(parent, page, []).id)) {
      shown.open.push({ item: restOf(parent, page++, rest.slice(0, PAGE)), within });
      visible.push(...rest.slice(0, PAGE));
      rest = rest.slice(PAGE);
    }
    // One card is no larger than the fold that would hide it.
    visible.push(...(rest.length > 1 ? [restOf(parent, page, rest)] : rest));
    for (const item of visible) {
      if (item.type !== "rest" && isOpen(item) && holdsKept(item)) {
        shown.open.push({ item, within });
        visit(item, [...within, item]);
      } else shown.cards.set(item.id, { item, within, asked: !isFirst });
    }
  };
  visit(tree.inside, []);
  visit(tree.outside, []);
  return { ...shown, links: linksBetween(shown.cards, tree.links) };
}

function restOf(parent: Item, page: number, members: Item[]): Item {
  const title = `+${formatCount(members.length)} more`;
  return holding({ id: idWithin(parent.id, `+${page}`), type: "rest", title }, members);
}

function linksBetween(cards: Map<string, Card>, all: OverviewLink[]): Link[] {
  const holder = new Map<string, string>();
  for (const [id, { item }] of cards) for (const end of item.ends) holder.set(end, id);
  const links = new Map<string, Link>();
  for (const part of all) {
    const [source, target] = [holder.get(part.source), holder.get(part.target)];
    if (!source || !target || source === target) continue;
    const key = `${source} ${target}`;
    const link = links.get(key) ?? {
      id: keyOf("link", source, target),
      source,
      target,
      count: 0,
      parts: [],
    };
    link.count += part.count;
    link.parts.push(part);
    links.set(key, link);
  }
  return [...links.values()];
}

/** Opens `path`, which leads down from a card, such as to one schema in a fold. */
export function opening(opened: Opened, path: Item[]): Opened {
  const ids = path.map(({ id }) => id);
  const closed = opened.closed.filter((id) => !ids.includes(id));
  return { ...opened, open: [...new Set([...opened.open, ...ids])], closed };
}

/** Closes a group, and forgets what was open in it. */
export function closing(
  opened: Opened,
  item: Item,
  shown: Shown,
  first: ReadonlySet<string>,
): Opened {
  const inIt = shown.open.filter(({ within }) => within.some(({ id }) => id === item.id));
  const gone = new Set([item.id, ...inIt.map((group) => group.item.id), ...item.ends]);
  return {
    ...opened,
    open: opened.open.filter((id) => !gone.has(id)),
    closed: first.has(item.id) ? [...opened.closed, item.id] : opened.closed,
    columns: opened.columns.filter((id) => !gone.has(id)),
  };
}
