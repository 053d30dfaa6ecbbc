import assert from "node:assert/strict";
import { test } from "node:test";
import { mergeProperties } from "../../src/pages/computes/mergeProperties";

test("the other edit applies to each property that the user left alone", () => {
  const before = "changed 1\nremoved 1\nboth 1\ndropped 1\n";
  const after = "added 2\nchanged 2\nboth 2\ndropped 1\n";
  const mine = "# Mine\nchanged = 1\nremoved 1\nboth 3\nown 3";
  assert.equal(mergeProperties(mine, before, after), "# Mine\nboth 3\nown 3\nadded 2\nchanged 2\n");
});
