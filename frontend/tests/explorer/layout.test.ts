import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { lookUp } from "../../src/explorer/collections";
import {
  type Box,
  boundsOf,
  distance,
  distanceToSegment,
  grow,
  overlaps,
  type Point,
  pairs,
} from "../../src/explorer/geometry";
import { flatten, routeCurve } from "../../src/explorer/layout/curves";
import { layOut } from "../../src/explorer/layout/layout";
import type { Layout, LayoutInput } from "../../src/explorer/layout/types";
import { sizeNode } from "../../src/explorer/scene/metrics";
import { answer, measure, visible } from "./graphs";

const RUNS = { seed: 1, numRuns: 150 };

function inputFor(anchor: string, lines: string[], extraHeights: number[] = []): LayoutInput {
  const graph = visible(answer(anchor, lines));
  const nodes = [...graph.nodes.values()].map((node, index) => {
    const sized = sizeNode(node, null, measure);
    return { ...sized, height: sized.height + (sized.pill ? 0 : (extraHeights[index] ?? 0)) };
  });
  return { nodes, links: graph.links, anchor: graph.centre, unroll: "downstream" };
}

/** Any table may feed any other or itself, so cycles are common. `t0` is a hub on both sides. */
const inputs = fc.integer({ min: 1, max: 40 }).chain((tables) => {
  const table = fc.oneof(
    { weight: 4, arbitrary: fc.nat(tables - 1).map((number) => `t${number}`) },
    { weight: 1, arbitrary: fc.constant("t0") },
  );
  const process = fc.oneof(
    fc.constant("view"),
    fc.nat(12).map((number) => "job".repeat(1 + (number % 4)) + number),
  );
  const line = fc.tuple(table, process, table).map((parts) => parts.join(" "));
  return fc
    .record({
      anchor: table,
      lines: fc.array(line, { maxLength: 70, size: "max" }),
      heights: fc.array(fc.constantFrom(0, 0, 43, 142, 472), { minLength: tables }),
      waves: fc.array(fc.nat(2), { size: "max", maxLength: 60 }),
      taut: fc.array(fc.boolean(), { size: "max", maxLength: 60 }),
      unroll: fc.constantFrom("upstream" as const, "downstream" as const),
    })
    .map(({ anchor, lines, heights, waves, taut, unroll }): LayoutInput => {
      const input = inputFor(anchor, lines, heights);
      const nodes = input.nodes.map((node, index) => ({ ...node, wave: waves[index] ?? 0 }));
      const links = input.links.map((link, index) => ({ ...link, taut: taut[index] }));
      return { ...input, nodes, links, unroll };
    });
});

/** Clips the segment to the box, one axis at a time. */
function passesThrough(from: Point, to: Point, box: Box): boolean {
  let [enters, leaves] = [0, 1];
  for (const [axis, length] of [
    ["x", box.width],
    ["y", box.height],
  ] as const) {
    const times = [box[axis], box[axis] + length].map(
      (side) => (side - from[axis]) / (to[axis] - from[axis]),
    );
    enters = Math.max(enters, Math.min(...times));
    leaves = Math.min(leaves, Math.max(...times));
  }
  return enters < leaves;
}

function assertClear(points: Point[], { boxes }: Layout, what: string): void {
  for (const [id, box] of boxes) {
    const inside = grow(box, -0.25);
    const hit = pairs(points).some(([from, to]) => passesThrough(from, to, inside));
    if (hit) assert.fail(`${what} passes through ${id}`);
  }
}

test("a line through a box is noticed, and one beside it is not", () => {
  const box = { x: 10, y: 10, width: 10, height: 10 };
  assert.ok(passesThrough({ x: 0, y: 15 }, { x: 30, y: 15 }, box));
  assert.ok(!passesThrough({ x: 0, y: 25 }, { x: 30, y: 25 }, box));
  assert.ok(!passesThrough({ x: 0, y: 15 }, { x: 9, y: 15 }, box));
});

test("no two nodes overlap, or come within 16 pixels of each other", () => {
  const property = fc.property(inputs, (input) => {
    const boxes = [...layOut(input).boxes.values()].map((box) => grow(box, 8));
    assert.equal(boxes.length, input.nodes.length);
    return boxes.every((box, index) =>
      boxes.slice(0, index).every((other) => !overlaps(box, other)),
    );
  });
  fc.assert(property, RUNS);
});

test("every edge joins its two nodes and passes through none", () => {
  const property = fc.property(inputs, (input) => {
    const layout = layOut(input);
    for (const { id, source, target } of input.links) {
      const { points } = lookUp(layout.routes, id);
      const touches = (node: string, point = { x: NaN, y: NaN }) =>
        overlaps(lookUp(layout.boxes, node), grow({ ...point, width: 0, height: 0 }, 0.5));
      assert.ok(touches(source, points[0]) && touches(target, points.at(-1)), `${id} is loose`);
      assertClear(points, layout, id);
    }
  });
  fc.assert(property, RUNS);
});

