/** Lays out the same graphs with Headwater and with ELK: `npx tsx benchmarks/layout.ts [CARDS...]`. */
import { loadavg } from "node:os";
import ELK, { type ElkNode } from "elkjs/lib/elk.bundled.js";
import { lookUp } from "../src/explorer/collections";
import { type Box, type Point, pairs } from "../src/explorer/geometry";
import { layOut } from "../src/explorer/layout/layout";
import type { LayoutInput, LayoutLink, LayoutNode } from "../src/explorer/layout/types";

const LAYERS = 10;
const REPEATS = 3;

interface Drawing {
  boxes: Map<string, Box>;
  routes: Point[][];
}

type Line = { from: Point; to: Point; link: LayoutLink };

function seededRandom(): (below: number) => number {
  let state = 1;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

/** Layers of tables. Each is written by a job that reads one to four nearby, and some read a hub. */
function warehouse(cards: number): LayoutInput {
  const random = seededRandom();
  const width = cards / LAYERS;
  const nodes: LayoutNode[] = [];
  const links = new Map<string, LayoutLink>();
  const link = (source: string, target: string) =>
    links.set(`${source}>${target}`, { id: `${source}>${target}`, source, target });
  for (let card = 0; card < cards; card++) {
    nodes.push({ id: `t${card}`, width: 180, height: 78, port: 29, pill: false, wave: 0 });
    const layer = Math.floor(card / width);
    if (layer === 0) continue;
    nodes.push({ id: `j${card}`, width: 140, height: 38, port: 19, pill: true, wave: 0 });
    link(`j${card}`, `t${card}`);
    for (let reads = 1 + random(4); reads > 0; reads--) {
      const lower = Math.max(0, layer - Math.max(1, random(5) - 1));
      link(`t${lower * width + ((card + random(20)) % width)}`, `j${card}`);
    }
    if (random(10) === 0) link(`t${random(5)}`, `j${card}`);
  }
  return { nodes, links: [...links.values()], anchor: "t0", unroll: "downstream" };
}

function withHeadwater(input: LayoutInput): Drawing {
  const { boxes, routes } = layOut(input);
  return { boxes, routes: input.links.map(({ id }) => lookUp(routes, id).points) };
}

async function withElk({ nodes, links }: LayoutInput): Promise<Drawing> {
  const graph: ElkNode = await new ELK().layout({
    id: "root",
    layoutOptions: { "elk.algorithm": "layered", "elk.direction": "RIGHT" },
    children: nodes.map(({ id, width, height }) => ({ id, width, height })),
    edges: links.map(({ id, source, target }) => ({ id, sources: [source], targets: [target] })),
  });
  const routes = (graph.edges ?? []).map(({ sections = [] }) =>
    sections.flatMap((part) => [part.startPoint, ...(part.bendPoints ?? []), part.endPoint]),
  );
  return { boxes: new Map(graph.children?.map((child) => [child.id, child as Box])), routes };
}

/** Where lines of edges with no common end cross. Edges that run together cross at one place. */
function countCrossings(lines: Line[]): number {
  const leftOf = ({ from, to }: Line) => Math.min(from.x, to.x);
  const sorted = lines.toSorted((a, b) => leftOf(a) - leftOf(b));
  const places = new Set<string>();
  sorted.forEach((a, index) => {
    const right = Math.max(a.from.x, a.to.x);
    for (let next = index + 1, b = sorted[next]; b && leftOf(b) <= right; b = sorted[++next]) {
      if (a.link.source === b.link.source || a.link.target === b.link.target) continue;
      const place = crossing(a, b);
      if (place) places.add(`${place.x.toFixed(1)} ${place.y.toFixed(1)}`);
    }
  });
  return places.size;
}

function crossing(a: Line, b: Line): Point | null {
  const [ax, ay, bx, by] = [
    a.to.x - a.from.x,
    a.to.y - a.from.y,
    b.to.x - b.from.x,
    b.to.y - b.from.y,
  ];
  const [dx, dy, turn] = [b.from.x - a.from.x, b.from.y - a.from.y, ax * by - ay * bx];
  const [alongA, alongB] = [(dx * by - dy * bx) / turn, (dx * ay - dy * ax) / turn];
  const crosses = alongA > 0 && alongA < 1 && alongB > 0 && alongB < 1;
  return crosses ? { x: a.from.x + ax * alongA, y: a.from.y + ay * alongA } : null;
}

async function measure(
  input: LayoutInput,
  lay: (input: LayoutInput) => Drawing | Promise<Drawing>,
) {
  const runs: { ms: number; drawing: Drawing }[] = [];
  while (runs.length < REPEATS) {
    const started = performance.now();
    const drawing = await lay(input);
    runs.push({ ms: performance.now() - started, drawing });
  }
  const median = runs.sort((a, b) => a.ms - b.ms)[Math.floor(REPEATS / 2)];
  if (!median) throw new Error("Nothing was measured.");
  const { boxes, routes } = median.drawing;
  const side = (id: string, share: number) => {
    const { x, y, width, height } = lookUp(boxes, id);
    return { x: x + width * share, y: y + height / 2 };
  };
  const straight = input.links.map((link) => ({
    link,
    from: side(link.source, 1),
    to: side(link.target, 0),
  }));
  const routed = input.links.flatMap((link, index) =>
    pairs(routes[index] ?? []).map(([from, to]) => ({ link, from, to })),
  );
  return {
    ms: Math.round(median.ms),
    "crossings as drawn": countCrossings(routed),
    "crossings if straight": countCrossings(straight),
  };
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [50, 300, 1000];
for (const cards of sizes) {
  const input = warehouse(cards);
  console.log(`${cards} cards, ${input.nodes.length - cards} pills, ${input.links.length} edges`);
  const results = {
    Headwater: await measure(input, withHeadwater),
    ELK: await measure(input, withElk),
  };
  console.table(results);
  console.log(`${(results.ELK.ms / results.Headwater.ms).toFixed(1)} times as fast`);
}
console.log(`Load average: ${loadavg()[0]?.toFixed(1)}`);
