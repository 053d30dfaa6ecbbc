import assert from "node:assert/strict";
import { test } from "node:test";
import { opening, regionOf, revealing, ZOOM } from "../../src/explorer/canvas/camera";
import { type Box, boundsOf, encloses, overlaps } from "../../src/explorer/geometry";

const SCREEN = { width: 1200, height: 800 };
const MARGINS = { x: 20, top: 60, bottom: 60 };

const card = (rank: number): Box => ({ x: rank * 300, y: 0, width: 150, height: 80 });

function open(ranks: number, anchor: number, closest?: number) {
  const cards = Array.from({ length: ranks }, (_, rank) => card(rank));
  const focus = { bounds: boundsOf(cards), cards, anchor: card(anchor) };
  const camera = opening(focus, SCREEN, MARGINS, closest);
  const seen = regionOf(camera, SCREEN);
  const whole = cards.flatMap((one, rank) => (encloses(seen, one) ? rank : []));
  const cut = cards.filter((one) => overlaps(seen, one) && !encloses(seen, one));
  return { zoom: camera.zoom, whole, cut };
}

test("a small diagram opens whole, at its true size", () => {
  assert.deepEqual(open(2, 0), { zoom: 1, whole: [0, 1], cut: [] });
});

test("a wide diagram opens readably on whole ranks around the anchor", () => {
  const { zoom, whole, cut } = open(21, 10);
  assert.ok(zoom >= ZOOM.readable);
  assert.deepEqual([whole, cut], [[8, 9, 10, 11, 12], []]);
});

test("an anchor at one end leaves no half of the screen empty", () => {
  assert.deepEqual(open(21, 0).whole, [0, 1, 2, 3, 4]);
});

test("following a path never zooms in", () => {
  assert.equal(open(2, 0, 0.4).zoom, 0.4);
});

test("revealing moves only as far as it must", () => {
  const camera = { x: 0, y: 0, zoom: 1 };
  assert.deepEqual(revealing(card(0), camera, SCREEN, MARGINS), camera);
  assert.deepEqual(revealing(card(2), camera, SCREEN, MARGINS), { ...camera, x: 170 });
});
