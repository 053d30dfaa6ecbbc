import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import type { OverviewGraph } from "../../src/api/types";
import { AT_FIRST, readOpened, writeOpened } from "../../src/overview/address";
import { familiesOf } from "../../src/overview/families";
import { buildTree } from "../../src/overview/items";
import { pictureOf } from "../../src/overview/picture";
import { closing, openAtFirst, opening, show } from "../../src/overview/shown";

const ref = (name: string) => ({ id: name, name });
const titles = (names: string[]) =>
  familiesOf(names.map((title) => ({ title }))).map((x) => `${x.title} ${x.members.length}`);

/** Each dataset is `catalog.schema.label`. */
function answerOf(names: string[], edges: [number, number][]): OverviewGraph {
  const datasets = names.map((name) => {
    const [group, label = ""] = [name.slice(0, name.lastIndexOf(".")), name.split(".").at(-1)];
    return { ...ref(name), label, kind: "table" as const, group, dropped: false, folder: null };
  });
  const groups = [...new Set(datasets.map(({ group }) => group))].map((id) => ({
    ...{ id, source: ref("db"), catalog: ref(id.split(".")[0] ?? ""), schema: ref(id) },
    ...{
      outside: id.startsWith("far"),
      dataset_count: datasets.filter((x) => x.group === id).length,
    },
  }));
  const at = (index: number) => names[index % names.length] ?? "";
  const links = edges
    .map(([from, to]) => ({ source: at(from), target: at(to), count: 1 }))
    .filter(({ source, target }) => source !== target);
  return { subject: null, groups, datasets, links, complete: true, gaps: [] };
}

test("families are named after all that their members share", () => {
  const of = (start: string, end = "") => ["a", "b", "c"].map((x) => `${start}${x}${end}`);
  assert.deepEqual(titles([...of("stg_shop__"), ...of("int_shop__"), "calendar"]), [
    "stg_shop__* 3",
    "int_shop__* 3",
  ]);
  assert.deepEqual(titles([...of("stg_"), ...of("stg_", "_tmp")]), ["*_tmp 3"]);
  assert.deepEqual(titles(["orders", "orders_daily", "orders_weekly", "x", "y"]), ["orders* 3"]);
  assert.deepEqual(titles(["one", "two", "three"]), []);
});

test("folders come before names, and stages after them", () => {
  const filed = ["etl/raw", "etl/raw", "etl/marts/sales", "etl/marts/sales"];
  const byFolder = familiesOf(filed.map((folder, n) => ({ title: `t_${n}`, folder })));
  assert.deepEqual(
    byFolder.map(({ title }) => title),
    ["raw", "marts/sales"],
  );

  const names = Array.from({ length: 30 }, (_, n) => `dw.s.t${n}`);
  const edges = names.slice(10).map((_, n): [number, number] => [n, n + 10]);
  const stages = buildTree(answerOf(names, edges)).inside.children();
  assert.deepEqual(stages.map(({ title, count }) => `${title}: ${count}`).sort(), [
    "Stage 1: 10",
    "Stage 2: 10",
    "Stage 3: 10",
  ]);
});

test("whatever is open, each dataset is in one card and each edge is counted once", () => {
  const word = fc.constantFrom("stg", "int", "orders", "tmp", "v1", "", "é");
  const name = fc
    .tuple(
      fc.constantFrom("dw", "dw", "bi", "far"),
      fc.oneof(fc.nat(1), fc.nat(30)),
      fc.array(word, { minLength: 1, maxLength: 4 }),
    )
    .map(([catalog, schema, words]) => `${catalog}.s${schema}.${words.join("_")}`);
  const names = fc.uniqueArray(name, { minLength: 1, maxLength: 200, size: "max" });
  const edges = fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 200, size: "max" });
  const presses = fc.array(fc.tuple(fc.nat(3), fc.nat()), { maxLength: 8 });
  const holds = fc.property(
    names,
    edges,
    presses,
    fc.integer({ min: 4, max: 18 }),
    (all, pairs, steps, room) => {
      const answer = answerOf(all, pairs);
      const tree = buildTree(answer);
      const first = openAtFirst(tree);
      let opened = AT_FIRST;
      for (const [closes, pick] of [...steps, [0, 0] as const]) {
        const shown = show(tree, first, opened, room);
        const cards = [...shown.cards.values()].map(({ item }) => item);
        assert.deepEqual(cards.flatMap(({ ends }) => ends).sort(), all.toSorted());
        const cardOf = (end: string) => cards.find(({ ends }) => ends.includes(end));
        const crossing = answer.links.filter((x) => cardOf(x.source) !== cardOf(x.target));
        assert.equal(
          shown.links.reduce((sum, { count }) => sum + count, 0),
          crossing.length,
        );
        const { graph, faint } = pictureOf(shown, 4, false);
        assert.deepEqual(
          [...graph.links, ...faint].map(({ id }) => id).sort(),
          shown.links.map(({ id }) => id).sort(),
        );

        const groups =
          closes === 0 ? shown.open.map(({ item }) => item) : cards.filter((x) => !x.dataset);
        const item = groups[pick % groups.length];
        if (!item) continue;
        opened = closes === 0 ? closing(opened, item, shown, first) : opening(opened, [item]);
        const isOpen = show(tree, first, opened, room).open.some((x) => x.item.id === item.id);
        assert.equal(isOpen, closes !== 0);
      }
    },
  );
  fc.assert(holds, { seed: 1, numRuns: 100 });
});

test("a schema of one dataset shows that dataset, but is sorted by its own name", () => {
  const names = [..."abcdefg"].flatMap((x) => [`dw.${x}_raw.one`, `dw.${x}_mart.one`]);
  const families = buildTree(answerOf(names, [])).inside.children();
  assert.deepEqual(
    families.map(({ title, count }) => `${title} ${count}`),
    ["*_mart 7", "*_raw 7"],
  );
  assert.ok(families[0]?.children().every(({ dataset, place }) => dataset && place));
});

test("the address restores what is open", () => {
  const opened = { open: ["a", "b"], closed: ["c"], columns: ["d"], allLinks: true };
  const query = new URL(writeOpened("tag:a=b&c", opened), "http://localhost").searchParams;
  assert.deepEqual(readOpened(Object.fromEntries(query)), opened);
  assert.equal(query.get("of"), "tag:a=b&c");
  assert.equal(writeOpened(null, AT_FIRST), "/overview");
});

test("a family of schemas that holds most of a project starts open", () => {
  const main = ["raw", "clean", "marts"].flatMap((schema) =>
    Array.from({ length: 20 }, (_, n) => `dw.shop_${schema}.t${n}`),
  );
  const strays = Array.from({ length: 14 }, (_, n) => `dw.stray${n}.t`);
  const tree = buildTree(answerOf([...main, ...strays], []));
  const { cards } = show(tree, openAtFirst(tree), AT_FIRST, 10);
  assert.ok(["dw.shop_raw", "dw.shop_clean", "dw.shop_marts"].every((id) => cards.has(id)));
});
