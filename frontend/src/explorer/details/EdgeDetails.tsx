import { CodeXml } from "lucide";
import { useState } from "preact/hooks";
import type { EdgeDetail, GraphEdge, Origin, RunSummary } from "../../api/types";
import { useResource } from "../../api/useResource";
import { EdgeCode } from "../../pages/code/CodeDialog";
import { Facts } from "../../pages/parts/Facts";
import { runPath } from "../../paths";
import { Button } from "../../ui/Button";
import { CodeBlock } from "../../ui/CodeBlock";
import { Gaps } from "../../ui/Gaps";
import { Moment } from "../../ui/Moment";
import { noneFound } from "../../ui/NoneFound";
import { Loaded } from "../../ui/States";
import { Status } from "../../ui/StatusDot";
import { LinkList } from "../manual/LinkList";
import type { VisibleGraph } from "../model/visible";
import { captionOf } from "../scene/metrics";
import { useAsOf } from "../state/asOf";
import { EdgeEnd, Mappings } from "./Mappings";
import { ProcessLink, Section } from "./parts";

const ORIGINS: Partial<Record<Origin, string>> = {
  event: "Run events",
  sql: "SQL",
  dbt: "dbt",
  manual: "A manual link",
  pipeline: "A pipeline",
};

interface EdgeDetailsProps {
  edges: GraphEdge[];
  graph: VisibleGraph;
  /** A manual link was removed, and the edge has changed or gone. */
  onUnlinked: () => void;
}

/** One line may stand for several edges, as when it leaves a process that has many sources. */
export function EdgeDetails({ edges, graph, onUnlinked }: EdgeDetailsProps) {
  const [chosen, setChosen] = useState(edges[0]?.id);
  const edge = useResource(chosen ? `edges/${chosen}` : null, { as_of: useAsOf() });
  const titleOf = (id: string | null) => {
    const node = graph.nodes.get(id ?? "");
    return node ? captionOf(node).title : id === null ? "None" : "Hidden";
  };
  return (
    <>
      {edges.length > 1 && (
        <ul class="drawer-rows drawer-edges" aria-label="Edges">
          {edges.map(({ id, source, target, origin }) => (
            <li key={id}>
              <button
                type="button"
                class="drawer-row"
                aria-pressed={id === chosen}
                onClick={() => setChosen(id)}
              >
                <span class="drawer-name">
                  {titleOf(source)} → {titleOf(target)}
                </span>
                {origin === "manual" && <small>Manual</small>}
              </button>
            </li>
          ))}
        </ul>
      )}
      <Loaded resource={edge}>{(data) => <Edge edge={data} onUnlinked={onUnlinked} />}</Loaded>
    </>
  );
}

function LastRun({ run }: { run: RunSummary }) {
  return (
    <>
      <Status state={run.state} />
      <a class="drawer-process" href={runPath(run.id)}>
        <Moment at={run.started_at} />
      </a>
    </>
  );
}

function Edge({ edge, onUnlinked }: { edge: EdgeDetail; onUnlinked: () => void }) {
  const { process, flows, sql, file, manual_links: links } = edge;
  const [showsCode, showCode] = useState(false);
  const asOf = useAsOf();
  const maker = process ? <ProcessLink process={{ ...process, latest_run: null }} /> : "Restricted";
  return (
    <>
      <div class="drawer-section">
        <Facts
          facts={[
            ["From", <EdgeEnd edge={edge} end="source" />],
            ["To", <EdgeEnd edge={edge} end="target" />],
            ["Process", edge.origin !== "manual" && maker],
            ["Last run", process?.latest_run && <LastRun run={process.latest_run} />],
            ["Known from", file ? "A file of links" : (ORIGINS[edge.origin] ?? edge.origin)],
            [
              "File",
              file && (
                <a class="drawer-process" href="/links">
                  {file}
                </a>
              ),
            ],
            ["Since", <Moment at={edge.since} />],
            ["Stale", edge.stale && "The process has since succeeded without writing this target."],
          ]}
        />
        <Gaps gaps={edge.gaps} />
      </div>
      {links.length > 0 && (
        <Section title="Manual links" count={links.length}>
          <LinkList links={links} onRemoved={onUnlinked} />
        </Section>
      )}
      {sql && (
        <Section title="SQL">
          <Button small icon={CodeXml} onClick={() => showCode(true)}>
            Show its lines in the code
          </Button>
          <CodeBlock label="Statement" text={sql} sql />
          {showsCode && (
            <EdgeCode
              edge={edge.id}
              source={edge.source?.label}
              target={edge.target?.label}
              asOf={asOf}
              onClose={() => showCode(false)}
            />
          )}
        </Section>
      )}
      <Section title="Column mappings" count={flows.length}>
        {flows.length > 0 ? (
          <Mappings flows={flows} />
        ) : (
          <p class="muted">
            {noneFound(edge, "No column lineage was reported.", "it has column lineage")}
          </p>
        )}
      </Section>
    </>
  );
}
