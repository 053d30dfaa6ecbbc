import { Check, Plus } from "lucide";
import { useState } from "preact/hooks";
import type { GraphEdge } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { LongName } from "../../pages/parts/LongName";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { KindIcon } from "../../ui/KindIcon";
import { Pager } from "../../ui/Pager";
import type { Point } from "../../ui/Popover";
import { SearchField } from "../../ui/SearchField";
import { Loaded } from "../../ui/States";
import { useDebounced } from "../../ui/useDebounced";
import { placeOf } from "../model/filters";
import type { Growth } from "../model/view";
import type { FoldNode } from "../model/visible";
import { useAsOf } from "../state/asOf";
import { Panel } from "./Panel";

interface FoldListProps {
  fold: FoldNode;
  at: Point;
  /** The edges that have been fetched. */
  edges: GraphEdge[];
  onGrow: (growth: Growth) => void;
  onFind: (dataset: string) => void;
  onClose: () => void;
}

/** All of a hub's neighbours on one side, to be added to the diagram one by one. */
export function FoldList({ fold, at, edges, onGrow, onFind, onClose }: FoldListProps) {
  const { owner, direction } = fold;
  const [query, setQuery] = useState("");
  const q = useDebounced(query.trim());
  const page = usePaged("neighbours", {
    anchor: owner.id,
    direction,
    q,
    as_of: useAsOf(),
  });
  const noun = direction === "upstream" ? "sources" : "consumers";
  const [near, far] =
    direction === "upstream" ? (["target", "source"] as const) : (["source", "target"] as const);
  const shown = new Set(edges.filter((edge) => edge[near] === owner.id).map((edge) => edge[far]));

  const choose = (neighbour: string) => {
    if (shown.has(neighbour)) {
      onClose();
      onFind(neighbour);
    } else onGrow({ kind: "pick", dataset: owner.id, direction, neighbour });
  };
  const showAll = () => {
    onClose();
    onGrow({ kind: "all", dataset: owner.id, direction });
  };

  return (
    <Panel label={`All ${noun} of ${owner.label}`} anchor={at} onClose={onClose}>
      <div class="fold-search">
        <SearchField label={`Search ${noun}`} value={query} onChange={setQuery} />
        <Button onClick={showAll}>Show all</Button>
      </div>
      <div class="options fold-options">
        <Loaded resource={page}>
          {({ results }) => (
            <>
              {results.map(({ node }) => (
                <button
                  key={node.id}
                  type="button"
                  class="option"
                  aria-label={`${shown.has(node.id) ? "Go to" : "Add"} ${node.name}`}
                  title={node.name}
                  onClick={() => choose(node.id)}
                >
                  <KindIcon kind={node.kind} />
                  <span class="option-text">
                    <span>
                      <LongName name={node.label} />
                    </span>
                    <small>
                      <LongName name={placeOf(node)} />
                    </small>
                  </span>
                  <Icon
                    icon={shown.has(node.id) ? Check : Plus}
                    size={14}
                    class={shown.has(node.id) ? "option-shown" : "muted"}
                  />
                </button>
              ))}
              {results.length === 0 && <p class="options-empty">Nothing matches.</p>}
            </>
          )}
        </Loaded>
      </div>
      <Pager paging={page} count={page.data?.count} />
    </Panel>
  );
}
