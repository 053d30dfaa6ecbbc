import { Tag } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { DatasetTags } from "../../api/types";
import { useResource } from "../../api/useResource";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Gaps } from "../../ui/Gaps";
import { noneFound } from "../../ui/NoneFound";
import { AddTagDialog, originOf, stopAction, tagAction } from "./changes";
import { TagPath, tagPath } from "./TagPath";

export const useDatasetTags = (id: string | null) =>
  useResource(id ? "tags/columns" : null, { dataset: id ?? "" });

interface EntryProps {
  tag: string;
  state: "own" | "inherited" | "stopped";
  note: string;
  action: ComponentChildren;
  children?: ComponentChildren;
}

function Entry({ tag, state, note, action, children }: EntryProps) {
  return (
    <li>
      <div class="tag-entry">
        <a class={`tag-chip tag-${state}`} href={tagPath(tag)}>
          {tag}
        </a>
        <span class="muted">{note}</span>
        {action}
      </div>
      {children}
    </li>
  );
}

function ofColumn({ results, stops }: DatasetTags, column: string) {
  const isHere = (row: { column: string | null }) =>
    row.column?.toLowerCase() === column.toLowerCase() ||
    row.column?.toLowerCase().startsWith(`${column.toLowerCase()}.`);
  return { carried: results.filter(isHere), stops: stops.filter(isHere) };
}

interface ColumnTagsProps {
  /** The dataset's ID. */
  dataset: string;
  column: string;
}

interface LoadedTags extends ColumnTagsProps {
  tags: DatasetTags;
  onChanged: () => void;
}

function TagList(props: LoadedTags) {
  const { dataset, column, tags, onChanged } = props;
  const [isAdding, setAdding] = useState(false);
  const { carried, stops } = ofColumn(tags, column);
  if (carried.length + stops.length === 0 && !tags.can_modify) return null;
  return (
    <div class="column-tags" role="group" aria-label={`Tags of ${column}`}>
      <ul>
        {carried.map((row) => (
          <Entry
            key={`${row.tag} ${row.column}`}
            tag={row.tag}
            state={row.distance ? "inherited" : "own"}
            note={row.distance ? "Inherited" : originOf(row)}
            action={tagAction(row, onChanged)}
          >
            {row.distance > 0 && <TagPath of={row} />}
          </Entry>
        ))}
        {stops.map((stop) => (
          <Entry
            tag={stop.tag}
            state="stopped"
            note={`Stopped by ${stop.author}${stop.holds ? "" : ", but the stop no longer holds"}`}
            action={stopAction(stop, onChanged)}
          >
            {stop.reason}
          </Entry>
        ))}
      </ul>
      {tags.can_modify && (
        <Button small icon={Tag} onClick={() => setAdding(true)}>
          Add a tag
        </Button>
      )}
      {isAdding && (
        <AddTagDialog
          of={{ id: dataset, column }}
          onChanged={onChanged}
          onClose={() => setAdding(false)}
        />
      )}
    </div>
  );
}

/** Loads, shows and edits the tags of one column. */
export function ColumnTags(props: ColumnTagsProps) {
  const { data, error, reload } = useDatasetTags(props.dataset);
  if (error) return <p class="muted">Its tags could not be loaded: {error.detail}</p>;
  return data ? <TagList {...props} tags={data} onChanged={reload} /> : null;
}

export function TagsDialog({ onClose, ...props }: LoadedTags & { onClose: () => void }) {
  const { carried, stops } = ofColumn(props.tags, props.column);
  return (
    <Dialog title={`Tags of ${props.column}`} onClose={onClose}>
      {carried.length + stops.length === 0 && (
        <p class="dialog-text">
          {noneFound(props.tags, "This column has no tags.", "this column inherits a tag")}
        </p>
      )}
      <TagList {...props} />
      <Gaps gaps={props.tags.gaps} />
    </Dialog>
  );
}

interface TagChipsProps {
  tags: DatasetTags;
  column: string;
  onOpen: (column: string) => void;
}

export function TagChips({ tags, column, onOpen }: TagChipsProps) {
  const { carried, stops } = ofColumn(tags, column);
  const states = new Map<string, EntryProps["state"]>();
  for (const { tag } of stops.filter(({ holds }) => holds)) states.set(tag, "stopped");
  for (const { tag, distance } of carried) states.set(tag, distance ? "inherited" : "own");
  return (
    <>
      {[...states].map(([tag, state]) => (
        <button
          key={tag}
          type="button"
          class={`tag-chip tag-${state}`}
          aria-label={`${tag}, ${state} tag of ${column}`}
          title={state === "inherited" ? "Inherited: show its path" : `Show this ${state} tag`}
          onClick={() => onOpen(column)}
        >
          {tag}
        </button>
      ))}
    </>
  );
}
