import { useState } from "preact/hooks";
import { useFileEdits } from "../../api/overview";
import { REFRESH_MS, usePolling } from "../../api/usePolling";
import { type Resource, useLoad } from "../../api/useResource";
import { toastError } from "../../ui/toast";
import type { Press } from "../canvas/Canvas";
import { keyOf, toggled } from "../collections";
import {
  type ColumnPath,
  type ColumnRef,
  columnKey,
  type Growth,
  growthKey,
  outlookKey,
  pathsWithout,
  traceOf,
  type View,
  withGrowth,
  withOpen,
  withPaging,
  withPaths,
} from "../model/view";
import type { Hotspot, Scene } from "../scene/types";
import type { Lineage, Loader } from "./Loader";

/** A view, what the server says about it, and the ways to change it. */
export interface Exploration {
  view: View;
  resource: Resource<Lineage>;
  busy: boolean;
  /** The node that the user last acted on, which must stay where it is. */
  steady: string | null;
  change: (update: (view: View) => View, steady?: string) => void;
  grow: (growth: Growth) => void;
  /** How many edits the user has made to the lineage, such as adding a manual link. */
  revision: number;
  /** Fetches everything again, after an edit to the lineage. */
  revise: () => void;
  /** Follows a column among the open cards, or with `whole` all the way. */
  choose: (column: Omit<ColumnPath, "whole">, how: { whole: boolean; adding: boolean }) => void;
  setExternal: (external: boolean) => void;
  setHealth: (health: boolean) => void;
  findColumn: (dataset: string, query: string) => void;
  /** Handles a press on anything inside a card. */
  pressPart: (hotspot: Hotspot, press: Press, scene: Scene) => void;
}

export function useExploration(initial: View, loader: Loader): Exploration {
  const [{ view, steady }, setState] = useState({ view: initial, steady: null as string | null });
  const [waiting, setWaiting] = useState(0);
  const [revision, setRevision] = useState(0);

  const { depths, growth: grown, open } = view;
  const outlook = keyOf(outlookKey(view), view.health, view.ownLines);
  const key = keyOf(depths.upstream, depths.downstream, outlook, ...grown.map(growthKey), ...open);
  const resource = useLoad(keyOf(key, revision), () => loader.load(view), { keepPrevious: true });

  const reload = () => {
    loader.forget();
    resource.reload();
  };
  usePolling({ ...resource, reload }, view.health && !view.asOf, REFRESH_MS);

  const change: Exploration["change"] = (update, node) =>
    setState((state) => ({ view: update(state.view), steady: node ?? null }));

  // A request that fails leaves the view as it was, so that the user can try again.
  const after = <T>(request: Promise<T>, apply: (answer: T) => void) => {
    setWaiting((count) => count + 1);
    request.then(apply, toastError).finally(() => setWaiting((count) => count - 1));
  };

  const grow = (growth: Growth) =>
    after(loader.grow(growth, view), () =>
      change((now) => withGrowth(now, growth), growth.dataset),
    );

  const revise = () => {
    loader.forget();
    setRevision((count) => count + 1);
  };
  useFileEdits(revise);

  const choose: Exploration["choose"] = (column, { whole, adding }) => {
    const path = { ...column, whole };
    // It is chosen at once, so that a Shift-click while it loads adds to it.
    change((now) => {
      const chosen = withPaths(now, adding ? [...pathsWithout(now.paths, column), path] : [path]);
      return whole ? chosen : withOpen(chosen, [column.dataset]);
    }, column.dataset);
    if (!whole) return;
    const ifChosen = (update: (now: View) => View) =>
      change((now) => (now.paths.includes(path) ? update(now) : now), column.dataset);
    const request = loader.trace(path, view);
    request.catch(() =>
      ifChosen((now) =>
        withPaths(now, [...pathsWithout(now.paths, column), { ...path, whole: false }]),
      ),
    );
    after(request, () =>
      ifChosen((now) => {
        const isFirst = now.growth.every(({ kind }) => kind !== "trace");
        const framed = isFirst ? { ...now, onlyPath: true, uncut: [] } : now;
        return withGrowth(framed, traceOf(column));
      }),
    );
  };

  const setExternal = (external: boolean) => change((now) => ({ ...now, external }));

  const setHealth = (health: boolean) => {
    // Runs may have ended since the diagram was fetched.
    if (health) loader.forget();
    change((now) => ({ ...now, health }));
  };

  const pressColumn = (column: ColumnRef, { strong, adding }: Press) => {
    const chosen = view.paths.some((path) => columnKey(path) === columnKey(column));
    // Ending a trace moves the cards, so the first half of a double click must not do it.
    const isTracing = view.paths.some(({ whole }) => whole);
    if (adding && chosen && !strong) {
      change((now) => withPaths(now, pathsWithout(now.paths, column)), column.dataset);
    } else if (strong || adding || !isTracing) {
      // A column that is added to a selection is traced as far as the others are.
      choose(column, { whole: strong || isTracing, adding });
    }
  };

  const pressPart: Exploration["pressPart"] = ({ node: { id }, part }, press, scene) => {
    const rows = scene.figures.get(id)?.rows;
    const pager = rows?.pager;
    if (
      part.type === "rest" ||
      (part.type === "toggle" && (rows?.cut || view.uncut.includes(id)))
    ) {
      change((now) => ({ ...now, uncut: toggled(now.uncut, id) }), id);
    } else if (part.type === "toggle")
      change((now) => ({ ...now, open: toggled(now.open, id) }), id);
    else if (part.type === "more") grow({ kind: "hop", dataset: id, direction: part.direction });
    else if (part.type === "column") pressColumn({ dataset: id, column: part.column }, press);
    else if (part.type === "page" && pager) {
      change(
        (now) => withPaging(now, id, { query: pager.query, page: pager.page + part.step }),
        id,
      );
    }
  };

  const findColumn = (dataset: string, query: string) =>
    change((now) => withPaging(now, dataset, { query, page: 0 }), dataset);

  const busy = waiting > 0 || resource.loading;
  return {
    view,
    resource,
    busy,
    steady,
    change,
    grow,
    revision,
    revise,
    choose,
    setExternal,
    setHealth,
    findColumn,
    pressPart,
  };
}
