import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { readLink, writeLink } from "../../src/explorer/model/link";
import { MAX_DEPTH, NOTHING_HIDDEN, traceOf, type View } from "../../src/explorer/model/view";

const USUAL = { upstream: 3, downstream: 2 };
const read = (link: string) => readLink(new URL(link, "http://localhost").search, USUAL);

test("a link restores the whole view, whatever a column is called", () => {
  const names = fc.oneof(
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.constantFrom("a.b", "%2E", "a&b=c #"),
  );
  const property = fc.property(names, (column) => {
    const view: View = {
      anchor: "d1",
      scope: "upstream",
      depths: { upstream: 5, downstream: 0 },
      hidden: { ...NOTHING_HIDDEN, schema: ["s1", "s2"], tag: [column] },
      growth: [
        { kind: "hop", dataset: "d2", direction: "upstream" },
        { kind: "pick", dataset: "d2", direction: "downstream", neighbour: "d3" },
        { kind: "paths", dataset: "d1", to: "d8" },
        traceOf({ dataset: "d1", column, to: { dataset: "d4", column } }),
      ],
      open: ["d1", "d2"],
      paging: new Map([["d1", { page: 4, query: column }]]),
      paths: [{ dataset: "d1", column, whole: true, to: { dataset: "d4", column } }],
      onlyPath: true,
      wholePath: true,
      ownLines: true,
      influences: true,
      external: true,
      asOf: "2025-03-04T03:46:00.123456+01:00",
      compare: "2025-03-01",
      health: true,
      to: "d9",
      colour: "owner",
      unfolded: { upstream: 6, downstream: 3 },
      uncut: ["d1"],
      processes: true,
    };
    const camera = { x: -120.5, y: 33, zoom: 0.625 };
    assert.deepEqual(read(writeLink(view, camera)), { view, camera, fit: false });
  });
  fc.assert(property, { seed: 1 });
});

test("what cannot be read falls back to its default", () => {
  const { view, camera } = read(
    "?anchor=a&direction=sideways&upstream=-1&downstream=999&grow=hop&path=whole&only_path=1&camera=1_2_0",
  );
  assert.deepEqual(view.depths, { upstream: USUAL.upstream, downstream: MAX_DEPTH });
  assert.deepEqual([view.scope, view.growth, view.paths, view.onlyPath], ["both", [], [], false]);
  assert.equal(camera, null);
});
