import { useId, useState } from "preact/hooks";
import type { DatasetSummary } from "../../api/types";
import { useResource } from "../../api/useResource";
import { KindIcon } from "../../ui/KindIcon";
import { SourceName } from "../../ui/SourceName";
import { formatCount } from "../../ui/text";
import { useDebounced } from "../../ui/useDebounced";

const OFFERED = 8;

interface DatasetFieldProps {
  name: string;
  onChoose: (id: string) => void;
}

/** A combobox over every dataset that the user may see. */
export function DatasetField({ name, onChoose }: DatasetFieldProps) {
  const id = useId();
  /** Undefined while the list is closed. */
  const [typed, setTyped] = useState<string>();
  const [active, setActive] = useState(0);
  const isOpen = typed !== undefined;
  const q = useDebounced(typed?.trim() ?? "");
  const query = { q, limit: OFFERED };
  const found = useResource(isOpen ? "datasets" : null, query, {
    keepPrevious: true,
  });
  const options = found.data?.results ?? [];
  const more = (found.data?.count ?? 0) - options.length;

  const open = (text: string) => {
    setTyped(text);
    setActive(0);
  };
  const choose = (dataset: DatasetSummary | undefined) => {
    if (!dataset) return;
    setTyped(undefined);
    onChoose(dataset.id);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !isOpen) open("");
    else if (step) setActive((active + step + options.length) % options.length || 0);
    else if (event.key === "Escape") setTyped(undefined);
    else if (event.key !== "Enter" || !isOpen) return;
    // The options on show may still be those of an earlier text.
    else if (q === typed.trim() && !found.loading) choose(options[active]);
    event.preventDefault();
  };
  const rest = more > 0 && `${formatCount(more)} more. Type to narrow the list.`;
  const note = found.error?.detail ?? (options.length === 0 ? "No dataset matches." : rest);

  return (
    <div class="field dataset-field">
      <label for={id}>Dataset</label>
      <input
        id={id}
        class="input"
        role="combobox"
        aria-expanded={options.length > 0}
        aria-controls={`${id}-list`}
        aria-activedescendant={options[active] && `${id}-${active}`}
        aria-autocomplete="list"
        autocomplete="off"
        spellcheck={false}
        placeholder={name || "Search by name"}
        value={typed ?? name}
        onFocus={(event) => event.currentTarget.select()}
        onClick={() => isOpen || open("")}
        onInput={(event) => open(event.currentTarget.value)}
        onBlur={() => setTyped(undefined)}
        onKeyDown={onKeyDown}
      />
      {isOpen && (found.data || found.error) && (
        <div class="dataset-options">
          <div id={`${id}-list`} role="listbox" aria-label="Matches" hidden={!options.length}>
            {options.map((dataset, index) => (
              <div
                key={dataset.id}
                id={`${id}-${index}`}
                role="option"
                tabIndex={-1}
                aria-selected={index === active}
                onPointerMove={() => setActive(index)}
                onMouseDown={(event) => {
                  event.preventDefault();
                  choose(dataset);
                }}
              >
                <KindIcon kind={dataset.kind} />
                <span class="truncate">{dataset.name}</span>{" "}
                <small class="truncate">
                  <SourceName name={dataset.source.name} />
                </small>
              </div>
            ))}
          </div>
          {note && <p class="muted">{note}</p>}
        </div>
      )}
    </div>
  );
}
