import { Waypoints } from "lucide";
import { useState } from "preact/hooks";
import type { EdgeDetail, Process } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { useResource } from "../../api/useResource";
import { lineagePath } from "../../paths";
import { Button, LinkButton } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Gaps } from "../../ui/Gaps";
import { NoneFound } from "../../ui/NoneFound";
import { counted } from "../../ui/text";
import { Card } from "../parts/Card";
import { FlowTable } from "../parts/FlowTable";
import { useTextFilter } from "../parts/filters";
import { DatasetLink, ProcessPill } from "../parts/links";
import { PageBody } from "../parts/Page";
import { NoMatch, PagedTable, type TableColumn } from "../parts/Table";

function Mappings({ edge, onClose }: { edge: EdgeDetail; onClose: () => void }) {
  return (
    <Dialog wide title={`${edge.source?.label} → ${edge.target?.label}`} onClose={onClose}>
      <div class="panel">
        <FlowTable flows={edge.flows} />
      </div>
    </Dialog>
  );
}

/** An edge that is listed has one end that the caller may see, so the other is the hidden one. */
function NoEnd({ edge, none }: { edge: EdgeDetail; none: string }) {
  return <span class="muted">{edge.hidden > 0 ? "Restricted" : none}</span>;
}

function Target({ edge }: { edge: EdgeDetail }) {
  const { target, stale } = edge;
  if (!target) return <NoEnd edge={edge} none="Only read" />;
  return (
    <div class="edge-target">
      <DatasetLink dataset={target} />
      {stale && <span class="badge badge-warning">Stale</span>}
    </div>
  );
}

export function ProcessLineage({ process }: { process: Process }) {
  const { text, field } = useTextFilter("Find dataset or column");
  const list = usePaged(`processes/${process.id}/edges`, { q: text });
  const [opened, setOpened] = useState<EdgeDetail>();

  const task: TableColumn<EdgeDetail> = {
    heading: "Through",
    cell: (edge) => edge.process && <ProcessPill process={edge.process} />,
  };
  const columns: TableColumn<EdgeDetail>[] = [
    {
      heading: "Source",
      cell: (edge) =>
        edge.source ? (
          <DatasetLink dataset={edge.source} />
        ) : (
          <NoEnd edge={edge} none="No known input" />
        ),
    },
    ...(process.task_count > 0 ? [task] : []),
    { heading: "Target", cell: (edge) => <Target edge={edge} /> },
    {
      heading: "Columns",
      layout: "end",
      cell: (edge) =>
        edge.flows.length > 0 && (
          <Button small onClick={() => setOpened(edge)}>
            {counted(edge.flows.length, "mapping")}
          </Button>
        ),
    },
  ];
  // The list leaves out edges whose ends are both hidden, and the graph counts them.
  const graph = useResource("graph", { anchor: process.id, upstream: 1, downstream: 1 });
  const hidden = graph.data?.gaps.filter(({ kind }) => kind === "hidden") ?? [];
  const own = list.data?.results.flatMap((edge) => (edge.hidden ? [] : edge.gaps)) ?? [];
  const nothing = graph.data && (
    <NoneFound
      answer={graph.data}
      none="No datasets reported"
      whether="it reads or writes anything"
      icon={Waypoints}
    >
      Its events name nothing that it reads or writes.
    </NoneFound>
  );

  return (
    <PageBody>
      <div class="lead-row">
        <p class="muted">
          What <span class="cell-title">{process.label}</span> reads, and what it writes from that.
        </p>
        <LinkButton variant="accent" icon={Waypoints} href={lineagePath(process.id)}>
          See lineage graph
        </LinkButton>
      </div>
      <Gaps gaps={[...hidden, ...own]} />
      <Card title="Sources and targets" count={list.data?.count} tools={field} flush>
        <PagedTable list={list} columns={columns} empty={text ? <NoMatch /> : nothing} />
      </Card>
      {opened && <Mappings edge={opened} onClose={() => setOpened(undefined)} />}
    </PageBody>
  );
}
