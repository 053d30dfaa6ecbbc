import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut } from "../../src/pages/console/cells";
import { examplesAbout } from "../../src/pages/console/examples";

test("a column is as wide as its heading or its values, within a limit", () => {
  const rows = [
    [1, "x".repeat(500), null],
    [123456, "y", null],
  ];
  assert.deepEqual(layOut(["n", "text", "nothing"], rows), [
    { width: 6, isNumeric: true },
    { width: 60, isNumeric: false },
    { width: 7, isNumeric: false },
  ]);
});

test("a quote in a name stays inside the examples' strings", () => {
  const [first] = examplesAbout({ table: "dw.o'brien.t", column: "c" });
  assert.match(first?.sql ?? "", /GET_LINEAGE\('dw\.o''brien\.t',/);
});
