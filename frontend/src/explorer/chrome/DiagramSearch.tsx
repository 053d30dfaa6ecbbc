import { useId, useMemo, useState } from "preact/hooks";
import type { Revision } from "../../api/types";
import { useLoad } from "../../api/useResource";
import { LongName } from "../../pages/parts/LongName";
import { KindIcon } from "../../ui/KindIcon";
import { SearchField } from "../../ui/SearchField";
import { formatCount } from "../../ui/text";
import { useDebounced } from "../../ui/useDebounced";
import { keyOf, uniqueBy } from "../collections";
import { withRemoved } from "../model/comparison";
import { type Match, searchDiagram } from "../model/search";
import type { View } from "../model/view";
import type { VisibleGraph } from "../model/visible";
import { useAsOf } from "../state/asOf";
import { fetchColumnsOf, fetchFolded } from "../state/requests";

const MAX_LISTED = 30;

interface DiagramSearchProps {
  graph: VisibleGraph;
  view: View;
  /** Those of a comparison, whose removed columns are searched too. */
  revisions: Revision[];
  onChoose: (match: Match) => void;
}

export function DiagramSearch({ graph, view, revisions, onChoose }: DiagramSearchProps) {
  const [query, setQuery] = useState("");
  const [focused, setFocused] = useState(false);
  const [cursor, setCursor] = useState(0);
  const listId = useId();
  const as_of = useAsOf();

  // Closed cards have columns too, but they are only worth fetching for a search.
  const datasets = useMemo(
    () => [...graph.nodes.values()].filter(({ shape }) => shape === "card").map(({ id }) => id),
    [graph],
  );
  const columns = useLoad(
    focused && datasets.length > 0 ? [as_of, ...datasets].join() : null,
    (signal) => fetchColumnsOf(datasets, as_of, signal),
    { keepPrevious: true },
  );
  const known = useMemo(
    () => withRemoved({ columns: columns.data ?? new Map(), flows: [] }, revisions).columns,
    [columns.data, revisions],
  );
  const drawn = useMemo(() => searchDiagram(graph, known, query), [graph, known, query]);
  const q = useDebounced(query.trim());
  const folds = [...graph.nodes.values()].filter((node) => node.shape === "fold");
  const folded = useLoad(q ? keyOf(q, as_of, view.external, folds.length) : null, (signal) =>
    fetchFolded(q, view, folds, signal),
  );
  const isCurrent = q === query.trim() && !folded.loading;
  const beyond = uniqueBy((isCurrent && folded.data) || [], ({ node }) => node).filter(
    ({ node }) => !graph.nodes.has(node),
  );
  // Datasets come before columns, of which a common word matches hundreds.
  const first =
    drawn.findLastIndex(({ column, badge }, at) => !column && !badge && at < MAX_LISTED) + 1;
  const matches = drawn.toSpliced(first, 0, ...beyond);
  const listed = matches.slice(0, MAX_LISTED);
  const open = focused && query.trim() !== "";

  const type = (text: string) => {
    setQuery(text);
    setCursor(0);
  };
  const choose = (match: Match | undefined) => {
    if (!match) return;
    type("");
    onChoose(match);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") choose(listed[cursor]);
    if (!step || listed.length === 0) return;
    event.preventDefault();
    const next = (cursor + step + listed.length) % listed.length;
    setCursor(next);
    document.getElementById(`${listId}-${next}`)?.scrollIntoView({ block: "nearest" });
  };

  let note = listed.length > 0 ? "" : isCurrent ? "Nothing in the diagram matches." : "Searching…";
  if (matches.length > MAX_LISTED) note = `${formatCount(matches.length - MAX_LISTED)} more match.`;
  if (columns.loading && !columns.data) note = "Searching columns…";
  if (folded.error) note = `Folded cards were not searched. ${folded.error.detail}`;
  if (columns.error) note = `Columns were not searched. ${columns.error.detail}`;

  return (
    <div class="diagram-search">
      <SearchField
        label="Search artifacts and columns"
        shortcut="/"
        role="combobox"
        value={query}
        onChange={type}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onKeyDown={onKeyDown}
        aria-expanded={open && listed.length > 0}
        aria-controls={listId}
        aria-activedescendant={open && listed[cursor] ? `${listId}-${cursor}` : undefined}
      />
      {/* biome-ignore lint/a11y/noStaticElementInteractions: only keeps the focus in the field */}
      <div
        class="diagram-matches popover"
        hidden={!open}
        onMouseDown={(event) => event.preventDefault()}
      >
        <div
          id={listId}
          class="options"
          role="listbox"
          aria-label="Matches"
          hidden={listed.length === 0}
        >
          {listed.map((match, index) => (
            <button
              key={keyOf(match.node, match.column, match.kind)}
              id={`${listId}-${index}`}
              type="button"
              class="option"
              role="option"
              tabIndex={-1}
              aria-selected={index === cursor}
              onPointerMove={() => setCursor(index)}
              onClick={() => choose(match)}
            >
              <KindIcon kind={match.kind} />
              <span class="option-text">
                <span>
                  <LongName name={match.label} />
                </span>{" "}
                <small>
                  <LongName name={match.context} />
                </small>
              </span>
            </button>
          ))}
        </div>
        <p class="options-empty" role="status" hidden={!note}>
          {note}
        </p>
      </div>
    </div>
  );
}
