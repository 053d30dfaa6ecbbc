/** The first stage: an answer becomes a tree of catalogs, schemas, families and datasets. */
import { catalogLabel, shortName } from "../api/sources";
import type { OverviewDataset, OverviewGraph, OverviewGroup, OverviewLink } from "../api/types";
import { groupBy } from "../explorer/collections";
import { familiesOf } from "./families";

/** No more siblings than this are sorted into families. */
const FEW = 12;
/** Nor, if their names do not help, into stages, which say less than names do. */
const FEW_FOR_STAGES = 24;

export interface Item {
  id: string;
  type: "root" | "catalog" | "schema" | "folder" | "name" | "stage" | "rest" | "dataset";
  title: string;
  /** Of datasets. */
  count: number;
  /** The heavier an item, the later it is folded away. */
  weight: number;
  /** It only touches the subject. */
  outside: boolean;
  /** The IDs by which the answer's links name what it holds. */
  ends: string[];
  /** Heaviest first. A schema has none until its datasets are loaded. */
  children: () => Item[];
  group?: OverviewGroup;
  dataset?: OverviewDataset;
  folder?: string | null;
  /** The schema of a dataset that stands in its place. */
  place?: string;
}

export interface Tree {
  inside: Item;
  outside: Item;
  links: OverviewLink[];
  /** What a link's end is. */
  leaves: Map<string, Item>;
  /** No schema's datasets have to be asked for. */
  isWhole: boolean;
}

export const heaviestFirst = (a: Item, b: Item) =>
  b.weight - a.weight || a.title.localeCompare(b.title, "en", { numeric: true });

/** Short, as it goes in the address, and the same in every answer. */
export function idWithin(parent: string, key: string): string {
  let [low, high] = [0x811c9dc5, 0x01000193];
  for (const letter of `${parent}/${key}`) {
    const code = letter.codePointAt(0) ?? 0;
    [low, high] = [Math.imul(low ^ code, 0x01000193), Math.imul(high ^ code, 0x5bd1e995)];
  }
  return (low >>> 0).toString(36) + (high >>> 22).toString(36);
}

export function holding(
  own: Pick<Item, "id" | "type" | "title" | "group">,
  members: Item[],
  arrange = () => members,
): Item {
  let children: Item[] | undefined;
  return {
    ...own,
    count: members.reduce((sum, { count }) => sum + count, 0),
    weight: members.reduce((sum, { weight }) => sum + weight, 0),
    outside: members[0]?.outside ?? false,
    ends: members.flatMap(({ ends }) => ends),
    children: () => {
      children ??= arrange().toSorted(heaviestFirst);
      return children;
    },
  };
}

export function buildTree({ groups, datasets, links }: OverviewGraph): Tree {
  const degrees = new Map<string, number>();
  for (const { source, target, count } of links) {
    for (const end of [source, target]) degrees.set(end, (degrees.get(end) ?? 0) + count);
  }
  const leaves = new Map<string, Item>();
  const leaf = (item: Omit<Item, "weight" | "ends" | "children">): Item => {
    const weight = item.count + (degrees.get(item.id) ?? 0);
    const made = { ...item, weight, ends: [item.id], children: () => [] };
    leaves.set(item.id, made);
    return made;
  };

  const loaded = groupBy(datasets, ({ group }) => group);
  const isWhole = groups.every(({ id }) => loaded.has(id));
  // A schema of one dataset would only hide its name. One that is loaded on request must stay.
  const unwrapped = (item: Item): Item => {
    const [only] = isWhole && item.type === "schema" && item.count === 1 ? item.children() : [];
    return only ? { ...only, place: item.title } : item;
  };

  const container = (own: Parameters<typeof holding>[0], members: Item[]): Item =>
    holding(own, members, () => {
      if (members.length <= FEW) return members.map(unwrapped);
      const stages =
        members.length > FEW_FOR_STAGES && members[0]?.dataset && own.type !== "stage"
          ? () => stagesOf(members, links)
          : undefined;
      const families = familiesOf(members, stages);
      const taken = new Set(families.flatMap((family) => family.members));
      return [
        ...families.map(({ basis: type, title, members: alike }) =>
          container({ id: idWithin(own.id, title), type, title }, alike),
        ),
        ...members.filter((member) => !taken.has(member)).map(unwrapped),
      ];
    });

  const schemaItem = (group: OverviewGroup): Item => {
    const { id, outside, dataset_count: count } = group;
    const own = { id, type: "schema" as const, title: schemaTitle(group), group };
    const members = loaded.get(id)?.map((dataset) => {
      const { label: title, folder } = dataset;
      return leaf({
        id: dataset.id,
        type: "dataset",
        title,
        count: 1,
        outside,
        group,
        dataset,
        folder,
      });
    });
    return members ? container(own, members) : leaf({ ...own, count, outside });
  };

  const side = (id: string, outside: boolean) => {
    const own = groups.filter((group) => group.outside === outside);
    const byCatalog = [...groupBy(own, ({ catalog }) => catalog.id).values()];
    const catalogs = byCatalog.flatMap((alike) => {
      const [group] = alike;
      // Neighbours matter by name, so they are not put away in their catalogs.
      if (!group || outside || alike.length === 1) return alike.map(schemaItem);
      const title = catalogLabel(group.catalog, group.source);
      return container(
        { id: idWithin(id, group.catalog.id), type: "catalog", title, group },
        alike.map(schemaItem),
      );
    });
    const root = holding({ id, type: "root", title: "" }, catalogs.map(unwrapped));
    return outside ? root : withoutOnlyChildren(root);
  };
  const [inside, outside] = [side("inside", false), side("outside", true)];
  return { inside, outside, links, leaves, isWhole };
}

/** A level with one group in it shows nothing, so the tree starts below it. */
function withoutOnlyChildren(root: Item): Item {
  const [only, second] = root.children();
  const descends = only && !second && only.children().length > 0;
  return descends ? withoutOnlyChildren({ ...only, type: "root" }) : root;
}

/** A file's folder, or a name with no schema, says little without its source. */
function schemaTitle({ source, catalog, schema }: OverviewGroup): string {
  if (catalog.name !== source.name) return schema.name;
  if (schema.name === "default" || schema.name === "/") return shortName(source.name);
  return schema.name.startsWith("/") ? shortName(source.name) + schema.name : schema.name;
}

/** The most steps that lead to each member from the others. Null with no link, or below a cycle. */
function stagesOf(members: Item[], links: OverviewLink[]): (member: Item) => number | null {
  const ids = new Set(members.map(({ id }) => id));
  const among = links.filter(({ source, target }) => ids.has(source) && ids.has(target));
  const leaving = groupBy(among, ({ source }) => source);
  const unmet = new Map(
    [...groupBy(among, ({ target }) => target)].map(([id, all]) => [id, all.length]),
  );
  const stages = new Map([...leaving.keys()].filter((id) => !unmet.has(id)).map((id) => [id, 0]));
  // A map's iterator also visits what is added on the way, which here is stage by stage.
  for (const [id, stage] of stages) {
    for (const { target } of leaving.get(id) ?? []) {
      unmet.set(target, (unmet.get(target) ?? 0) - 1);
      if (unmet.get(target) === 0) stages.set(target, stage + 1);
    }
  }
  return ({ id }) => stages.get(id) ?? null;
}
