import assert from "node:assert/strict";
import { test } from "node:test";
import type { Change, DatasetNode, Failure, ProcessNode, Revision } from "../../src/api/types";
import {
  bothMoments,
  distinct,
  markChanges,
  withRemoved,
} from "../../src/explorer/model/comparison";
import { mergeAnswers } from "../../src/explorer/model/fetched";
import { withHealth } from "../../src/explorer/model/health";
import { flowKey } from "../../src/explorer/model/highlight";
import { markOfEdges, noMarks } from "../../src/explorer/model/marks";
import { columnKey } from "../../src/explorer/model/view";
import { answer, drawn, flow, visible } from "./graphs";

const EARLIER = answer("c", ["a job c", "b job c"]);
const LATER = answer("c", ["b job c", "d job c"], { c: { upstream_count: 3 } });
const BOTH = bothMoments(LATER, EARLIER);
const dataset = (id: string) => BOTH.nodes.find((node) => node.id === id) as DatasetNode;
const job = BOTH.nodes.find(({ id }) => id === "job") as ProcessNode;

function revision(
  id: string,
  changes: (Partial<Change> & Pick<Change, "kind">)[],
  at = "2025-03-04",
): Revision {
  const blank = {
    summary: "",
    column: null,
    other: null,
    influence: null,
    before: null,
    after: null,
  };
  return {
    ...{ dataset: dataset(id), direction: null, distance: 0, at, before: at, process: job },
    ...{ run: null, origin: "event", sql_before: null, sql_after: null },
    changes: changes.map((change) => ({ ...blank, removed_flows: [], added_flows: [], ...change })),
  };
}

test("what was removed is still drawn, and does not hide a neighbour that is not loaded", () => {
  assert.deepEqual(drawn(visible(BOTH)), ["a > job", "b > job", "d > job", "job > c"]);
  assert.equal(mergeAnswers(BOTH, []).remainders.get("c")?.upstream?.count, 1);
});

test("an edge that only has a new statement is drawn once", () => {
  const restated = {
    ...LATER,
    edges: LATER.edges.map((edge) => ({ ...edge, id: `new ${edge.id}` })),
  };
  assert.deepEqual(bothMoments(restated, LATER).edges, restated.edges);
});

test("a line is marked only if all its edges are", () => {
  const changes = revision("c", [
    { kind: "edge_removed", other: dataset("a") },
    { kind: "edge_added", other: dataset("d") },
  ]);
  const marks = markChanges(
    [changes, revision("d", [{ kind: "dataset_made" }, { kind: "column_added", column: "x" }])],
    BOTH.edges,
  );
  assert.deepEqual(Object.fromEntries(marks.edges), { "a job c": "removed", "d job c": "added" });
  assert.deepEqual(Object.fromEntries(marks.nodes), { c: ["changed"], d: ["added"] });
  const lines = visible(BOTH).links.map(({ edges }) => markOfEdges(marks, edges));
  assert.deepEqual(lines.filter(Boolean).sort(), ["added", "removed"]);
});

test("columns and their flows are marked, and a removed one keeps a row", () => {
  const [gone, altered] = [flow("a.x", "c.x"), flow("b.y", "c.y")];
  const revisions = [
    revision("c", [
      { kind: "column_removed", column: "x", before: "int", removed_flows: [gone] },
      { kind: "type_changed", column: "y", before: "int", after: "bigint" },
      { kind: "expression_changed", column: "y", removed_flows: [altered], added_flows: [altered] },
    ]),
  ];
  const marks = markChanges(revisions, []);
  const note = (column: string) => marks.columns.get(columnKey({ dataset: "c", column }))?.note;
  assert.deepEqual(["x", "y"].map(note), ["removed", "int → bigint"]);
  assert.deepEqual(
    [gone, altered].map((one) => marks.flows.get(flowKey(one))),
    ["removed", "changed"],
  );

  const y = { name: "y", type: "bigint", description: null, fields: [] };
  const known = withRemoved({ columns: new Map([["c", [y]]]), flows: [altered] }, revisions);
  assert.deepEqual(known.columns.get("c"), [y, { ...y, name: "x", type: "int" }]);
  assert.ok(known.flows.includes(gone));
});

test("overlapping answers list each revision once, newest first", () => {
  const [old, recent] = [revision("c", [], "2025-03-01"), revision("c", [], "2025-03-02")];
  assert.deepEqual(distinct([old, recent, { ...old }]), [recent, old]);
});

test("a process that has since succeeded is not marked, though what it left stale is", () => {
  const failure = (recovered: boolean) => ({ process: job, recovered }) as unknown as Failure;
  const marked = (recovered: boolean) => {
    const health = {
      failures: [failure(recovered)],
      stale: [{ dataset: dataset("c"), cause: "run" }],
      assertions: [],
      suspect: [],
    };
    return Object.fromEntries(withHealth(noMarks(), health).nodes);
  };
  assert.deepEqual(marked(false), { job: ["failed"], c: ["stale"] });
  assert.deepEqual(marked(true), { c: ["stale"] });
});
