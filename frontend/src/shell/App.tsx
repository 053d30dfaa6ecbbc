import "./shell.css";
import "../pages/parts/page.css";
import "../pages/parts/table.css";
import { RotateCw, TriangleAlert } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { LocationProvider, useLocation } from "preact-iso/router";
import { loadOverview, refreshOverview, useOverviewPolling } from "../api/overview";
import { useLoad } from "../api/useResource";
import { NotFoundPage } from "../pages/NotFoundPage";
import { MasterCatalog } from "../tree/MasterCatalog";
import { Button } from "../ui/Button";
import { EmptyState, Loaded } from "../ui/States";
import { loadSession } from "../ui/session";
import { Toasts } from "../ui/toast";
import { APP_LINKS, findPage } from "./routes";
import { TopBar } from "./TopBar";

/** A fault in one page leaves the bar and the tree working. */
function Contained({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((caught) => console.error(caught));
  if (!error) return children;
  const reload = (
    <Button icon={RotateCw} onClick={() => location.reload()}>
      Reload
    </Button>
  );
  return (
    <EmptyState title="This page could not be shown" icon={TriangleAlert} action={reload}>
      {String(error)}
    </EmptyState>
  );
}

function Shell() {
  const { path, query } = useLocation();
  // The pages of users and groups share one path.
  const place = [path, query.user, query.group].join();
  const { destination, Page = NotFoundPage, id } = findPage(path);
  const main = useRef<HTMLElement>(null);
  const firstPlace = useRef<string | null>(place);
  useOverviewPolling();

  // The clicked link is usually removed with the old page, so the focus must be put back.
  useEffect(() => {
    if (place === firstPlace.current) return;
    firstPlace.current = null;
    refreshOverview();
    if (document.activeElement === document.body) main.current?.focus();
  }, [place]);

  return (
    <div class="shell">
      <button type="button" class="skip-link" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <TopBar current={destination} />
      <MasterCatalog />
      <main ref={main} class="shell-main" tabIndex={-1}>
        <Contained key={place}>
          <Page id={id} />
        </Contained>
      </main>
    </div>
  );
}

export function App() {
  const start = useLoad("start", () => Promise.all([loadSession(), loadOverview()]));
  return (
    <LocationProvider scope={APP_LINKS}>
      <Loaded resource={start}>{() => <Shell />}</Loaded>
      <Toasts />
    </LocationProvider>
  );
}
