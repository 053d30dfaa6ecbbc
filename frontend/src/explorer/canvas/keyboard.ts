/** Moves the focus about the diagram. */
import { centreOf, type Point } from "../geometry";
import type { Figure, Hotspot, Scene } from "../scene/types";

export const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** Up and down pass every control of a rank; left and right follow an edge where there is one. */
export function hotspotToward(scene: Scene, from: Hotspot, step: Point): Hotspot | undefined {
  const figures = [...scene.figures.values()];
  const own = scene.figures.get(from.node.id);
  if (!own) return undefined;
  if (step.y !== 0) {
    const inRank = figures
      .filter(({ rank }) => rank === own.rank)
      .sort((a, b) => a.box.y - b.box.y)
      .flatMap((figure) => figure.hotspots);
    return inRank[inRank.indexOf(from) + step.y];
  }
  const linked = new Set(
    scene.strokes
      .filter(({ curved, standsIn }) => !curved || standsIn)
      .filter(({ source, target }) => [source, target].includes(own.node.id))
      .flatMap(({ source, target }) => [source, target]),
  );
  const ahead = (figure: Figure) => (figure.rank - own.rank) * step.x;
  const aside = (figure: Figure) =>
    Math.abs(centreOf(figure.hotspots[0]?.box ?? figure.box).y - centreOf(from.box).y);
  const unlinked = (figure: Figure) => Number(!linked.has(figure.node.id));
  const [next] = figures
    .filter((figure) => ahead(figure) > 0)
    .sort((a, b) => unlinked(a) - unlinked(b) || ahead(a) - ahead(b) || aside(a) - aside(b));
  return next?.hotspots[0];
}
