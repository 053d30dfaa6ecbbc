/** Builds answers of the server from a few lines of text. */
import type {
  DatasetNode,
  Flow,
  FlowType,
  Graph,
  GraphEdge,
  ProcessNode,
} from "../../src/api/types";
import { mergeAnswers } from "../../src/explorer/model/fetched";
import { applyFilters } from "../../src/explorer/model/filters";
import { inScope } from "../../src/explorer/model/scope";
import { DIRECTIONS, NOTHING_HIDDEN, type View } from "../../src/explorer/model/view";
import { buildVisible, type VisibleGraph } from "../../src/explorer/model/visible";
import { captionOf } from "../../src/explorer/scene/metrics";
import type { Measure } from "../../src/explorer/scene/text";

export const measure: Measure = (text, font) => [...text].length * font.size * 0.55;

const ref = (name: string) => ({ id: name, name });

/** Its schema is the first letter of its name. */
function dataset(name: string, edges: GraphEdge[]): DatasetNode {
  const adjacent = (near: "source" | "target", far: "source" | "target") =>
    new Set(
      edges.filter((edge) => edge[near] === name && edge[far] !== name).map((edge) => edge[far]),
    ).size;
  return {
    ...ref(name),
    kind: "table",
    label: name,
    source: ref("warehouse"),
    catalog: ref("shop"),
    schema: ref(name.charAt(0)),
    format: null,
    dropped: false,
    reference: false,
    can_modify: false,
    direction: null,
    distance: 0,
    column_count: 0,
    upstream_count: adjacent("target", "source"),
    downstream_count: adjacent("source", "target"),
    folded_upstream: 0,
    folded_downstream: 0,
  };
}

function process(name: string): ProcessNode {
  return {
    ...ref(name),
    kind: "process",
    type: name === "view" ? "definition" : "job",
    label: name,
    workspace: ref(`${name} workspace`),
    parent: null,
    latest_run: null,
    direction: "downstream",
    distance: 1,
  };
}

/** Each line is a source, a process and a target. The process `view` is a definition. */
export function answer(
  anchor: string,
  lines: string[],
  changes: Record<string, Partial<DatasetNode>> = {},
): Graph {
  const edges = [...new Set(lines)].map((line): GraphEdge => {
    const [source = null, process = null, target = null] = line.split(" ");
    return { id: line, source, process, target, origin: "event", stale: false };
  });
  const processes = new Set(edges.flatMap((edge) => edge.process ?? []));
  const names = new Set([
    anchor,
    ...edges.flatMap((edge) => [edge.source ?? "", edge.target ?? ""]),
  ]);
  const datasets = [...names]
    .filter((name) => !processes.has(name))
    .map((name) => ({ ...dataset(name, edges), ...changes[name] }));
  const nodes = [...datasets, ...[...processes].map(process)];
  return { anchor, nodes, edges, hidden: 0, truncated: false, complete: true, gaps: [] };
}

/** From `a.x` to `b.y`; to `b` alone for a row influence. */
export function flow(from: string, to: string, type: FlowType = "IDENTITY"): Flow {
  const [[dataset = "", column = ""], [target = "", written = null]] = [
    from.split("."),
    to.split("."),
  ];
  return {
    source: { dataset, column },
    target: { dataset: target, column: written },
    type,
    expression: null,
    line: null,
    masking: false,
    manual: false,
    process: null,
  };
}

export function visible(
  graph: Graph,
  scope: View["scope"] = "both",
  hidden: Partial<View["hidden"]> = {},
): VisibleGraph {
  const fetched = mergeAnswers(graph, []);
  const scoped = inScope(fetched, scope, null);
  const filtered = applyFilters(scoped, { ...NOTHING_HIDDEN, ...hidden }, fetched);
  return buildVisible(fetched, filtered, DIRECTIONS);
}

/** Each link as `a > b`, or as `a ~ b` when it is indirect. */
export function drawn({ nodes, links }: VisibleGraph): string[] {
  const title = (id: string) => {
    const node = nodes.get(id);
    return node ? captionOf(node).title : `missing ${id}`;
  };
  return links
    .map(
      ({ source, target, style }) =>
        `${title(source)} ${style === "indirect" ? "~" : ">"} ${title(target)}`,
    )
    .sort();
}
