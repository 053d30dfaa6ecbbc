/** The explorer and the overview in an exported file. `unpack.ts` calls `open`. */
import { render } from "preact";
import { useLocation } from "preact-iso/router";
import { toApiError } from "../api/client";
import { setSourceLabels } from "../api/sources";
import { ExplorerPage } from "../explorer/ExplorerPage";
import { OverviewPage } from "../overview/OverviewPage";
import { loadSession } from "../ui/session";
import { Toasts } from "../ui/toast";
import { Held } from "./answers/held";
import { answer } from "./answers/routes";
import { FileBar } from "./FileBar";
import { FileLocation, keepLinksInFile } from "./FileLocation";
import { setExported } from "./mode";
import type { Snapshot } from "./snapshot";

const API = "/api/v1/";

/** Stands in for the server, so that the pages' own code runs as it is. */
function serve(held: Held): void {
  const fetchData = window.fetch;
  window.fetch = async (address, request) => {
    if (!String(address).startsWith(API)) return fetchData(address, request);
    try {
      const body = typeof request?.body === "string" ? JSON.parse(request.body) : undefined;
      const found = answer(held, String(address).slice(API.length), body);
      return new Response(typeof found === "string" ? found : JSON.stringify(found));
    } catch (error) {
      const { status, detail } = toApiError(error);
      return new Response(JSON.stringify({ detail }), { status: status || 500 });
    }
  };
}

function Page() {
  return useLocation().path === "/lineage" ? <ExplorerPage /> : <OverviewPage />;
}

export async function open(snapshot: Snapshot, root: HTMLElement): Promise<void> {
  const held = new Held(snapshot);
  setExported(snapshot);
  setSourceLabels(snapshot.sources);
  serve(held);
  keepLinksInFile();
  await loadSession();
  render(
    <FileLocation anchor={snapshot.anchor}>
      <div class="shell exported">
        <FileBar held={held} />
        <main class="shell-main" tabIndex={-1}>
          <Page />
        </main>
      </div>
      <Toasts />
    </FileLocation>,
    root,
  );
}
