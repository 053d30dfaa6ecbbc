import { MoveRight } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Flow, FlowType, Process } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { useResource } from "../../api/useResource";
import { hasServer } from "../../export/mode";
import { chips, Facts } from "../../pages/parts/Facts";
import { flowLabel } from "../../pages/parts/flows";
import { LongName } from "../../pages/parts/LongName";
import { processPath, runPath } from "../../paths";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { KINDS } from "../../ui/kinds";
import { Moment } from "../../ui/Moment";
import { noneFound } from "../../ui/NoneFound";
import { Pager } from "../../ui/Pager";
import { SearchField } from "../../ui/SearchField";
import { Loaded } from "../../ui/States";
import { Status, StatusDot } from "../../ui/StatusDot";
import { formatDuration } from "../../ui/time";
import { useDebounced } from "../../ui/useDebounced";
import { includesText } from "../model/rows";
import { useAsOf } from "../state/asOf";
import { FLOW_TYPES } from "./flowTypes";
import { EdgeEnd, Mappings } from "./Mappings";
import { AssetLink, Section, Summary, TypeMenu } from "./parts";

const RECENT_RUNS = 5;
const EDGES_A_PAGE = 10;

export function ProcessDetails({ id, children }: { id: string; children: ComponentChildren }) {
  const process = useResource(`processes/${id}`, { as_of: useAsOf() });
  return (
    <Loaded resource={process}>
      {(data) => (
        <>
          <div class="drawer-section">
            <Summary text={data.description} />
            {data.error && <p class="explorer-failure">{data.error}</p>}
            <ProcessFacts process={data} />
          </div>
          {data.latest_run && hasServer() && <RecentRuns id={id} />}
          <SourcesAndTargets id={id} />
          {children}
        </>
      )}
    </Loaded>
  );
}

function ProcessFacts({ process }: { process: Process }) {
  const { parent, parent_run, latest_run: run } = process;
  const noun = KINDS[process.type].label;
  const duration = run?.duration_seconds ?? null;
  const taskType = [process.integration, process.job_type].filter(Boolean).join(" · ");
  return (
    <Facts
      facts={[
        [
          "Asset",
          hasServer() && <AssetLink href={processPath(process.id)}>Open in workflows</AssetLink>,
        ],
        [`${parent ? "Task" : noun} status`, run ? <Status state={run.state} /> : "No runs"],
        ["Job status", parent_run && <Status state={parent_run.state} />],
        ["Started", run && <Moment at={run.started_at} />],
        ["Duration", duration !== null && formatDuration(duration)],
        ["Task type", taskType || noun],
        [noun, process.name],
        ["ID", <code>{process.id}</code>],
        ["Path", process.path && <code>{process.path}</code>],
        [
          "Part of",
          parent && (
            <a href={processPath(parent.id)}>
              <LongName name={parent.name} />
            </a>
          ),
        ],
        ["Job ID", parent && <code>{parent.id}</code>],
        ["Cluster", process.compute],
        ["Owners", chips(process.owners)],
      ]}
    />
  );
}

function RecentRuns({ id }: { id: string }) {
  const runs = useResource("runs", {
    process: id,
    limit: RECENT_RUNS,
    as_of: useAsOf(),
  });
  return (
    <Section title="Recent runs">
      <Loaded resource={runs}>
        {({ results }) => (
          <ul class="drawer-rows">
            {results.map((run) => (
              <li key={run.id}>
                <a class="drawer-row" href={runPath(run.id)}>
                  <StatusDot state={run.state} />
                  <Moment at={run.started_at} />
                  <small>
                    {run.duration_seconds !== null && formatDuration(run.duration_seconds)}
                  </small>
                </a>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

/** The server searches whole edges. One that matched by a dataset name shows every mapping. */
function matching(flows: Flow[], query: string, type: FlowType | null): Flow[] {
  const ofType = flows.filter((flow) => type === null || flow.type === type);
  const words = query.split(/\s+/);
  const named = ofType.filter(({ source, target }) =>
    words.some((word) => includesText(`${source.column} ${target.column ?? ""}`, word)),
  );
  return named.length > 0 ? named : ofType;
}

function SourcesAndTargets({ id }: { id: string }) {
  const [query, setQuery] = useState("");
  const [type, setType] = useState<FlowType | null>(null);
  const q = useDebounced(query.trim());
  const edges = usePaged(`processes/${id}/edges`, { q, type, as_of: useAsOf() }, EDGES_A_PAGE);
  // The list leaves out an edge with both ends hidden, and only the graph says so.
  const around = useResource(edges.data?.count === 0 ? "graph" : null, {
    anchor: id,
    upstream: 1,
    downstream: 1,
    as_of: useAsOf(),
  }).data;
  const unknown = "It is not known to read or write anything.";
  const none =
    q || type
      ? "Nothing matches."
      : around && noneFound(around, unknown, "it reads or writes anything");
  return (
    <Section title="Sources and targets">
      <div class="drawer-filters">
        <SearchField label="Find mapping" value={query} onChange={setQuery} />
        <TypeMenu
          label="Transformation type"
          options={FLOW_TYPES}
          chosen={type}
          nameOf={flowLabel}
          onChoose={setType}
        />
      </div>
      <Loaded resource={edges}>
        {({ results, count }) => (
          <>
            {results.map((edge) => (
              <div key={edge.id} class="mapping-group">
                <h4>
                  <EdgeEnd edge={edge} end="source" />
                  <Icon icon={MoveRight} size={13} />
                  <EdgeEnd edge={edge} end="target" />
                </h4>
                {edge.flows.length > 0 && <Mappings flows={matching(edge.flows, q, type)} />}
              </div>
            ))}
            {count === 0 && <p class="muted">{none}</p>}
            <Gaps gaps={results.flatMap(({ gaps }) => gaps)} />
            <Pager paging={edges} count={count} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
