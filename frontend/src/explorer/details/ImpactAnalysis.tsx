import { ArrowLeft, ArrowRight, Download } from "lucide";
import { useState } from "preact/hooks";
import { api, apiUrl } from "../../api/client";
import { shortName } from "../../api/sources";
import type { Impact, ImpactRow } from "../../api/types";
import { useLoad, useResource } from "../../api/useResource";
import { LongName } from "../../pages/parts/LongName";
import { Icon } from "../../ui/Icon";
import { KindIcon } from "../../ui/KindIcon";
import { KINDS } from "../../ui/kinds";
import { Menu } from "../../ui/Menu";
import { noneFound } from "../../ui/NoneFound";
import { Pager } from "../../ui/Pager";
import { SearchField } from "../../ui/SearchField";
import { Loaded } from "../../ui/States";
import { saveFile } from "../../ui/saveFile";
import { counted } from "../../ui/text";
import { useAction } from "../../ui/useAction";
import { useDebounced } from "../../ui/useDebounced";
import { ExternalSwitch } from "../chrome/ExternalSwitch";
import { GapList } from "../chrome/GapList";
import { type Segment, Segments } from "../chrome/Segments";
import { keyOf } from "../collections";
import { linkToAnchor } from "../model/link";
import type { Scope } from "../model/view";
import type { VisibleGraph } from "../model/visible";
import { useAsOf } from "../state/asOf";
import type { Exploration } from "../state/useExploration";
import { TypeMenu } from "./parts";
import { type Artifact, artifactOf } from "./selection";

const PAGE_SIZE = 50;
const KIND_OPTIONS = ["table", "view", "volume", "stream", "dashboard", "process"] as const;
const DISTANCES = [1, 2, 3, 4, 5, 10, 20];
const SCOPES: Segment<Scope>[] = [
  { value: "upstream", label: "Upstream" },
  { value: "downstream", label: "Downstream" },
  { value: "both", label: "All" },
];

interface ImpactAnalysisProps {
  artifact: Artifact;
  column: string | null;
  graph: VisibleGraph;
  exploration: Exploration;
  onColumn: (column: string | null) => void;
  onFind: (node: string) => void;
}

