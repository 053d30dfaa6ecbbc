import { useMemo } from "preact/hooks";
import type { Direction, Gap, GraphNode, Trace } from "../../api/types";
import { keyOf } from "../collections";
import { datasetsOn, type FetchedGraph } from "../model/fetched";
import { applyFilters } from "../model/filters";
import { findHighlight, type Highlight } from "../model/highlight";
import { findHint, type Hint } from "../model/hints";
import { chooseRows, type Rows } from "../model/rows";
import { inScope } from "../model/scope";
import { tinted } from "../model/tints";
import { DIRECTIONS, pathKey, type View } from "../model/view";
import { buildVisible, type VisibleGraph } from "../model/visible";
import type { Scene } from "../scene/types";
import type { Lineage } from "./Loader";
import { useScene } from "./useScene";

export interface Diagram {
  /** The nodes that the filter menus take their options from. */
  candidates: GraphNode[];
  labels: FetchedGraph["labels"];
  hiddenCount: number;
  /** What each colour of the cards means. */
  key: ReturnType<typeof tinted>["key"];
  graph: VisibleGraph;
  highlight: Highlight | null;
  /** The keys of the chosen columns whose whole paths have arrived. */
  traced: string[];
  /** Nothing but the chosen columns' paths is drawn. */
  onlyPath: boolean;
  hint: Hint | null;
  gaps: Gap[];
  scene: Scene;
}

/** About how much width a card of a trace takes, with the gutter beside it. */
const CARD_PITCH = 290;

/** How many datasets its longest path has, at the least. */
function lengthOf({ nodes }: Trace): number {
  const reach = (side: Direction) =>
    nodes.reduce((most, x) => (x.direction === side ? Math.max(most, x.distance) : most), 0);
  return reach("upstream") + 1 + reach("downstream");
}

/** Runs the stages from answers to a scene, each only when its own input has changed. */
export function useDiagram(
  lineage: Lineage,
  view: View,
  selected: string | null,
  growable: boolean,
  room: number,
): Diagram {
  const { fetched, columns, flows, traces, marks } = lineage;
  const { scope, hidden, paths, paging, influences, processes, uncut, colour } = view;
  const arrived = useMemo(
    () => paths.flatMap((path) => (path.whole && traces.get(pathKey(path))) || []),
    [paths, traces],
  );
  const onTrace = useMemo(() => new Set(arrived.flatMap(datasetsOn)), [arrived]);
  const open = useMemo(
    () => new Set([...view.open, ...onTrace].filter((id) => columns.has(id))),
    [view.open, onTrace, columns],
  );
  const highlight = useMemo(
    () => findHighlight(paths, { nearby: flows, open, traces, influences }),
    [paths, flows, open, traces, influences],
  );

  // Until the first trace arrives, the diagram stays as it was.
  const onlyPath = view.onlyPath && (arrived.length > 0 || !paths.some(({ whole }) => whole));
  const only = onlyPath ? highlight : null;
  // A badge has no room for a mark.
  const marked = keyOf(...marks.nodes.keys());
  const { candidates, hiddenCount, graph, key } = useMemo(() => {
    const scoped = inScope(fetched, scope, only, lineage.depths);
    const filtered = applyFilters(scoped, hidden, fetched);
    const sides = DIRECTIONS.filter((side) => growable && !only && [side, "both"].includes(scope));
    const drawn = (nodes: GraphNode[]) =>
      nodes.filter((node) => node.kind !== "process" || node.type !== "definition").length;
    const plain = buildVisible(
      fetched,
      filtered,
      sides,
      ({ id }) => processes || marks.nodes.has(id),
    );
    return {
      candidates: scoped.nodes,
      hiddenCount: drawn(scoped.nodes) - drawn(filtered.nodes),
      ...(colour ? tinted(plain, colour, fetched) : { graph: plain, key: [] }),
    };
  }, [fetched, scope, only, hidden, growable, processes, marked, colour]);

  const isLong = onlyPath && arrived.some((trace) => lengthOf(trace) * CARD_PITCH > room);
  const rows = useMemo(() => {
    const chosen = new Map<string, Rows>();
    for (const id of open) {
      if (!graph.nodes.has(id)) continue;
      const cut = (onlyPath || onTrace.has(id)) && !uncut.includes(id);
      const own = chooseRows(id, columns.get(id) ?? [], paging.get(id), highlight, cut);
      chosen.set(id, { ...own, narrow: cut && isLong });
    }
    return chosen;
  }, [graph, open, columns, paging, highlight, onlyPath, onTrace, uncut, isLong]);

  const unroll = scope === "upstream" ? "upstream" : "downstream";
  const { scene } = useScene({
    graph,
    rows,
    flows,
    influences,
    highlight,
    marks,
    selected,
    onlyPath,
    unroll,
    room,
  });
  const gaps = [...[fetched, ...arrived].flatMap((answer) => answer.gaps), ...lineage.overlayGaps];
  // A trace shows one column's story, which a hint about two whole tables is no part of.
  const hint = useMemo(
    () => (arrived.length > 0 ? null : findHint(graph, flows, open)),
    [graph, flows, open, arrived],
  );
  const traced = paths.filter((path) => path.whole && traces.has(pathKey(path))).map(pathKey);
  return {
    candidates,
    labels: fetched.labels,
    hiddenCount,
    graph,
    key,
    highlight,
    traced,
    onlyPath,
    hint,
    gaps,
    scene,
  };
}
