import assert from "node:assert/strict";
import { test } from "node:test";
import type { RunSummary } from "../../src/api/types";
import { spanOf } from "../../src/pages/workflows/runs";

const minute = (count: number) => new Date(count * 60_000).toISOString();

function run(start: number, end: number | null): RunSummary {
  return {
    id: `${start}`,
    state: end === null ? "running" : "succeeded",
    started_at: minute(start),
    ended_at: end === null ? null : minute(end),
    duration_seconds: end === null ? null : (end - start) * 60,
  };
}

const WHOLE = run(0, 100);

test("a step takes its share of the whole run", () => {
  assert.deepEqual(spanOf(run(20, 50), [WHOLE]), { start: 20, length: 30 });
});

test("a running step reaches the end", () => {
  assert.deepEqual(spanOf(run(60, null), [WHOLE]), { start: 60, length: 40 });
});

test("an instant at the very end is still visible, inside the track", () => {
  const { start, length } = spanOf(run(100, 100), [WHOLE]);
  assert.ok(length > 0);
  assert.equal(start + length, 100);
});

test("a run of no length fills the track", () => {
  assert.deepEqual(spanOf(run(5, 5), [run(5, 5)]), { start: 0, length: 100 });
});