/** How far two straight stretches run within a line's width of each other. */
function sharedLength([a, b]: [Point, Point], other: [Point, Point]): number {
  if (!overlaps(grow(boundsOf([a, b]), 1), grow(boundsOf(other), 1))) return 0;
  const length = distance(a, b);
  let shared = 0;
  for (let along = 0; along < length; along += 2) {
    const share = along / length;
    const point = { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
    if (distanceToSegment(point, ...other) < 0.75) shared += 2;
  }
  return shared;
}

/** Both ends of one stretch lie on the other's line, and they have more than a crossing in common. */
function runTogether(one: [Point, Point], other: [Point, Point]): boolean {
  const onLine = ([a, b]: [Point, Point], { x, y }: Point) =>
    Math.abs((b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)) / distance(a, b) < 1.5;
  return other.every((end) => onLine(one, end)) && sharedLength(one, other) > 2;
}

test("lines that run together are noticed, and lines that cross are not", () => {
  const line = (x: number, y: number, toX: number, toY: number): [Point, Point] => [
    { x, y },
    { x: toX, y: toY },
  ];
  assert.ok(runTogether(line(0, 0, 50, 0), line(40, 0, 90, 0)));
  assert.ok(runTogether(line(0, 0, 20, 200), line(0, 5, 20, 205)));
  assert.ok(!runTogether(line(0, 0, 50, 0), line(60, 0, 90, 0)));
  assert.ok(!runTogether(line(0, 0, 50, 50), line(0, 50, 50, 0)));
});

test("edges share a segment only if they share a source or a target", () => {
  const property = fc.property(inputs, fc.constantFrom(1, 1200, Infinity), (input, room) => {
    const { routes } = layOut({ ...input, room });
    const links = input.links.map((link) => ({
      ...link,
      stretches: pairs(lookUp(routes, link.id).points),
    }));
    links.forEach((link, index) => {
      for (const other of links.slice(0, index)) {
        if (link.source === other.source || link.target === other.target) continue;
        const shares = link.stretches.some((one) =>
          other.stretches.some((x) => runTogether(one, x)),
        );
        assert.ok(!shares, `${link.id} runs together with ${other.id}`);
      }
    });
  });
  fc.assert(property, RUNS);
});

test("gutters widen into the room that there is, and no further", () => {
  const input = inputFor(
    "out",
    ["a", "b", "c", "d", "e"].map((source) => `${source} view out`),
  );
  const width = (room: number) => boundsOf(layOut({ ...input, room }).boxes.values()).width;
  assert.ok(width(2000) > width(340));
  assert.ok(width(340) <= 340);
});

test("no column edge passes through a card or a pill", () => {
  const shares = fc.tuple(fc.integer({ min: 10, max: 90 }), fc.integer({ min: 10, max: 90 }));
  const property = fc.property(inputs, shares, (input, [leaving, arriving]) => {
    const layout = layOut(input);
    const cards = input.nodes.filter((node) => !node.pill).slice(0, 7);
    const end = (id: string, share: number) => {
      const box = lookUp(layout.boxes, id);
      return { box, y: box.y + (box.height * share) / 100 };
    };
    for (const from of cards) {
      for (const to of cards) {
        const curve = routeCurve(layout.ranks, end(from.id, leaving), end(to.id, arriving));
        assertClear(flatten(curve, 16), layout, `The curve from ${from.id} to ${to.id}`);
      }
    }
  });
  fc.assert(property, RUNS);
});

test("an edge runs from left to right unless it is marked as closing a cycle", () => {
  const property = fc.property(inputs, (input) => {
    const { boxes, routes } = layOut(input);
    return input.links.every(({ id, source, target }) => {
      const forward = lookUp(boxes, source).rank < lookUp(boxes, target).rank;
      return forward !== lookUp(routes, id).backward;
    });
  });
  fc.assert(property, RUNS);
});

test("a chain is one straight line, however tall its cards are", () => {
  const { routes, boxes } = layOut(inputFor("b", ["a load b", "b view c"], [300, 0, 90]));
  const heights = [...routes.values()].flatMap(({ points }) => points.map(({ y }) => y));
  assert.deepEqual(new Set(heights), new Set([0]));
  assert.equal(lookUp(boxes, "b").x, 0);
});

test("two cards with column edges between them are level, whatever else pulls at them", () => {
  const input = inputFor("out", ["a load out", "b load out", "c load out"], [300, 300]);
  const links = input.links.map((link) => ({
    ...link,
    taut: link.source === "a" || link.target === "out",
  }));
  const { boxes } = layOut({ ...input, links });
  assert.equal(lookUp(boxes, "a").y, lookUp(boxes, "out").y);
});

test("only one edge of a ring runs backward", () => {
  const { routes } = layOut(inputFor("a", ["a view b", "b view c", "c view a"]));
  assert.equal([...routes.values()].filter(({ backward }) => backward).length, 1);
});

test("a chain may be longer than the call stack is deep", () => {
  const size = { width: 150, height: 58, port: 29, pill: false, wave: 0 };
  const ids = Array.from({ length: 12_000 }, (_, index) => `t${index}`);
  const links = pairs(ids).map(([source, target]) => ({ id: source, source, target }));
  const nodes = ids.map((id) => ({ id, ...size }));
  assert.equal(layOut({ nodes, links, anchor: "t0", unroll: "downstream" }).ranks.length, 12_000);
});

test("what is loaded later does not reorder what was there", () => {
  const first = ["hub view a", "hub view b", "hub view c", "a view x", "c view y"];
  const grown = inputFor("hub", [...first, "a view new", "c view new", "b view other"]);
  for (const node of grown.nodes) node.wave = ["new", "other"].includes(node.id) ? 1 : 0;
  const order = ({ boxes }: Layout) =>
    ["a", "b", "c"].sort((one, other) => lookUp(boxes, one).y - lookUp(boxes, other).y);
  assert.deepEqual(order(layOut(grown)), order(layOut(inputFor("hub", first))));
});

test("cards with the same neighbours keep their order, whatever else is crossed", () => {
  const sources = ["a", "b", "c", "d", "e", "f"];
  const others = ["x view hub", "y view hub", "hub view p", "hub view q", "x view q", "y view p"];
  const crossed = [...others, "x view p", "y view q"];
  const { boxes } = layOut(inputFor("hub", [...sources.map((x) => `${x} view hub`), ...crossed]));
  const fromTop = sources.toSorted((one, other) => lookUp(boxes, one).y - lookUp(boxes, other).y);
  assert.deepEqual(fromTop, sources);
});
