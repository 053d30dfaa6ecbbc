import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { element, escapeXml } from "../../src/explorer/scene/markup";
import { FONTS, shorten, wrap } from "../../src/explorer/scene/text";
import { measure } from "./graphs";

const room = (letters: number) => measure("x".repeat(letters), FONTS.title);

test("a long name wraps after a separator, into lines of about one length", () => {
  const lines = (name: string, letters: number) => wrap(name, FONTS.title, room(letters), measure);
  assert.deepEqual(lines("sku_sales_by_store_daily", 20), ["sku_sales_by_", "store_daily"]);
  assert.deepEqual(lines("stg__payments", 10), ["stg__", "payments"]);
  assert.deepEqual(lines("StockItemHoldings", 10), ["StockItem", "Holdings"]);
  assert.deepEqual(lines("orders", 6), ["orders"]);
});

test("a wrapped name is whole, and each of its lines fits", () => {
  const names = fc.string({ unit: fc.constantFrom(..."abZ_./-é😀"), maxLength: 200, size: "max" });
  const property = fc.property(names, fc.integer({ min: 1, max: 40 }), (name, letters) => {
    const lines = wrap(name, FONTS.title, room(letters), measure);
    const fits = (line: string) =>
      measure(line, FONTS.title) <= room(letters) && !/\p{Cs}/u.test(line);
    return lines.join("") === name && lines.every(fits);
  });
  fc.assert(property, { seed: 1 });
});

test("any type fits once it is cut, with no character split in half", () => {
  const names = fc.string({ unit: "grapheme", maxLength: 200, size: "max" });
  const property = fc.property(names, fc.integer({ min: 1, max: 40 }), (name, letters) => {
    const text = shorten(name, FONTS.title, room(letters), measure);
    return measure(text, FONTS.title) <= room(letters) && !/\p{Cs}/u.test(text);
  });
  fc.assert(property, { seed: 1 });
});

test("a name cannot become markup", () => {
  assert.equal(
    element("text", { id: '"x' }, escapeXml("<b>&\u0000")),
    '<text id="&#34;x">&#60;b&#62;&#38;\uFFFD</text>',
  );
});
