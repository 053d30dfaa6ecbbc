import { ArrowLeftToLine, ArrowRightToLine, Waypoints } from "lucide";
import type { DatasetDetail, Direction, Graph, Neighbour, ProcessNode } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { useResource } from "../../api/useResource";
import { lineagePath, processPath } from "../../paths";
import { LinkButton } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { KINDS } from "../../ui/kinds";
import { NoneFound } from "../../ui/NoneFound";
import { ErrorState } from "../../ui/States";
import { Status } from "../../ui/StatusDot";
import { Card } from "../parts/Card";
import { useTextFilter } from "../parts/filters";
import { AssetLink, DatasetLink, ProcessPills } from "../parts/links";
import { PageBody } from "../parts/Page";
import { NoMatch, PagedList } from "../parts/Table";

const SIDES = {
  upstream: {
    title: "Upstream",
    icon: ArrowLeftToLine,
    empty: "No dataset is known to feed this one.",
    loose: "Written from no known input by",
  },
  downstream: {
    title: "Downstream",
    icon: ArrowRightToLine,
    empty: "No dataset is known to be made from this one.",
    loose: "Read, with no output, by",
  },
};

/** Processes with no dataset on their far side, such as a notebook that only reads. */
function looseProcesses(graph: Graph, direction: Direction): ProcessNode[] {
  const [near, far] =
    direction === "upstream" ? (["target", "source"] as const) : (["source", "target"] as const);
  const loose = graph.edges.filter((edge) => edge[near] === graph.anchor && edge[far] === null);
  const ids = new Set(loose.map((edge) => edge.process));
  return graph.nodes.filter(
    (node): node is ProcessNode => node.kind === "process" && ids.has(node.id),
  );
}

function NeighbourRow({ neighbour: { node, edges, processes } }: { neighbour: Neighbour }) {
  return (
    <li>
      <div class="lead-row">
        <DatasetLink dataset={node} />
        {edges.some(({ origin }) => origin === "manual") && <span class="badge">Manual link</span>}
        {edges.every((edge) => edge.stale) && <span class="badge badge-warning">Stale</span>}
      </div>
      <ProcessPills
        withJob
        processes={processes.filter((process) => process.type !== "definition")}
      />
    </li>
  );
}

function LooseProcesses({ title, processes }: { title: string; processes: ProcessNode[] }) {
  if (processes.length === 0) return null;
  return (
    <Card title={title} flush>
      <ul class="row-list">
        {processes.map(({ id, type, label, workspace, latest_run }) => (
          <li key={id}>
            <AssetLink
              href={processPath(id)}
              kind={type}
              label={label}
              context={`${KINDS[type].label} · ${workspace.name}`}
            />
            {latest_run && <Status state={latest_run.state} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}

interface NeighboursProps {
  id: string;
  direction: Direction;
  /** The graph at depth 1, used to find processes that lead to no dataset. */
  graph?: Graph;
}

export function Neighbours({ id, direction, graph }: NeighboursProps) {
  const { title, icon, empty, loose } = SIDES[direction];
  const { text, field } = useTextFilter(`Find ${direction}`);
  const list = usePaged("neighbours", { anchor: id, direction, q: text }, 25);
  const side = useResource(list.data?.count === 0 ? "impact" : null, {
    anchor: id,
    direction,
    depth: 1,
    limit: 0,
  });
  const nothing = side.data && (
    <NoneFound
      answer={side.data}
      none={`Nothing ${direction}`}
      whether={`anything is ${direction}`}
      icon={icon}
    >
      {empty}
    </NoneFound>
  );
  return (
    <div class="stack">
      <Card title={title} count={list.data?.count} tools={field} flush>
        <PagedList list={list} empty={text ? <NoMatch /> : nothing}>
          {(neighbours) => (
            <ul class="row-list">
              {neighbours.map((neighbour) => (
                <NeighbourRow key={neighbour.node.id} neighbour={neighbour} />
              ))}
            </ul>
          )}
        </PagedList>
      </Card>
      {graph && <LooseProcesses title={loose} processes={looseProcesses(graph, direction)} />}
    </div>
  );
}

export function DatasetLineage({ dataset: { id, label } }: { dataset: DatasetDetail }) {
  const graph = useResource("graph", { anchor: id, upstream: 1, downstream: 1 });
  // The two lists page through every neighbour, whatever the graph left out.
  const gaps = graph.data?.gaps.filter((gap) => gap.kind !== "truncated") ?? [];
  return (
    <PageBody>
      <div class="lead-row">
        <p class="muted">
          One step either side of <span class="cell-title">{label}</span>, with the processes
          between.
        </p>
        <LinkButton variant="accent" icon={Waypoints} href={lineagePath(id)}>
          See lineage graph
        </LinkButton>
      </div>
      <Gaps gaps={gaps} />
      <div class="side-by-side">
        <Neighbours id={id} direction="upstream" graph={graph.data} />
        <Neighbours id={id} direction="downstream" graph={graph.data} />
      </div>
      {graph.error && <ErrorState error={graph.error} onRetry={graph.reload} />}
    </PageBody>
  );
}
