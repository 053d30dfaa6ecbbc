/** The bar at the top of an exported file: what it holds, and a search through all of that. */
import { Info, Search } from "lucide";
import { useMemo, useState } from "preact/hooks";
import { LongName } from "../pages/parts/LongName";
import { lineagePath, tracePath } from "../paths";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { KindIcon } from "../ui/KindIcon";
import { SearchField } from "../ui/SearchField";
import { counted } from "../ui/text";
import { byKeys, type Held } from "./answers/held";
import { hasWords } from "./answers/impact";
import { isNamed } from "./answers/routes";

const MAX_FOUND = 100;

function search(held: Held, words: string) {
  const datasets = [...held.datasets.values()];
  const tables = datasets
    .filter((dataset) => isNamed(dataset, words))
    .map(({ detail: { id, label, name, kind } }) => ({ label, name, kind, href: lineagePath(id) }));
  const last = words.split(/\s+/).at(-1) ?? "";
  const columns = (words ? datasets : []).flatMap(({ detail: { id, name, columns } }) =>
    columns
      .filter((column) => hasWords(column.name, last) && hasWords(`${name}.${column.name}`, words))
      .map(({ name: label }) => ({
        label,
        name,
        kind: "column" as const,
        href: tracePath(id, label),
      })),
  );
  const best = byKeys(({ label, name }: { label: string; name: string }) => [
    Number(!hasWords(label, words)),
    words ? label.length : 0,
    name,
  ]);
  return [...tables.sort(best), ...columns.sort(best)];
}

function SearchDialog({ held, onClose }: { held: Held; onClose: () => void }) {
  const [text, setText] = useState("");
  const found = useMemo(() => search(held, text.trim()), [text]);
  return (
    <Dialog title="Search this file" wide onClose={onClose}>
      <SearchField label="Find a dataset or a column" value={text} onChange={setText} />
      <ul class="drawer-rows file-hits" aria-label="Matches">
        {found.slice(0, MAX_FOUND).map(({ label, name, kind, href }) => (
          <li key={href}>
            <a class="drawer-row" href={href} onClick={onClose}>
              <KindIcon kind={kind} />
              <span class="impact-name">
                <span>
                  <LongName name={label} />
                </span>{" "}
                <small>
                  <LongName name={name} />
                </small>
              </span>
            </a>
          </li>
        ))}
      </ul>
      <p class="muted" role="status">
        {counted(found.length, "match", "matches")} in this file
        {found.length > MAX_FOUND && `. The first ${MAX_FOUND} are listed`}.
      </p>
    </Dialog>
  );
}

function AboutDialog({ held, onClose }: { held: Held; onClose: () => void }) {
  const { title, anchor, has_sql, made_at } = held.snapshot;
  return (
    <Dialog title="About this file" wide onClose={onClose}>
      <p class="dialog-text">
        <b>{title}</b>, as Headwater knew it on {new Date(made_at).toLocaleString()}. It holds{" "}
        {counted(held.datasets.size, "dataset")}
        {anchor && " upstream and downstream"}, {has_sql ? "with" : "without"} their SQL, and only
        what its maker was allowed to see. It does not change, and sends nothing anywhere.
      </p>
      <details class="file-licences">
        <summary>Licences of the libraries in it</summary>
        <pre>{document.getElementById("licences")?.textContent}</pre>
      </details>
    </Dialog>
  );
}

export function FileBar({ held }: { held: Held }) {
  const [Opened, setOpened] = useState<typeof AboutDialog | null>(null);
  const { anchor, made_at } = held.snapshot;
  return (
    <header class="top-bar">
      <span class="brand">
        <span class="brand-mark" />
        Headwater
      </span>
      <nav aria-label="This file">
        <a class="top-bar-tab" href={anchor ? lineagePath(anchor) : "/overview"}>
          {anchor ? "Start" : "Overview"}
        </a>
        <button type="button" class="top-bar-tab" onClick={() => setOpened(() => SearchDialog)}>
          <Icon icon={Search} size={14} />
          Search
        </button>
      </nav>
      <button
        type="button"
        class="top-bar-tab"
        aria-label="About this file"
        onClick={() => setOpened(() => AboutDialog)}
      >
        <Icon icon={Info} size={14} />
        <span class="file-date">Exported {new Date(made_at).toLocaleDateString()}</span>
      </button>
      {Opened && <Opened held={held} onClose={() => setOpened(null)} />}
    </header>
  );
}
