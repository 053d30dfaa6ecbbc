/** Colours cards by their kind, platform, owner or tag. */
import { KINDS, type KindStyle } from "../../ui/kinds";
import type { FetchedGraph } from "./fetched";
import { facetOptions, facetValues, NONE } from "./filters";
import type { Trait } from "./view";
import type { VisibleGraph } from "./visible";

type Tone = KindStyle["tone"];

/** The commonest values get these, in this order. The rest are grey. */
const TONES: Tone[] = ["table", "volume", "view", "dashboard", "process", "stream"];

/** A card with several values takes the commonest one's colour, and names them all. */
export function tinted(
  graph: VisibleGraph,
  trait: Trait,
  { nodes: all, labels }: FetchedGraph,
): { graph: VisibleGraph; key: { name: string; tone: Tone }[] } {
  // Counted before filtering, so that a filter changes no colour.
  const ranked = facetOptions([...all.values()], trait, labels)
    .filter(({ id }) => id !== NONE)
    .sort((a, b) => b.count - a.count);
  const key = new Map<string, Tone>();
  const nodes = new Map(graph.nodes);
  for (const node of graph.nodes.values()) {
    if (node.shape !== "card") continue;
    const values = facetValues(node.dataset, trait, labels);
    const rank = ranked.findIndex(({ id }) => values.some((value) => value.id === id));
    const first = ranked[rank];
    if (!first) continue;
    const tone = trait === "kind" ? KINDS[node.dataset.kind].tone : TONES[rank];
    key.set(tone ? first.name : "Others", tone ?? "neutral");
    const text = trait === "kind" ? "" : values.map(({ name }) => name).join(", ");
    nodes.set(node.id, { ...node, tint: { tone: tone ?? "neutral", text } });
  }
  return { graph: { ...graph, nodes }, key: [...key].map(([name, tone]) => ({ name, tone })) };
}
