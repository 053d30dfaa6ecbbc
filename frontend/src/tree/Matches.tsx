import { useState } from "preact/hooks";
import { usePaged } from "../api/usePaged";
import { Pager } from "../ui/Pager";
import { Loaded } from "../ui/States";
import { useMe } from "../ui/session";
import { branchesOfMatches, visibleRows } from "./rows";
import { Tree } from "./Tree";

/** The tree, cut down to the datasets whose names hold `text`. */
export function Matches({ text, currentKey }: { text: string; currentKey: string | undefined }) {
  const matches = usePaged("datasets", { q: text }, 100);
  const [closed, setClosed] = useState({ text, keys: [] as string[] });
  const { is_admin } = useMe();
  const closedKeys = closed.text === text ? closed.keys : [];

  return (
    <Loaded resource={matches}>
      {({ results }) =>
        results.length === 0 ? (
          <p class="tree-note" role="status">
            No dataset {!is_admin && "that you may see "}matches “{text}”.
          </p>
        ) : (
          <>
            <Tree
              rows={visibleRows(branchesOfMatches(results), (key) => !closedKeys.includes(key))}
              currentKey={currentKey}
              onToggle={({ key }, open) => {
                const others = closedKeys.filter((other) => other !== key);
                setClosed({ text, keys: open ? others : [...others, key] });
              }}
            />
            <Pager paging={matches} count={matches.data?.count} />
          </>
        )
      }
    </Loaded>
  );
}
