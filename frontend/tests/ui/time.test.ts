import assert from "node:assert/strict";
import { test } from "node:test";
import { formatAgo, formatDuration, formatTime } from "../../src/ui/time";

const NOW = new Date("2025-03-10T00:30:00Z");

test("a time names today and yesterday by the UTC calendar", () => {
  assert.equal(formatTime("2025-03-10T00:05:00Z", NOW), "Today, 00:05 UTC");
  assert.equal(formatTime("2025-03-10T01:55:00+02:00", NOW), "Yesterday, 23:55 UTC");
  assert.equal(formatTime("2025-03-04T03:46:59Z", NOW), "4 Mar 2025, 03:46 UTC");
  assert.equal(formatTime("2025-03-11T03:46:00Z", NOW), "11 Mar 2025, 03:46 UTC");
});

test("an age takes the largest whole unit, then becomes a date", () => {
  const ages = {
    "2025-03-10T00:31:00Z": "just now",
    "2025-03-10T00:29:01Z": "just now",
    "2025-03-10T00:18:00Z": "12 min ago",
    "2025-03-09T21:00:00Z": "3 h ago",
    "2025-03-09T00:00:00Z": "1 day ago",
    "2025-03-01T00:00:00Z": "9 days ago",
    "2024-12-31T00:00:00Z": "31 Dec 2024",
    "2026-01-01T00:00:00Z": "1 Jan 2026",
  };
  for (const [time, age] of Object.entries(ages)) assert.equal(formatAgo(time, NOW), age);
});

test("a duration shows its two largest units and never rounds up to 60", () => {
  const durations: [number, string][] = [
    [0, "0 ms"],
    [0.42, "420 ms"],
    [0.9999, "1 s"],
    [59.7, "1 min"],
    [252, "4 min 12 s"],
    [3605, "1 h"],
    [93_784, "1 d 2 h"],
  ];
  for (const [seconds, text] of durations) assert.equal(formatDuration(seconds), text);
});
