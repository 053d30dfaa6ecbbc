/** What the overview calls its items. */
import { CircleEllipsis, FolderCode, type IconNode, Layers, ListOrdered } from "lucide";
import { catalogLabel, shortName } from "../api/sources";
import type { Caption } from "../explorer/scene/metrics";
import type { Kind } from "../ui/kinds";
import { counted, formatCount } from "../ui/text";
import type { Item } from "./items";
import type { Card } from "./shown";

const ICONS: Partial<Record<Item["type"], IconNode>> = {
  folder: FolderCode,
  name: Layers,
  stage: ListOrdered,
  rest: CircleEllipsis,
};

export const TYPE_NAMES: Record<Item["type"], string> = {
  root: "Everything",
  catalog: "Catalog",
  schema: "Schema",
  folder: "Written by one folder of code",
  name: "Named alike",
  stage: "Equally far from the start",
  rest: "Folded to fit",
  dataset: "Dataset",
};

/** A group takes the colour of what it holds, unless it only stands at the edge of the picture. */
export function kindOfItem({ type, dataset, outside }: Item): Kind {
  if (dataset) return dataset.kind;
  if (type === "catalog" || type === "schema") return type;
  return type === "rest" || outside ? "schema" : "table";
}

export const iconOfItem = ({ type }: Item): IconNode | undefined => ICONS[type];

/** Its place, as far out as it takes to tell it from a card of the same title. */
function placeOf({ item, within }: Card, namesakes: Card[]): string {
  const { group } = item;
  const parent = item.place ?? within.findLast(({ type }) => type !== "name")?.title ?? "";
  if (!group || namesakes.length < 2) return parent;
  const places = (of: typeof group) => [
    ...(item.dataset ? [of.schema.name] : []),
    ...(item.type === "catalog" ? [] : [catalogLabel(of.catalog, of.source)]),
    shortName(of.source.name),
  ];
  const others = namesakes.flatMap((card) => (card.item !== item && card.item.group) || []);
  const telling = places(group).findIndex((place, at) =>
    others.every((x) => places(x)[at] !== place),
  );
  return telling < 0 ? places(group).join(" · ") : (places(group)[telling] ?? "");
}

/** `namesakes` are the cards with its title, itself among them. */
export function captionOfCard(card: Card, namesakes: Card[]): Caption {
  const { item } = card;
  const { title, outside, dataset } = item;
  const place = placeOf(card, namesakes);
  const kind = kindOfItem(item);
  if (dataset) {
    const subtitle = [outside && "Outside", place].filter(Boolean).join(" · ");
    return { kind, title, subtitle, name: dataset.name };
  }
  const amount = outside ? `${formatCount(item.count)} outside` : counted(item.count, "dataset");
  const placed = place ? `${amount} in ${place}` : amount;
  const subtitle = namesakes.length > 1 ? placed : amount;
  return { kind, icon: iconOfItem(item), title, subtitle, name: `${title}, ${placed}` };
}
