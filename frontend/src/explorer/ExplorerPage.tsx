import "./explorer.css";
import { SearchX } from "lucide";
import { useRef, useState } from "preact/hooks";
import type { ApiError } from "../api/client";
import { useLoad } from "../api/useResource";
import { SourceName } from "../ui/SourceName";
import { EmptyState, ErrorState, Loading } from "../ui/States";
import { usePreferences } from "../ui/session";
import { loadFontsFor, makeMeasure } from "./canvas/fonts";
import { Explorer, roomOnPage } from "./Explorer";
import { type Link, linkToAnchor, readLink } from "./model/link";
import type { View } from "./model/view";
import { ShownMoments } from "./state/asOf";
import { fitted, restOfNeighbours } from "./state/folding";
import { Loader } from "./state/Loader";
import { expandLink } from "./state/requests";
import { useNavigations } from "./state/useAddress";
import { useExploration } from "./state/useExploration";

/** Every navigation, Back and Forward included, starts afresh from the address. */
export function ExplorerPage() {
  return <Opening key={useNavigations()} />;
}

async function openLink(usual: View["depths"], loader: Loader): Promise<Link> {
  const link = readLink(await expandLink(location.search), usual);
  if (!link.fit) return link;
  const [first] = await Promise.all([loader.first(link.view), loadFontsFor([])]);
  const rest = await Promise.all(
    restOfNeighbours(first).map(async (growth) => ({
      growth,
      graph: await loader.grow(growth, link.view),
    })),
  );
  const room = { ...roomOnPage(link.view), measure: makeMeasure() };
  return { ...link, view: fitted(link.view, first, rest, room) };
}

function Opening() {
  const { upstream_depth: upstream, downstream_depth: downstream } = usePreferences();
  const [loader] = useState(() => new Loader());
  const { data, error, reload } = useLoad("link", () => openLink({ upstream, downstream }, loader));
  if (data) return <Visit link={data} loader={loader} />;
  const { view } = readLink(location.search, { upstream, downstream });
  return <Waiting {...{ error, reload, view }} />;
}

function Visit({ link, loader }: { link: Link; loader: Loader }) {
  const exploration = useExploration(link.view, loader);
  const { data, error, reload } = exploration.resource;
  // A failed request leaves the diagram that is already drawn on screen.
  const latest = useRef(data);
  latest.current = data ?? latest.current;

  if (latest.current) {
    return (
      <ShownMoments.Provider value={latest.current.moments}>
        <Explorer exploration={exploration} lineage={latest.current} firstCamera={link.camera} />
      </ShownMoments.Provider>
    );
  }
  return <Waiting {...{ error, reload }} view={link.view} />;
}

function Waiting({ error, reload, view }: { error?: ApiError; reload: () => void; view: View }) {
  if (error?.candidates.length) return <Candidates error={error} view={view} />;
  if (error) return <ErrorState error={error} onRetry={reload} />;
  return <Loading label="Loading lineage" />;
}

function Candidates({ error, view }: { error: ApiError; view: View }) {
  const choices = (
    <ul class="anchor-candidates">
      {error.candidates.map(({ id, name, namespace }) => (
        <li key={id}>
          <a href={linkToAnchor(view, id)}>{name}</a>{" "}
          <span class="muted">
            <SourceName name={namespace} />
          </span>
        </li>
      ))}
    </ul>
  );
  const title = error.status === 404 ? "Not found" : "Which one do you mean?";
  return (
    <EmptyState title={title} icon={SearchX} action={choices}>
      {error.detail}
    </EmptyState>
  );
}
