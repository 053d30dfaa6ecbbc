import assert from "node:assert/strict";
import { test } from "node:test";
import type { Column } from "../../src/api/types";
import { mergeAnswers } from "../../src/explorer/model/fetched";
import { without } from "../../src/explorer/model/filters";
import { findHighlight } from "../../src/explorer/model/highlight";
import { chooseRows } from "../../src/explorer/model/rows";
import { inScope } from "../../src/explorer/model/scope";
import { buildVisible } from "../../src/explorer/model/visible";
import { noteOf } from "../../src/explorer/scene/metrics";
import { foldTrace, UNFOLDED } from "../../src/explorer/state/traceFolding";
import { answer, flow, measure } from "./graphs";

/** Traces `t0.x` along steps such as `t0.x t1.x`, on a screen of the given size. */
function folding(steps: string[], width: number, height: number) {
  const flows = steps.map((step) => flow(...(step.split(" ") as [string, string])));
  const lines = flows.map(({ source, target }) => `${source.dataset} view ${target.dataset}`);
  const fetched = mergeAnswers(answer("t0", lines), []);
  const columns = new Map([["t0", [{ name: "x" } as Column]]]);
  for (const { dataset, column } of flows.map(({ target }) => target)) {
    columns.set(dataset, [...(columns.get(dataset) ?? []), { name: column } as Column]);
  }
  const highlight = findHighlight([{ dataset: "t0", column: "x", whole: false }], {
    nearby: flows,
    open: new Set(columns.keys()),
    traces: new Map(),
    influences: false,
  });
  assert.ok(highlight);
  const graphWithout = (skipped: ReadonlySet<string>) =>
    buildVisible(fetched, without(inScope(fetched, "both", highlight), skipped, new Set()), []);
  const room = { screen: { width, height }, margins: { x: 0, top: 0, bottom: 0 }, measure };
  const fold = foldTrace({ highlight, columns, kept: new Set(["t0"]), graphWithout }, room, false);
  const rowsOf = (id: string) => chooseRows(id, columns.get(id) ?? [], undefined, highlight, fold);
  return { fold, rowsOf };
}

const CHAIN = [0, 1, 2, 3, 4].map((number) => `t${number}.x t${number + 1}.x`);

test("a trace that fits is not folded", () => {
  assert.deepEqual(folding(CHAIN, 2000, 500).fold, UNFOLDED);
});

test("a long trace skips its farthest steps, and keeps its end", () => {
  assert.deepEqual(folding(CHAIN, 700, 500).fold.skipped, new Set(["t3", "t4"]));
});

test("where nothing would fit, no step is skipped", () => {
  assert.equal(folding(CHAIN, 200, 500).fold.skipped.size, 0);
});

test("a tall trace lists fewer columns, and counts the rest", () => {
  const fan = Array.from({ length: 10 }, (_, number) => `t0.x t1.c${number}`);
  const rows = folding(fan, 1000, 200).rowsOf("t1");
  assert.equal(rows.columns.length, 4);
  assert.equal(noteOf(rows), "6 more on the path");
});
