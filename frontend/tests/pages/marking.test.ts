import assert from "node:assert/strict";
import { test } from "node:test";
import { marked } from "../../src/pages/history/marking";

test("only the words that differ are marked", () => {
  assert.deepEqual(marked("SUM(a * b)", "SUM(a)"), [
    { head: "SUM(a", marked: " * b", tail: ")", differs: true },
  ]);
});

test("lines far from a difference are left out", () => {
  const lines = Array.from({ length: 30 }, (_, at) => `c${at},`);
  const shown = marked(lines.join("\n"), lines.join("\n").replace("c15", "d"));
  assert.deepEqual(
    shown.map((line) => line && line.head + line.marked + line.tail),
    [null, ...lines.slice(11, 20), null],
  );
});
