import { useLayoutEffect, useState } from "preact/hooks";
import type { Stage } from "../canvas/Stage";
import type { Scene } from "../scene/types";
import type { Exploration } from "./useExploration";

/** Gives a function that centres a node or a column, once its card has opened to show it. */
export function useFinding({ choose, busy }: Exploration, scene: Scene, stage: Stage | null) {
  const [sought, setSought] = useState<{ node: string; column: string | null } | null>(null);

  useLayoutEffect(() => {
    if (!sought || busy) return;
    const hotspots = scene.figures.get(sought.node)?.hotspots ?? [];
    const row = hotspots.find(
      ({ part }) => part.type === "column" && part.column === sought.column,
    );
    const found = row ?? hotspots[0];
    if (found) stage?.centreOn(found.box);
    setSought(null);
  }, [sought, scene, busy]);

  return (node: string, column: string | null) => {
    if (column !== null) choose({ dataset: node, column }, { whole: false, adding: false });
    setSought({ node, column });
  };
}
