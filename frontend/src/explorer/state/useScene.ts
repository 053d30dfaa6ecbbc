import { useMemo } from "preact/hooks";
import { useTheme } from "../../ui/session";
import { cssToken } from "../../ui/theme";
import { makeMeasure } from "../canvas/fonts";
import { layOut } from "../layout/layout";
import type { Layout, LayoutInput } from "../layout/types";
import { withTaut } from "../model/visible";
import { sizeNode } from "../scene/metrics";
import { makePalette } from "../scene/palette";
import { composeScene } from "../scene/scene";
import type { StrokeInput } from "../scene/strokes";
import type { Scene } from "../scene/types";

export type Picture = Omit<StrokeInput, "layout" | "palette" | "measure"> &
  Pick<LayoutInput, "unroll" | "leastGutter" | "stretch" | "room">;

/** Sizes, places and draws a visible graph. The layout runs again only if a size has changed. */
export function useScene(picture: Picture): { scene: Scene; layout: Layout } {
  const { graph, rows, flows, influences, highlight, marks, selected, onlyPath } = picture;
  const { unroll, leastGutter, stretch, room } = picture;
  const theme = useTheme();
  const palette = useMemo(() => makePalette(cssToken), [theme]);
  const measure = useMemo(makeMeasure, []);

  const nodes = useMemo(
    () =>
      [...graph.nodes.values()].map((node) => sizeNode(node, rows.get(node.id) ?? null, measure)),
    [graph, rows, measure],
  );
  const sizes = useMemo(
    () => nodes.map(({ width, height, port }) => [width, height, port]).join(),
    [nodes],
  );
  const layout = useMemo(() => {
    const links = withTaut(graph.links, (id) => rows.has(id));
    return layOut({
      nodes,
      links,
      anchor: graph.centre,
      unroll,
      leastGutter,
      stretch,
      room,
      framed: onlyPath,
    });
  }, [graph, sizes, unroll, leastGutter, stretch, room, onlyPath]);

  const scene = useMemo(
    () => composeScene({ ...picture, layout, palette, measure }),
    [graph, layout, rows, flows, influences, highlight, marks, selected, onlyPath, palette],
  );
  return { scene, layout };
}
