/** From a column or an edge to its code: the file or query, with the lines that produce it lit. */
import "./code.css";
import { Copy } from "lucide";
import { useState } from "preact/hooks";
import type { Code, Listing, LitFlow } from "../../api/types";
import { type ReadOnlyResource, useResource } from "../../api/useResource";
import { groupBy, keyOf } from "../../explorer/collections";
import { IconButton } from "../../ui/Button";
import { copyWithToast } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { FileLines } from "../../ui/FileLines";
import { Gaps } from "../../ui/Gaps";
import { noneFound } from "../../ui/NoneFound";
import { Loaded } from "../../ui/States";
import { flowLabel } from "../parts/flows";
import { LongName } from "../parts/LongName";

interface Common {
  asOf?: string | null;
  onClose: () => void;
}

export function ColumnCode(props: Common & { dataset: string; column: string }) {
  const { dataset: anchor, column, asOf: as_of, onClose } = props;
  const code = useResource("code", { anchor, column, as_of });
  return <CodeDialog title={`Code of ${column}`} name={column} {...{ code, onClose }} />;
}

/** `source` is the short name of the dataset that it starts at. */
export function EdgeCode(props: Common & { edge: string; source?: string; target?: string }) {
  const { edge, source, target, asOf: as_of, onClose } = props;
  const code = useResource(`edges/${edge}/code`, { as_of });
  const title = `Code of ${[source, target].filter(Boolean).join(" → ")}`;
  return <CodeDialog name={source ?? ""} {...{ title, code, onClose }} />;
}

interface CodeDialogProps {
  title: string;
  /** Lines that have this word are marked. */
  name: string;
  code: ReadOnlyResource<Code>;
  onClose: () => void;
}

function CodeDialog({ title, name, code, onClose }: CodeDialogProps) {
  const [chosen, choose] = useState(0);
  return (
    <Dialog title={title} wide onClose={onClose}>
      <Loaded resource={code}>
        {(answer) => {
          const { listings, gaps } = answer;
          const listing = listings[chosen];
          return (
            <div class="code-viewer">
              {listings.length > 1 && (
                <select
                  class="input"
                  aria-label="File or query"
                  onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}
                >
                  {listings.map((one, index) => (
                    <option
                      key={index}
                    >{`${index + 1} of ${listings.length}: ${nameOf(one)}`}</option>
                  ))}
                </select>
              )}
              {listing ? (
                <ListingView key={chosen} {...{ listing, name }} />
              ) : (
                <p class="muted">
                  {noneFound(answer, "No code is known to write it.", "there is code behind it")}
                </p>
              )}
              <Gaps gaps={gaps} />
            </div>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

const nameOf = ({ file, process }: Listing) => file ?? process?.name ?? "A query";

function linesOf({ first_line: first, last_line: last }: LitFlow): string {
  if (first === null) return "Line not known";
  return first === last ? `Line ${first}` : `Lines ${first}–${last}`;
}

function hasWord(text: string, word: string): boolean {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}_])${escaped}(?![\\p{L}\\p{N}_])`, "iu").test(text);
}

function ListingView({ listing, name }: { listing: Listing; name: string }) {
  const { form, excerpts, flows } = listing;
  const sorted = flows.toSorted((a, b) => (a.first_line ?? 1e9) - (b.first_line ?? 1e9));
  const places = [...groupBy(sorted, (x) => keyOf(x.first_line, x.last_line)).values()];
  const [chosen, choose] = useState<number | null>(null);
  const lit = (places[chosen ?? -1] ?? sorted).filter(({ first_line }) => first_line !== null);
  const isLit = (line: number) =>
    lit.some(({ first_line, last_line }) => (first_line ?? 0) <= line && line <= (last_line ?? 0));
  const isMarked = (_: number, text: string) => name !== "" && hasWord(text, name);
  const marked = excerpts.flatMap(({ first_line, lines }) =>
    lines.flatMap((text, index) => (isMarked(0, text) ? first_line + index : [])),
  );
  // Of several places, the last that names it is likely to be the one that gives the result.
  const naming = marked.findLast(isLit) ?? 0;
  const main = lit.findLast(({ first_line }) => (first_line ?? 0) <= naming) ?? lit[0];
  const shown = main?.first_line ?? marked.at(-1) ?? null;
  const place = form === "written" && shown ? `${nameOf(listing)}:${shown}` : nameOf(listing);
  return (
    <>
      <div class="code-place">
        <code>
          <LongName name={place} />
        </code>
        <IconButton
          small
          icon={Copy}
          label="Copy the place"
          onClick={() => copyWithToast(place, "Place")}
        />
        {form === "formulas" && <span class="badge">The queries and formulas in this file</span>}
        {form === "compiled" && (
          <span class="badge badge-warning">Compiled SQL: these are not the file's lines</span>
        )}
      </div>
      <div class="code-panes">
        <FileLines
          file={form === "written" ? nameOf(listing) : ""}
          {...{ excerpts, isLit, isMarked, shown }}
        />
        {places.length > 0 && (
          <ul class="code-flows" aria-label="Places">
            {places.map((own, index) => (
              <li key={index}>
                <button
                  type="button"
                  aria-pressed={index === chosen}
                  onClick={() => choose(index === chosen ? null : index)}
                >
                  <Place flows={own} />
                </button>
              </li>
            ))}
          </ul>
        )}
      </div>
      <p class="muted">
        {lit.length === 0 && "No line is known to produce it. "}
        {marked.length > 0 && `A mark in the margin shows where ${name} is named.`}
      </p>
    </>
  );
}

const MAX_NAMED = 6;

function named(all: string[]): string {
  const names = [...new Set(all)];
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

function Place({ flows: own }: { flows: LitFlow[] }) {
  const flows = own.map(({ flow }) => flow);
  const sources = named(flows.map(({ source }) => source.column));
  const targets = named(flows.map(({ target }) => target.column ?? "rows"));
  // A macro or a loop may give an expression that the file does not show.
  const [expression, ...others] = new Set(flows.map((flow) => flow.expression));
  return (
    <>
      <small>
        {own[0] && linesOf(own[0])} · {named(flows.map(({ type }) => flowLabel(type)))}
      </small>{" "}
      <span>
        <LongName name={`${sources} → ${targets}`} />
      </span>
      {others.length === 0 && flows[0]?.type !== "IDENTITY" && expression && (
        <code title={expression}>{expression}</code>
      )}
    </>
  );
}
