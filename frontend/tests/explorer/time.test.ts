import assert from "node:assert/strict";
import { test } from "node:test";
import { linkToAnchor, readLink } from "../../src/explorer/model/link";
import {
  captionOfMoments,
  daysBefore,
  faultOf,
  fromField,
  momentLabel,
  toField,
} from "../../src/explorer/model/moments";

const NOW = new Date("2025-03-10T12:30:45Z");

test("a time is read as the server reads it, and one that cannot be is shown as it is", () => {
  const spellings = [
    "2025-03-04T03:46",
    "2025-03-04T03:46:00.123456Z",
    "2025-03-04T04:46:00+01:00",
    "2025-03-04T04:46:00 01:00",
  ];
  for (const text of spellings) assert.equal(momentLabel(text), "4 Mar 2025, 03:46 UTC");
  assert.equal(momentLabel("2025W101"), "2025W101");
  assert.doesNotMatch(momentLabel(new Date().toISOString()), /Today/);
});

test("a field that is left alone keeps the exact moment", () => {
  const exact = "2025-03-04T03:46:12.123456Z";
  assert.equal(fromField(toField(exact), exact), exact);
  assert.equal(fromField("2025-03-04T03:47", exact), "2025-03-04T03:47:00Z");
  assert.equal(fromField("", exact), null);
});

test("shortcuts count back from the moment that is shown", () => {
  assert.equal(daysBefore(null, 7, NOW), "2025-03-03T12:30:00Z");
  assert.equal(daysBefore("2025-03-01", 1, NOW), "2025-02-28T00:00:00Z");
});

test("a comparison must run forwards, and end by now", () => {
  assert.equal(faultOf({ asOf: null, compare: "2025-03-01" }, NOW), null);
  assert.match(faultOf({ asOf: "2025-03-01", compare: "2025-03-01" }, NOW) ?? "", /earlier/);
  assert.match(faultOf({ asOf: "2025-03-11", compare: null }, NOW) ?? "", /not come/);
});

test("an export's caption names its moments", () => {
  assert.equal(captionOfMoments({ asOf: null, compare: null }), null);
  assert.equal(
    captionOfMoments({ asOf: null, compare: "2025-03-01" }, NOW),
    "Changes from 1 Mar 2025, 00:00 UTC to 10 Mar 2025, 12:30 UTC",
  );
});

test("another anchor is seen at the same time, without what was opened for this one", () => {
  const usual = { upstream: 3, downstream: 3 };
  const { view } = readLink("anchor=a&as_of=2025-03-04&compare=2025-03-01&health=1&open=a", usual);
  const next = readLink(linkToAnchor(view, "b").replace("/lineage", ""), usual).view;
  assert.deepEqual(next, { ...view, anchor: "b", open: [] });
});
