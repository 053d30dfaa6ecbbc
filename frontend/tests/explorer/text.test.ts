import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { element, escapeXml } from "../../src/explorer/scene/markup";
import { FONTS, shorten } from "../../src/explorer/scene/text";
import { measure } from "./graphs";

const room = (letters: number) => measure("x".repeat(letters), FONTS.title);

test("a long name is cut in the middle, and keeps its last word", () => {
  assert.equal(
    shorten("sku_sales_by_store_daily", FONTS.title, room(19), measure),
    "sku_sales_by…daily",
  );
  assert.equal(shorten("orders", FONTS.title, room(6), measure), "orders");
});

test("any name fits once it is cut, with no character split in half", () => {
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
