import "./home.css";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { shortName, shortPlace } from "../../api/sources";
import type { SearchHit } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { KindTile } from "../../ui/KindIcon";
import { KINDS } from "../../ui/kinds";
import { SearchField } from "../../ui/SearchField";
import { useDebounced } from "../../ui/useDebounced";
import { Card } from "../parts/Card";
import { useKindFilter } from "../parts/filters";
import { LongName } from "../parts/LongName";
import { NoMatch, PagedList } from "../parts/Table";

const HIT_KINDS = [
  "table",
  "view",
  "volume",
  "stream",
  "dashboard",
  "column",
  "process",
  "schema",
  "catalog",
] as const;

interface SearchHeroProps {
  title: string;
  lead: string;
  hrefOf: (hit: SearchHit) => string;
  /** Shown while nothing is typed. */
  children?: ComponentChildren;
}

/** Two hits that would look alike are told apart by their sources. */
function placeOf(hit: SearchHit, all: SearchHit[]): string {
  const hasTwin = all.some(
    (x) => x.name === hit.name && x.context === hit.context && x.source !== hit.source,
  );
  return shortPlace(hit.context) + (hasTwin && hit.source ? ` · ${shortName(hit.source)}` : "");
}

function Results({ text, hrefOf }: Pick<SearchHeroProps, "hrefOf"> & { text: string }) {
  const { kind, menu } = useKindFilter(HIT_KINDS);
  const hits = usePaged("search", { q: text, kind }, 25);
  return (
    <Card title="Results" count={hits.data?.count} tools={menu} flush>
      <PagedList list={hits} empty={<NoMatch />}>
        {(results) => (
          <ul class="hits" aria-busy={hits.loading}>
            {results.map((hit) => (
              <li key={`${hit.kind} ${hit.id} ${hit.column}`}>
                <a href={hrefOf(hit)} class="hit">
                  <KindTile kind={hit.kind} />
                  <span class="hit-name">
                    <strong>
                      <LongName
                        name={
                          hit.column ?? (hit.kind === "catalog" ? shortName(hit.label) : hit.label)
                        }
                      />
                    </strong>
                    <small>
                      <LongName name={placeOf(hit, results)} />
                    </small>
                  </span>
                  <span class="muted">{KINDS[hit.kind].label}</span>
                </a>
              </li>
            ))}
          </ul>
        )}
      </PagedList>
    </Card>
  );
}

export function SearchHero({ title, lead, hrefOf, children }: SearchHeroProps) {
  const { path, query, route } = useLocation();
  // The text lives in the address, so that Back returns to the results.
  const typed = query.q ?? "";
  const setTyped = (q: string) => route(q ? `${path}?${new URLSearchParams({ q })}` : path, true);
  const text = useDebounced(typed.trim());
  const page = useRef<HTMLDivElement>(null);

  const moveThroughHits = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [...(page.current?.querySelectorAll<HTMLElement>("input, .hit") ?? [])];
    const index = stops.indexOf(event.target as HTMLElement);
    if (!step || index < 0) return;
    event.preventDefault();
    stops[index + step]?.focus();
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the field and the links
    <div ref={page} class="page" onKeyDown={moveThroughHits}>
      <div class="hero">
        <h1>{title}</h1>
        <p>{lead}</p>
        <SearchField
          label="Search tables, columns, jobs and dashboards"
          shortcut="/"
          value={typed}
          onChange={setTyped}
        />
      </div>
      <div class="page-body home-body">
        {text ? <Results text={text} hrefOf={hrefOf} /> : children}
      </div>
    </div>
  );
}