export function ImpactAnalysis(props: ImpactAnalysisProps) {
  const { artifact, column, graph, exploration, onColumn, onFind } = props;
  const [direction, setDirection] = useState<Scope>("both");
  const [query, setQuery] = useState("");
  const [kind, setKind] = useState<ImpactRow["kind"] | null>(null);
  const [depth, setDepth] = useState<number | null>(null);
  const subject = {
    anchor: artifact.id,
    column,
    external: exploration.view.external,
    as_of: useAsOf(),
  };
  const filters = { ...subject, direction, kind, depth, q: useDebounced(query.trim()) };

  const list = apiUrl("impact", filters);
  const [turned, setTurned] = useState({ list, offset: 0 });
  const offset = turned.list === list ? turned.offset : 0;
  const paging = {
    offset,
    pageSize: PAGE_SIZE,
    setOffset: (to: number) => setTurned({ list, offset: to }),
  };
  const impact = useResource(
    "impact",
    { ...filters, limit: PAGE_SIZE, offset },
    { keepPrevious: true },
  );

  const { run: save } = useAction(async (side: Scope) => {
    const file = await api.getFile("impact", { ...subject, direction: side, format: "csv" });
    const name = ["impact", artifact.name.slice(-100), column, side].filter(Boolean).join("-");
    saveFile(file, `${name.replace(/[^\p{L}\p{N}_.-]+/gu, "_")}.csv`);
  });
  // The totals above count no processes, so the list says how many of each it has.
  const headingOf = (answer: Impact) => {
    const { count, totals } = answer;
    const isFiltered = Boolean(kind || filters.q);
    if (count === 0 && !isFiltered)
      return noneFound(answer, "Nothing is related", "anything is related");
    if (column) return counted(count, "column");
    if (isFiltered) return counted(count, "match", "matches");
    const datasets = totals.upstream + totals.downstream;
    const processes = count > datasets && counted(count - datasets, "process", "processes");
    return [counted(datasets, "dataset"), processes].filter(Boolean).join(", ");
  };
  const exports = SCOPES.map(({ value, label }) => ({
    label,
    onSelect: () => save(value),
  }));
  const drawn = new Map([...graph.nodes.values()].map((node) => [artifactOf(node)?.id, node.id]));

  return (
    <div class="drawer-section">
      <Segments
        label="Impact direction"
        segments={SCOPES}
        chosen={direction}
        onChoose={setDirection}
      />
      <div class="drawer-filters">
        <SearchField label="Find artifact" value={query} onChange={setQuery} />
        <TypeMenu
          label="Artifact type"
          options={KIND_OPTIONS}
          chosen={kind}
          nameOf={(option) => KINDS[option].label}
          onChoose={setKind}
        />
      </div>
      <div class="drawer-filters">
        {artifact.kind !== "process" && (
          <ColumnChoice id={artifact.id} column={column} onColumn={onColumn} />
        )}
        <select
          class="input"
          aria-label="Distance"
          value={depth ?? ""}
          onChange={({ currentTarget }) => setDepth(Number(currentTarget.value) || null)}
        >
          <option value="">Any distance</option>
          {DISTANCES.map((hops) => (
            <option key={hops} value={hops}>
              Within {counted(hops, "hop")}
            </option>
          ))}
        </select>
      </div>
      <Menu label="Export impact analysis" items={exports} align="start">
        <Icon icon={Download} size={15} />
        Export impact analysis
      </Menu>
      <ExternalSwitch exploration={exploration} gaps={impact.data?.gaps ?? []} />
      <Loaded resource={impact}>
        {(answer) => (
          <>
            <GapList gaps={answer.gaps} />
            <p class="impact-heading eyebrow">
              <span role="status">{headingOf(answer)}</span>
              {answer.count > 0 && <span>Distance</span>}
            </p>
            <ul class="drawer-rows" aria-label="Impact" aria-busy={impact.loading}>
              {answer.results.map((row) => (
                <li key={keyOf(row.id, row.column, row.direction)}>
                  <Row
                    row={row}
                    href={linkToAnchor(exploration.view, row.id)}
                    node={drawn.get(row.id)}
                    onFind={onFind}
                  />
                </li>
              ))}
            </ul>
            <Pager paging={paging} count={answer.count} />
          </>
        )}
      </Loaded>
    </div>
  );
}

function ColumnChoice(props: { id: string } & Pick<ImpactAnalysisProps, "column" | "onColumn">) {
  const { id, column, onColumn } = props;
  const request = { datasets: [id], among: [], as_of: useAsOf() };
  const { data } = useLoad(keyOf(id, request.as_of), (signal) =>
    api.post("graph/columns", request, signal),
  );
  const names = data?.columns[id]?.map(({ name }) => name) ?? (column ? [column] : []);
  return (
    <select
      class="input"
      aria-label="Column"
      value={column ?? ""}
      onChange={({ currentTarget }) => onColumn(currentTarget.value || null)}
    >
      <option value="">All columns</option>
      {names.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** What is in the diagram is centred there; anything else opens its own lineage. */
function Row({
  row,
  href,
  node,
  onFind,
}: {
  row: ImpactRow;
  href: string;
  node?: string;
  onFind: (node: string) => void;
}) {
  const content = (
    <>
      <KindIcon kind={row.kind} />
      <span class="impact-name">
        <span>
          <LongName name={row.column ?? row.label} />
        </span>{" "}
        <small>
          {row.dropped && "Dropped · "}
          {row.charts && `${row.charts.join(", ")} · `}
          <LongName
            name={row.name === row.label && !row.column ? shortName(row.namespace) : row.name}
          />
        </small>
      </span>{" "}
      <span class="impact-distance" title={`${counted(row.distance, "hop")} ${row.direction}`}>
        <Icon icon={row.direction === "upstream" ? ArrowLeft : ArrowRight} size={12} />
        <span class="visually-hidden">{row.direction}</span> {row.distance}
      </span>
    </>
  );
  const shared = { class: "drawer-row impact-row", title: row.name, children: content };
  if (!node) return <a href={href} {...shared} />;
  return <button type="button" onClick={() => onFind(node)} {...shared} />;
}
