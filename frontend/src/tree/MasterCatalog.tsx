import "./tree.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { useOverview } from "../api/overview";
import { Moment } from "../ui/Moment";
import { SearchField } from "../ui/SearchField";
import { useMe } from "../ui/session";
import { useDebounced } from "../ui/useDebounced";
import { Matches } from "./Matches";
import { Resizer } from "./Resizer";
import { ROOT, visibleRows } from "./rows";
import { branches, currentPath, expanded, loadMore, refresh, setExpanded } from "./store";
import { Tree } from "./Tree";

function openOnlyCatalog(): void {
  const [only, second] = branches.peek().get(ROOT)?.nodes ?? [];
  if (only && !second && expanded.peek().size === 0) setExpanded(only, true);
}

function WholeTree({ currentKey }: { currentKey: string | undefined }) {
  const rows = visibleRows(branches.value, (key) => expanded.value.has(key), currentPath.value);
  const empty = useMe().is_admin ? "No datasets yet." : "No datasets that you may see.";
  if (rows.length === 0) return <p class="tree-note">{empty}</p>;
  return <Tree rows={rows} currentKey={currentKey} onToggle={setExpanded} onLoadMore={loadMore} />;
}

function Captured({ at }: { at: string | null }) {
  // Others are told only of the workspaces that they may see, so to them no time proves nothing.
  if (!useMe().is_admin && !at) return null;
  return (
    <p class={at ? "tree-captured status status-succeeded" : "tree-captured status"}>
      <span class="status-dot" />
      <span>
        {at ? (
          <>
            Captured <Moment at={at} ago />
          </>
        ) : (
          "Nothing captured yet"
        )}
      </span>
    </p>
  );
}

export function MasterCatalog() {
  const { last_captured_at, catalog_version, pending } = useOverview();
  const [typed, setTyped] = useState("");
  const text = useDebounced(typed.trim());
  const scroller = useRef<HTMLDivElement>(null);
  const currentKey = currentPath.value.at(-1)?.key;

  useEffect(() => {
    void refresh().then(openOnlyCatalog);
  }, [last_captured_at, catalog_version, pending]);

  const enterTree = (event: KeyboardEvent) => {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    scroller.current?.querySelector<HTMLElement>(".tree-row")?.focus();
  };

  return (
    <nav class="master-catalog" aria-labelledby="master-catalog-title">
      <h2 id="master-catalog-title" class="eyebrow">
        Master catalog
      </h2>
      <SearchField label="Filter catalog" value={typed} onChange={setTyped} onKeyDown={enterTree} />
      <div ref={scroller} class="tree-scroller">
        {text ? (
          <Matches key={catalog_version} text={text} currentKey={currentKey} />
        ) : (
          <WholeTree currentKey={currentKey} />
        )}
      </div>
      <Captured at={last_captured_at} />
      <Resizer />
    </nav>
  );
}
