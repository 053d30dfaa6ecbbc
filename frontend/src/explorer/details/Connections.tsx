import { ArrowRightFromLine, ArrowRightToLine } from "lucide";
import { LongName } from "../../pages/parts/LongName";
import { Icon } from "../../ui/Icon";
import { lookUp } from "../collections";
import type { VisibleGraph } from "../model/visible";
import { captionOf } from "../scene/metrics";
import { Section } from "./parts";
import type { Selection } from "./selection";

interface ConnectionsProps {
  node: string;
  graph: VisibleGraph;
  onSelect: (selection: Selection) => void;
}

/** A node's edges as a list, since a line cannot be reached by keyboard. */
export function Connections({ node, graph, onSelect }: ConnectionsProps) {
  const real = graph.links.filter(({ edges }) => edges.length > 0);
  const links = [
    ...real.filter(({ target }) => target === node),
    ...real.filter(({ source, target }) => source === node && target !== node),
  ];
  if (links.length === 0) return null;
  return (
    <Section title="Edges in the diagram" count={links.length}>
      <ul class="drawer-rows">
        {links.map(({ id, source, target, edges }) => {
          const incoming = target === node;
          const other = captionOf(lookUp(graph.nodes, incoming ? source : target));
          return (
            <li key={id}>
              <button
                type="button"
                class="drawer-row"
                title={other.name}
                onClick={() => onSelect({ type: "edge", id, edges })}
              >
                <Icon icon={incoming ? ArrowRightToLine : ArrowRightFromLine} size={14} />
                <span class="drawer-name">
                  <span class="muted">{incoming ? "From" : "To"}</span>{" "}
                  <LongName name={other.title} />
                </span>
              </button>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
