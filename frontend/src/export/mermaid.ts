import { api } from "../api/client";
import type { ChartBox } from "../api/types";
import type { VisibleGraph, VisibleNode } from "../explorer/model/visible";
import { captionOf } from "../explorer/scene/metrics";

/** What the explorer has drawn, as a Mermaid flowchart. The server writes the text. */
export function mermaidFile({ centre, nodes, links }: VisibleGraph, gap_count: number) {
  const styleOf = ({ id, shape }: VisibleNode): ChartBox["style"] => {
    if (id === centre) return "anchor";
    return shape === "card" ? null : shape === "pill" ? "process" : "unknown";
  };
  const boxes = [...nodes.values()].map((node) => {
    const { title, subtitle } = captionOf(node);
    return { id: node.id, lines: [title, subtitle].filter(Boolean), style: styleOf(node) };
  });
  const arrows = links.map(({ source, target, style }) => ({
    ...{ source, target },
    dotted: style === "stale" || style === "indirect",
  }));
  return api.postForFile("export/mermaid", { boxes, arrows, gap_count });
}
