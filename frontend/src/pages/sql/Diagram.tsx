import type { Graph, GraphColumns } from "../../api/types";
import { Loaded } from "../../ui/States";
import { useModule } from "../../ui/useModule";

/** A graph inside a card. The page does not wait for Cytoscape. */
export function Diagram(props: { graph: Graph; columns: GraphColumns }) {
  const module = useModule(() => import("../../explorer/GraphPreview"));
  return (
    <div class="sql-diagram">
      <Loaded resource={module}>{({ GraphPreview }) => <GraphPreview {...props} />}</Loaded>
    </div>
  );
}
