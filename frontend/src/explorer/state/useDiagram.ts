import { useMemo } from "preact/hooks";
import type { Gap, GraphNode } from "../../api/types";
import { makeMeasure } from "../canvas/fonts";
import { keyOf } from "../collections";
import { datasetsOn, type FetchedGraph } from "../model/fetched";
import { applyFilters, without } from "../model/filters";
import { findHighlight, type Highlight } from "../model/highlight";
import { findHint, type Hint } from "../model/hints";
import { chooseRows, type Rows } from "../model/rows";
import { inScope } from "../model/scope";
import { tinted } from "../model/tints";
import { DIRECTIONS, pathKey, type View } from "../model/view";
import { buildVisible, type VisibleGraph } from "../model/visible";
import type { Scene } from "../scene/types";
import { type Room, widthIn } from "./folding";
import type { Lineage } from "./Loader";
import { foldTrace, UNFOLDED } from "./traceFolding";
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
  /** How many datasets and columns of a trace are left out so that it fits. */
  folded: { datasets: number; columns: number };
  hint: Hint | null;
  gaps: Gap[];
  scene: Scene;
}

/** Runs the stages from answers to a scene, each only when its own input has changed. */
export function useDiagram(
  lineage: Lineage,
  view: View,
  selected: string | null,
  growable: boolean,
  room: Omit<Room, "measure">,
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
  const { candidates, hiddenCount, graphWithout } = useMemo(() => {
    const scoped = inScope(fetched, scope, only, lineage.depths);
    const filtered = applyFilters(scoped, hidden, fetched);
    const sides = DIRECTIONS.filter((side) => growable && !only && [side, "both"].includes(scope));
    const drawn = (nodes: GraphNode[]) =>
      nodes.filter((node) => node.kind !== "process" || node.type !== "definition").length;
    const graphWithout = (skipped: ReadonlySet<string>) => {
      const rest = without(filtered, skipped, fetched.anchors);
      const plain = buildVisible(
        fetched,
        rest,
        sides,
        ({ id }) => processes || marks.nodes.has(id),
      );
      return colour ? tinted(plain, colour, fetched) : { graph: plain, key: [] };
    };
    const hiddenCount = drawn(scoped.nodes) - drawn(filtered.nodes);
    return { candidates: scoped.nodes, hiddenCount, graphWithout };
  }, [fetched, scope, only, hidden, growable, processes, marked, colour]);

  const fold = useMemo(() => {
    if (!only || arrived.length === 0) return UNFOLDED;
    const ends = paths.flatMap(({ dataset, to }) => [dataset, to?.dataset ?? dataset]);
    const kept = new Set([fetched.anchor.id, ...ends, ...marks.nodes.keys()]);
    return foldTrace(
      { highlight: only, columns, kept, graphWithout: (skipped) => graphWithout(skipped).graph },
      { ...room, measure: makeMeasure() },
      view.wholePath,
    );
  }, [graphWithout, arrived, view.wholePath]);
  const { graph, key } = useMemo(() => graphWithout(fold.skipped), [graphWithout, fold]);

  const rows = useMemo(() => {
    const chosen = new Map<string, Rows>();
    for (const id of open) {
      if (!graph.nodes.has(id)) continue;
      const isCut = (onlyPath || onTrace.has(id)) && !uncut.includes(id);
      const all = columns.get(id) ?? [];
      chosen.set(id, chooseRows(id, all, paging.get(id), highlight, isCut ? fold : null));
    }
    return chosen;
  }, [graph, open, columns, paging, highlight, onlyPath, onTrace, uncut, fold]);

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
    room: widthIn(room),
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
    folded: {
      datasets: fold.skipped.size,
      columns: [...rows.values()].reduce((sum, { unlisted }) => sum + unlisted, 0),
    },
    hint,
    gaps,
    scene,
  };
}
