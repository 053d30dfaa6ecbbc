import { useLayoutEffect, useRef } from "preact/hooks";
import type { Stage } from "../canvas/Stage";
import type { Diagram } from "./useDiagram";
import type { Exploration } from "./useExploration";

/**
 * Brings a newly opened card into sight. Gives a function that keeps a
 * node in sight, and with it the path that it lies on.
 */
export function useFollowing({ steady }: Exploration, diagram: Diagram, stage: Stage | null) {
  const { scene, highlight } = diagram;
  const keepInSight = (node: string) => {
    const figure = scene.figures.get(node);
    if (!figure) return;
    if (highlight?.datasets.has(node)) {
      const cards = [...highlight.datasets].flatMap((id) => scene.figures.get(id)?.box ?? []);
      stage?.follow(cards, figure.box);
    } else stage?.reveal(figure.hotspots[0]?.box ?? figure.box);
  };

  const shown = useRef(scene);
  useLayoutEffect(() => {
    const [before, now] = [shown.current, scene].map(({ figures }) => figures.get(steady ?? ""));
    shown.current = scene;
    const opened = now?.rows?.cut === false && before?.rows?.cut !== false;
    if (opened) stage?.reveal(now.box);
  }, [scene]);

  return keepInSight;
}
