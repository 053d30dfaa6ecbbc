import { useEffect, useRef } from "preact/hooks";
import type { Graph, GraphColumns } from "../../api/types";
import { Loaded } from "../../ui/States";
import { useModule } from "../../ui/useModule";

interface DiagramProps {
  graph: Graph;
  columns: GraphColumns;
  /** Scrolls the page until all of it shows. */
  reveal: boolean;
}

/** A graph inside a card. The editor does not wait for Cytoscape. */
export function Diagram({ reveal, ...given }: DiagramProps) {
  const module = useModule(() => import("../../explorer/GraphPreview"));
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (reveal) frame.current?.scrollIntoView({ block: "nearest" });
  }, [given.graph]);
  return (
    <div ref={frame} class="sql-diagram">
      <Loaded resource={module}>{({ GraphPreview }) => <GraphPreview {...given} />}</Loaded>
    </div>
  );
}
