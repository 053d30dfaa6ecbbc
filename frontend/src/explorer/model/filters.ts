import { catalogLabel, sourceLook } from "../../api/sources";
import type { GraphNode, Ref } from "../../api/types";
import { KINDS } from "../../ui/kinds";
import { groupBy, keyOf, reach, uniqueBy } from "../collections";
import type { FetchedGraph } from "./fetched";
import type { Step, Subgraph } from "./scope";
import { FACETS, type Facet, type View } from "./view";

export interface FacetOption extends Ref {
  count: number;
}

type Labels = FetchedGraph["labels"];

/** Stands for no owner, or no tag. */
export const NONE = "(none)";

/** A dataset may have several owners and tags. A facet that says nothing of a node gives none. */
export function facetValues(node: GraphNode, facet: Facet, labels: Labels): Ref[] {
  if (node.kind === "restricted") return [];
  if (node.kind === "process") {
    return facet === "workspace" && node.type !== "definition" ? [node.workspace] : [];
  }
  switch (facet) {
    case "catalog":
      return [{ id: node.catalog.id, name: catalogLabel(node.catalog, node.source) }];
    case "schema":
      return [{ id: node.schema.id, name: placeOf(node) }];
    case "volume":
      return node.kind === "volume" ? [node] : [];
    case "workspace":
      return [];
    case "kind":
      return [{ id: node.kind, name: KINDS[node.kind].label }];
    case "platform": {
      const { platform, platform_name } = sourceLook(node.source.name);
      return [{ id: platform, name: platform_name }];
    }
    default: {
      const names = labels[node.id]?.[`${facet}s`] ?? [];
      return names.length > 0
        ? names.map((name) => ({ id: name, name }))
        : [{ id: NONE, name: `No ${facet}` }];
    }
  }
}

/** Where a dataset lives, such as `retail.gold`. */
export function placeOf(dataset: { source?: Ref; catalog: Ref; schema: Ref }): string {
  const [catalog, schema] = [catalogLabel(dataset.catalog, dataset.source), dataset.schema.name];
  if (!schema || schema === "/") return catalog;
  const isFolder = schema.includes("/") || dataset.catalog.name.includes("/");
  return isFolder ? `${catalog}/${schema.replace(/^\//, "")}` : `${catalog}.${schema}`;
}

export function facetOptions(nodes: GraphNode[], facet: Facet, labels: Labels): FacetOption[] {
  const values = nodes.flatMap((node) => facetValues(node, facet, labels));
  return [...groupBy(values, (value) => value.id)]
    .map(([id, alike]) => ({ id, name: alike[0]?.name ?? "", count: alike.length }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** Hides unticked nodes, except the anchor. */
export function applyFilters(
  graph: Subgraph,
  unticked: View["hidden"],
  { anchors, labels }: Pick<FetchedGraph, "anchors" | "labels">,
): Subgraph {
  const isUnticked = (node: GraphNode) =>
    FACETS.some((facet) => {
      const values = unticked[facet].length > 0 ? facetValues(node, facet, labels) : [];
      return values.length > 0 && values.every(({ id }) => unticked[facet].includes(id));
    });
  const hidden = graph.nodes.filter((node) => !anchors.has(node.id) && isUnticked(node));
  return without(graph, new Set(hidden.map(({ id }) => id)), anchors);
}

/** An indirect step joins the neighbours of each hidden node. */
export function without(
  { nodes, steps }: Subgraph,
  hidden: ReadonlySet<string | null>,
  anchors: Set<string>,
): Subgraph {
  if (hidden.size === 0) return { nodes, steps };

  const shown = (id: string | null) => (hidden.has(id) ? null : id);
  const direct = steps.flatMap((step): Step[] => {
    const [source, target] = [shown(step.source), shown(step.target)];
    if (source === step.source && target === step.target) {
      return [hidden.has(step.process) ? { ...step, process: null, indirect: true } : step];
    }
    return anchors.has(step.process ?? "") ? [{ ...step, source, target }] : [];
  });
  const running = new Set(direct.map((step) => step.process));
  const stays = (node: GraphNode) =>
    node.kind === "process" ? running.has(node.id) || anchors.has(node.id) : !hidden.has(node.id);
  return { nodes: nodes.filter(stays), steps: [...direct, ...bridges(steps, hidden, anchors)] };
}

function bridges(steps: Step[], hidden: ReadonlySet<string | null>, anchors: Set<string>): Step[] {
  const leaving = groupBy(steps, (step) => step.source);
  const entries = steps.filter(
    ({ source, target, process }) =>
      source !== null && !hidden.has(source) && hidden.has(target) && !anchors.has(process ?? ""),
  );
  const found = entries.flatMap((entry) => {
    const passed = reach([entry], ({ target }) =>
      hidden.has(target) ? (leaving.get(target) ?? []) : [],
    );
    return [...passed]
      .filter(({ target }) => target !== null && target !== entry.source && !hidden.has(target))
      .map((exit): Step => {
        const edges = [...entry.edges, ...exit.edges];
        return { source: entry.source, target: exit.target, process: null, edges, indirect: true };
      });
  });
  return uniqueBy(found, (step) => keyOf(step.source, step.target));
}
