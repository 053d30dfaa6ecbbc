import { Minus } from "lucide";
import { useMemo, useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Column, Flow } from "../../api/types";
import { useLoad } from "../../api/useResource";
import { flowLabel } from "../../pages/parts/flows";
import { LongName } from "../../pages/parts/LongName";
import { Icon } from "../../ui/Icon";
import type { Completeness } from "../../ui/NoneFound";
import { Pager } from "../../ui/Pager";
import { SearchField } from "../../ui/SearchField";
import { Loaded } from "../../ui/States";
import { groupBy, keyOf } from "../collections";
import { isDataset } from "../model/fetched";
import { isInfluence } from "../model/highlight";
import { includesText } from "../model/rows";
import { useAsOf } from "../state/asOf";
import { ColumnCard } from "./ColumnCard";
import { FLOW_ICONS, typesAmong } from "./flowTypes";
import { Section, TypeMenu } from "./parts";

const PAGE_SIZE = 50;

export interface ColumnListProps {
  /** The dataset's ID. */
  id: string;
  column: string | null;
  onColumn: (column: string | null) => void;
  onTrace: (column: string) => void;
}

interface ColumnOrigins {
  columns: Column[];
  /** The flows that make each column. */
  incoming: Map<string | null, Flow[]>;
  /** The flows that each column feeds. */
  outgoing: Map<string, Flow[]>;
  labels: Map<string, string>;
  /** Whether all that feeds the dataset is known. */
  sources: Completeness;
  isWritten: boolean;
}

async function loadOrigins(
  id: string,
  as_of: string | null,
  signal: AbortSignal,
): Promise<ColumnOrigins> {
  const [sources, targets] = await Promise.all([
    api.get("graph", { anchor: id, upstream: 1, downstream: 0, as_of }, signal),
    api.get("graph", { anchor: id, upstream: 0, downstream: 1, as_of }, signal),
  ]);
  const neighbours = [...sources.nodes, ...targets.nodes].filter(isDataset);
  const labels = new Map(neighbours.map((node) => [node.id, node.label]));
  const request = { datasets: [id], among: [...labels.keys()], as_of };
  const { columns, flows } = await api.post("graph/columns", request, signal);
  const incoming = groupBy(
    flows.filter(({ target }) => target.dataset === id),
    ({ target }) => target.column,
  );
  const outgoing = groupBy(
    flows.filter((flow) => flow.source.dataset === id && !isInfluence(flow)),
    ({ source }) => source.column,
  );
  const isWritten = sources.edges.length > 0;
  return { columns: columns[id] ?? [], incoming, outgoing, labels, sources, isWritten };
}

/** `decimal(18,2)` and `DECIMAL(9,0)` are one type to filter by. */
function baseType({ type }: Column): string {
  return type?.replace(/\s*[(<].*/s, "").toLowerCase() || "unknown";
}

export function ColumnList(props: ColumnListProps) {
  const asOf = useAsOf();
  const origins = useLoad(keyOf(props.id, asOf), (signal) => loadOrigins(props.id, asOf, signal));
  return (
    <Section title="Columns" count={origins.data?.columns.length}>
      <Loaded resource={origins}>
        {(data) =>
          data.columns.length > 0 ? (
            <Rows {...props} {...data} />
          ) : (
            <p class="muted">No columns are known.</p>
          )
        }
      </Loaded>
    </Section>
  );
}

function Rows({
  columns,
  incoming,
  outgoing,
  labels,
  sources,
  isWritten,
  column: chosen,
  ...on
}: ColumnListProps & ColumnOrigins) {
  const [query, setQuery] = useState("");
  const [type, setType] = useState<string | null>(null);
  const [turned, setTurned] = useState<{ of: Column[]; chosen: string | null; offset: number }>();
  const matches = useMemo(
    () =>
      columns.filter(
        (one) => includesText(one.name, query) && [null, baseType(one)].includes(type),
      ),
    [columns, query, type],
  );
  // Until the user turns the page, it is the one that holds the chosen column.
  const position = Math.max(
    matches.findIndex(({ name }) => name === chosen),
    0,
  );
  const stands = turned?.of === matches && (turned.chosen === chosen || chosen === null);
  const offset = stands ? turned.offset : position - (position % PAGE_SIZE);
  const setOffset = (next: number) => setTurned({ of: matches, chosen, offset: next });

  return (
    <>
      <div class="drawer-filters">
        <SearchField label="Find column" value={query} onChange={setQuery} />
        <TypeMenu
          label="Data type"
          options={[...new Set(columns.map(baseType))].sort()}
          chosen={type}
          nameOf={String}
          onChoose={setType}
        />
      </div>
      <ul class="drawer-rows">
        {matches.slice(offset, offset + PAGE_SIZE).map((column) => {
          const { name } = column;
          const flows = incoming.get(name) ?? [];
          const [how] = typesAmong(flows);
          return (
            <li key={name}>
              <button
                type="button"
                class="drawer-row"
                aria-expanded={name === chosen}
                title={how ? `${name}: ${flowLabel(how)}` : name}
                onClick={() => {
                  setOffset(offset);
                  on.onColumn(name === chosen ? null : name);
                }}
              >
                <Icon icon={how ? FLOW_ICONS[how] : Minus} size={14} />
                <span class="drawer-name">
                  <LongName name={name} />
                </span>{" "}
                <small class="truncate">{column.type}</small>
              </button>
              {name === chosen && (
                <ColumnCard
                  {...{ column, flows, labels, sources, isWritten }}
                  dataset={on.id}
                  feeds={outgoing.get(name) ?? []}
                  onTrace={() => on.onTrace(name)}
                />
              )}
            </li>
          );
        })}
      </ul>
      {matches.length === 0 && <p class="muted">No column matches.</p>}
      <Pager paging={{ offset, pageSize: PAGE_SIZE, setOffset }} count={matches.length} />
    </>
  );
}
