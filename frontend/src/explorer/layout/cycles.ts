import { lookUp } from "../collections";
import type { Arc, LayoutInput, Vertex } from "./types";

/** Builds the graph to be ranked, with every link that closes a cycle turned round. */
export function breakCycles(input: LayoutInput): { vertices: Map<string, Vertex>; arcs: Arc[] } {
  const vertices = new Map<string, Vertex>(
    input.nodes.map((node) => [node.id, { node, incoming: [], outgoing: [], rank: NaN }]),
  );
  const arcs = input.links
    .filter((link) => link.source !== link.target)
    .map((link): Arc => {
      const [from, to] = [lookUp(vertices, link.source), lookUp(vertices, link.target)];
      const arc = { id: link.id, from, to, backward: false, taut: link.taut ?? false };
      return link.feedback ? turn(arc) : arc;
    });
  connect(vertices, arcs);

  const anchor = lookUp(vertices, input.anchor);
  const forward = input.unroll === "downstream";
  const visited = new Set<Vertex>();
  const closing = new Set<Arc>();
  search(anchor, forward, visited, closing);
  search(anchor, !forward, visited, closing);
  for (const vertex of vertices.values()) {
    if (!visited.has(vertex)) search(vertex, true, visited, closing);
  }
  closing.forEach(turn);
  connect(vertices, arcs);
  return { vertices, arcs };
}

function turn(arc: Arc): Arc {
  return Object.assign(arc, { from: arc.to, to: arc.from, backward: !arc.backward });
}

function connect(vertices: Map<string, Vertex>, arcs: Arc[]): void {
  for (const vertex of vertices.values()) [vertex.incoming, vertex.outgoing] = [[], []];
  for (const arc of arcs) {
    arc.from.outgoing.push(arc);
    arc.to.incoming.push(arc);
  }
}

/** Depth first, with a stack of its own: a chain may be longer than the call stack is deep. */
function search(start: Vertex, forward: boolean, visited: Set<Vertex>, closing: Set<Arc>): void {
  const onPath = new Set([start]);
  const stack = [{ vertex: start, next: 0 }];
  visited.add(start);
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const arc = (forward ? top.vertex.outgoing : top.vertex.incoming)[top.next++];
    if (!arc) {
      onPath.delete(top.vertex);
      stack.pop();
      continue;
    }
    const vertex = forward ? arc.to : arc.from;
    if (onPath.has(vertex)) closing.add(arc);
    else if (!visited.has(vertex)) {
      visited.add(vertex);
      onPath.add(vertex);
      stack.push({ vertex, next: 0 });
    }
  }
}
