/** Everything that the overview asks of the server. */
import { api } from "../api/client";
import type { GraphColumns, OverviewGraph } from "../api/types";

export interface Requests {
  /** An answer may have more groups open than were asked for. */
  graph(of: string | null, open: string[], signal: AbortSignal): Promise<OverviewGraph>;
  columns(datasets: string[]): Promise<GraphColumns>;
}

export const SERVER: Requests = {
  graph: (of, open, signal) =>
    api.get("graph/overview", { of, open: open.join(",") || null }, signal),
  columns: (datasets) => api.post("graph/columns", { datasets }),
};
