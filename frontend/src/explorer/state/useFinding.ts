import { useLayoutEffect, useState } from "preact/hooks";
import type { Stage } from "../canvas/Stage";
import type { Scene } from "../scene/types";
import type { Exploration } from "./useExploration";

export interface Sought {
  node: string;
  column: string | null;
  /** Given if the view may be hiding it, to name it by. */
  label?: string;
  /** The camera stays, if it is in sight. */
  gently?: boolean;
}

/**
 * `find` centres a node or a column, once it has arrived and its card has opened to show it.
 * `expect` only brings a node into sight. `missed` is what it could not show, because the direction, a filter or a trace hides it.
 */
export function useFinding({ choose, busy }: Exploration, scene: Scene, stage: Stage | null) {
  const [sought, setSought] = useState<Sought | null>(null);
  const [missed, setMissed] = useState<Sought | null>(null);

  useLayoutEffect(() => {
    if (!sought || busy) return;
    const hotspots = scene.figures.get(sought.node)?.hotspots ?? [];
    const row = hotspots.find(
      ({ part }) => part.type === "column" && part.column === sought.column,
    );
    const found = row ?? hotspots[0];
    if (found) stage?.[sought.gently ? "reveal" : "centreOn"](found.box);
    setMissed(found || !sought.label ? null : sought);
    setSought(null);
  }, [sought, scene, busy]);

  const find = (node: string, column: string | null, label?: string) => {
    if (column !== null) choose({ dataset: node, column }, { whole: false, adding: false });
    setSought({ node, column, label });
  };
  const expect = (node: string, label: string) =>
    setSought({ node, column: null, label, gently: true });
  const isStillMissed = missed && !scene.figures.has(missed.node);
  return { find, expect, missed: isStillMissed ? missed : null, dismiss: () => setMissed(null) };
}
