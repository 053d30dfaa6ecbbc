import assert from "node:assert/strict";
import { test } from "node:test";
import type { DatasetSummary } from "../../src/api/types";
import { effectOfKey } from "../../src/tree/keys";
import {
  type Branch,
  branchesOfMatches,
  pathToDataset,
  type Row,
  visibleRows,
} from "../../src/tree/rows";

function table(name: string, source = "warehouse"): DatasetSummary {
  const [catalog = "", schema = "", label = ""] = name.split(".");
  return {
    id: `${source}/${name}`,
    kind: "table",
    name,
    label,
    source: { id: source, name: source },
    catalog: { id: `${source}/${catalog}`, name: catalog },
    schema: { id: `${source}/${catalog}.${schema}`, name: schema },
    format: null,
    dropped: false,
    reference: false,
  };
}

const sketch = (rows: Row[]) =>
  rows.map(
    (row) =>
      " ".repeat(row.level - 1) +
      (row.type === "node" ? row.node.label : `(${row.remaining} more, ${row.state})`),
  );

const SHOP = branchesOfMatches(
  ["shop.raw.orders", "shop.raw.users", "shop.marts.revenue"].map((name) => table(name)),
);
const RAW = "schema:warehouse/shop.raw";
const allOpen = () => true;

function withRaw(changes: Partial<Branch>) {
  const raw = SHOP.get(RAW);
  assert.ok(raw);
  return new Map(SHOP).set(RAW, { ...raw, ...changes });
}

test("matches are grouped under their catalogs and schemas", () => {
  const rows = visibleRows(SHOP, allOpen);
  assert.deepEqual(sketch(rows), ["shop", " raw", "  orders", "  users", " marts", "  revenue"]);
});

test("a closed schema hides its datasets", () => {
  const rows = visibleRows(SHOP, (key) => key !== RAW);
  assert.deepEqual(sketch(rows), ["shop", " raw", " marts", "  revenue"]);
});

test("one row stands for what is not loaded", () => {
  assert.equal(sketch(visibleRows(withRaw({ total: 250 }), allOpen))[4], "  (248 more, loaded)");
  const failed = withRaw({ nodes: [], total: 0, state: "failed" });
  assert.equal(sketch(visibleRows(failed, allOpen))[2], "  (0 more, failed)");
});

test("the open page's dataset shows even when it lies beyond the loaded rows", () => {
  const current = pathToDataset(table("shop.raw.zones"));
  const rows = visibleRows(withRaw({ total: 250 }), allOpen, current);
  assert.deepEqual(sketch(rows).slice(3, 6), ["  users", "  zones", "  (247 more, loaded)"]);
});

test("catalogs of one name in two sources are told apart", () => {
  const tables = [table("shop.a.b", "live"), table("shop.a.b", "test"), table("hr.a.b")];
  const rows = visibleRows(branchesOfMatches(tables), () => false);
  assert.deepEqual(
    rows.map((row) => row.type === "node" && row.hasNamesake),
    [true, true, false],
  );
});

test("arrows open, enter, leave and close a branch", () => {
  const closed = visibleRows(SHOP, (key) => key !== RAW);
  assert.deepEqual(effectOfKey("ArrowRight", closed, 1), { toggle: closed[1] });
  assert.deepEqual(effectOfKey("ArrowLeft", closed, 1), { focus: closed[0] });
  const open = visibleRows(SHOP, allOpen);
  assert.deepEqual(effectOfKey("ArrowRight", open, 1), { focus: open[2] });
  assert.deepEqual(effectOfKey("ArrowLeft", open, 1), { toggle: open[1] });
  assert.equal(effectOfKey("ArrowRight", open, 2), undefined);
  assert.equal(effectOfKey("ArrowUp", open, 0), undefined);
});

test("a letter moves to the next row that starts with it, and wraps around", () => {
  const rows = visibleRows(SHOP, allOpen);
  assert.deepEqual(effectOfKey("R", rows, 1), { focus: rows[5] });
  assert.deepEqual(effectOfKey("r", rows, 5), { focus: rows[1] });
});
