import assert from "node:assert/strict";
import { test } from "node:test";
import { between, mergeAnswers } from "../../src/explorer/model/fetched";
import { findHighlight, type Highlight } from "../../src/explorer/model/highlight";
import { findHint } from "../../src/explorer/model/hints";
import { chooseRows, PAGE_SIZE } from "../../src/explorer/model/rows";
import { searchDiagram } from "../../src/explorer/model/search";
import { columnKey, type Paging } from "../../src/explorer/model/view";
import { UNFOLDED } from "../../src/explorer/state/traceFolding";
import { answer, drawn, flow, visible } from "./graphs";

const column = (name: string) => ({ name, type: null, description: null, fields: [] });
const pills = (lines: string[]) =>
  [...visible(answer("a", lines)).nodes.values()].filter(({ shape }) => shape === "pill").length;

test("outputs share a pill only when they have the same sources", () => {
  assert.equal(pills(["a job x", "b job x", "a job y", "b job y"]), 1);
  assert.equal(pills(["a job x", "b job y"]), 2);
  assert.equal(pills(["a job x", "a job y", "b job y"]), 2);
});

test("a view's definition is an edge with no pill", () => {
  assert.deepEqual(drawn(visible(answer("a", ["a view b"]))), ["a > b"]);
});

test("a query with one output is a badge on it, and one with two stays a pill", () => {
  const shapes = (lines: string[]) => {
    const graph = answer("a", lines);
    for (const node of graph.nodes) if (node.kind === "process") node.type = "query";
    return drawn(visible(graph));
  };
  assert.deepEqual(shapes(["a file x", "b file x"]), ["a > x", "b > x"]);
  assert.deepEqual(shapes(["a file x", "a file y"]), ["a > file", "file > x", "file > y"]);
  assert.deepEqual(shapes(["a one x", "b two x"]), ["a > x", "b > two", "two > x"]);
});

test("a subtitle leaves out the catalog and the schema that all cards share", () => {
  const places = (lines: string[], changes = {}) =>
    [...visible(answer("a1", lines, changes)).nodes.values()].map(
      (x) => x.shape === "card" && x.place,
    );
  assert.deepEqual(places(["a1 view a2"]), ["", ""]);
  assert.deepEqual(places(["a1 view b1"]), ["a", "b"]);
  assert.deepEqual(places(["a1 view b1"], { b1: { catalog: { id: "lake", name: "lake" } } }), [
    "a",
    "lake.b",
  ]);
});

test("search ignores letter case, and how an accent is encoded", () => {
  const graph = visible(answer("Überführung", []));
  for (const query of ["überführung", "ÜBERF".normalize("NFD")]) {
    assert.equal(searchDiagram(graph, new Map(), query).length, 1);
  }
});

test("a direction keeps only what lies that way", () => {
  const graph = answer("b", ["a view b", "b view c", "a view sibling"]);
  assert.deepEqual(drawn(visible(graph, "upstream")), ["a > b"]);
  assert.deepEqual(drawn(visible(graph, "downstream")), ["b > c"]);
});

test("a process that is the anchor keeps its pill in each direction", () => {
  const graph = answer("job", ["a job b"]);
  assert.deepEqual(drawn(visible(graph, "upstream")), ["a > job"]);
  assert.deepEqual(drawn(visible(graph, "downstream")), ["job > b"]);
});

test("a filter bridges what it hides, and never hides the anchor", () => {
  const graph = answer("a1", ["a1 one a2", "a2 two a3", "a3 three z"]);
  assert.deepEqual(drawn(visible(graph, "both", { schema: ["a"] })), ["a1 ~ z"]);
});

test("hiding a workspace takes its pills and leaves their datasets joined", () => {
  const graph = answer("a", ["a job b"]);
  assert.deepEqual(drawn(visible(graph, "both", { workspace: ["job workspace"] })), ["a ~ b"]);
});

test("neighbours that were left out are a fold, and those not walked to are a (+)", () => {
  const graph = visible(
    answer("hub", ["hub view a"], {
      hub: { downstream_count: 38, folded_downstream: 37 },
      a: { downstream_count: 2 },
    }),
  );
  assert.deepEqual(drawn(graph), ["hub > a", "hub ~ +37 more"]);
  const card = graph.nodes.get("a");
  assert.deepEqual(card?.shape === "card" && card.more, { downstream: 2 });
});

test("picking a neighbour adds it alone, and shrinks the fold", () => {
  const first = answer("hub", ["hub view a"], {
    hub: { downstream_count: 5, folded_downstream: 4 },
  });
  const graph = between(answer("b", ["hub view b", "other view b"]), "hub", "b");
  const growth = { kind: "pick", dataset: "hub", direction: "downstream", neighbour: "b" } as const;
  const fetched = mergeAnswers(first, [{ growth, graph }]);
  assert.ok(fetched.nodes.has("b") && !fetched.nodes.has("other"));
  assert.deepEqual(fetched.remainders.get("hub"), { downstream: { count: 3, folded: true } });
});

test("a highlight runs both ways among open cards, and not across to a sibling", () => {
  const nearby = [
    flow("a.x", "b.x"),
    flow("a.x", "b.sibling"),
    flow("b.x", "c.x"),
    flow("c.x", "closed.x"),
  ];
  const known = { nearby, open: new Set(["a", "b", "c"]), traces: new Map(), influences: false };
  const highlight = findHighlight([{ dataset: "b", column: "x", whole: false }], known);
  const expected = ["a", "b", "c"].map((dataset) => columnKey({ dataset, column: "x" }));
  assert.deepEqual(highlight?.columns, new Set(expected));
});

test("a wide card pages, searches, and keeps a highlighted column in sight", () => {
  const columns = Array.from({ length: 1000 }, (_, index) => column(`c${index}`));
  const names = (paging: Paging, path: Highlight | null = null, onlyPath = false) =>
    chooseRows("t", columns, paging, path, onlyPath ? UNFOLDED : null).columns.map(
      ({ name }) => name,
    );
  const known = { nearby: [], open: new Set<string>(), traces: new Map(), influences: false };
  const highlight = findHighlight([{ dataset: "t", column: "c700", whole: false }], known);
  assert.equal(names({ query: "", page: 1 })[0], `c${PAGE_SIZE}`);
  assert.equal(names({ query: "", page: 9999 }).at(-1), "c999");
  assert.deepEqual(names({ query: " C999", page: 5 }), ["c999"]);
  assert.equal(names({ query: "", page: 0 }, highlight).at(-1), "c700");
  assert.deepEqual(names({ query: "", page: 0 }, highlight, true), ["c700"]);
});

test("an anchor that only filters gets a hint, and one that feeds a column gets none", () => {
  const graph = visible(answer("a", ["a job b"]));
  const filter = flow("a.id", "b", "FILTER");
  assert.match(
    findHint(graph, [filter], new Set())?.text ?? "",
    /a only decides which rows b gets/,
  );
  assert.equal(findHint(graph, [filter, flow("a.id", "b.id")], new Set(["a", "b"])), null);
});

test("search puts whole names first, and artifacts before columns", () => {
  const graph = visible(answer("orders", ["orders view old_orders", "orders view orders_daily"]));
  const matches = searchDiagram(graph, new Map([["orders_daily", [column("Orders")]]]), "ORDERS");
  assert.deepEqual(
    matches.map(({ label }) => label),
    ["orders", "Orders", "orders_daily", "old_orders"],
  );
});
