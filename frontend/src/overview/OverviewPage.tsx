import { useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { useFileEdits } from "../api/overview";
import type { OverviewGraph } from "../api/types";
import { useLoad } from "../api/useResource";
import { loadFontsFor } from "../explorer/canvas/fonts";
import { keyOf } from "../explorer/collections";
import { ErrorState, Loading } from "../ui/States";
import { useModule } from "../ui/useModule";
import { isServerGroup, type Opened, readOpened, writeOpened } from "./address";
import { type Requests, SERVER } from "./requests";

export function OverviewPage({ requests = SERVER }: { id?: string; requests?: Requests }) {
  const of = useLocation().query.of || null;
  return <Subject key={of} of={of} requests={requests} />;
}

/** Each change is a step in the browser's history, so Back closes what was last opened. */
function Subject({ of, requests }: { of: string | null; requests: Requests }) {
  const { query, route } = useLocation();
  // The drawing outweighs the rest of the app, so it loads while the server counts.
  const drawing = useModule(() => import("./Overview"));
  const opened = readOpened(query);
  const latest = useRef<OverviewGraph>(undefined);
  const asked = useRef<string[]>([]);
  const wanted = opened.open.filter(isServerGroup);
  const isLoaded = (id: string) => latest.current?.datasets.some(({ group }) => group === id);
  if (!wanted.every(isLoaded)) asked.current = wanted;

  const { data, error, loading, reload } = useLoad(keyOf(...asked.current), async (signal) => {
    const [graph] = await Promise.all([
      requests.graph(of, asked.current, signal),
      loadFontsFor([]),
    ]);
    await loadFontsFor([
      ...graph.datasets.map((x) => x.label),
      ...graph.groups.map((x) => x.schema.name + x.catalog.name),
    ]);
    return graph;
  });
  useFileEdits(reload);
  // A failed request leaves what is already drawn on screen.
  latest.current = data ?? latest.current;
  if (drawing.error) return <ErrorState error={drawing.error} onRetry={drawing.reload} />;
  if (!latest.current || !drawing.data) {
    return error ? (
      <ErrorState error={error} onRetry={reload} />
    ) : (
      <Loading label="Loading the overview" />
    );
  }
  const { Overview } = drawing.data;
  const onChange = (next: Opened) => route(writeOpened(of, next));
  const failure = error && { error, retry: reload };
  return <Overview answer={latest.current} {...{ opened, onChange, requests, loading, failure }} />;
}
