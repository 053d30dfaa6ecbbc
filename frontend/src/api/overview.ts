/** What the server has captured so far, kept fresh while the page is visible. */
import { computed, signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { api } from "./client";
import { setSourceLabels } from "./sources";
import type { Overview } from "./types";

const IDLE_MS = 30_000;
const EXPECTANT_MS = 3000;
const EDITING_MS = 1000;

const overview = signal<Overview | null>(null);

/** Under `headwater explore`, it rises each time that the files are read again. */
const folderReadings = computed(() => overview.value?.folder_readings ?? null);

export async function loadOverview(): Promise<void> {
  const known = overview.peek()?.catalog_version;
  const loadLabels = () => api.get("source-labels").then(setSourceLabels);
  const [latest] = await Promise.all([api.get("overview"), known === undefined && loadLabels()]);
  if (known !== undefined && known !== latest.catalog_version) await loadLabels();
  overview.value = latest;
}

/** A failure keeps the last answer; the next poll tries again. */
export function refreshOverview(): void {
  loadOverview().catch(() => {});
}

export function useOverview(): Overview {
  if (!overview.value) throw new Error("The overview has not been loaded.");
  return overview.value;
}

/** Calls `refresh` when the files have been read again. */
export function useFileEdits(refresh: () => void): void {
  const readings = folderReadings.value;
  const seen = useRef(readings);
  useEffect(() => {
    if (readings !== seen.current) refresh();
    seen.current = readings;
  }, [readings]);
}

export function useOverviewPolling(): void {
  const { has_datasets, pending, folder_readings } = useOverview();
  const servedMs = has_datasets && pending === 0 ? IDLE_MS : EXPECTANT_MS;
  const intervalMs = folder_readings === null ? servedMs : EDITING_MS;
  useEffect(() => {
    const poll = () => document.hidden || refreshOverview();
    const timer = setInterval(poll, intervalMs);
    document.addEventListener("visibilitychange", poll);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", poll);
    };
  }, [intervalMs]);
}
