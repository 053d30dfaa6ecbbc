import { Plus, Route } from "lucide";
import type { PipelineSummary } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { usePolling } from "../../api/usePolling";
import { lineagePath, pipelinePath } from "../../paths";
import { LinkButton } from "../../ui/Button";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { formatCount } from "../../ui/text";
import { Card } from "../parts/Card";
import { useTextFilter } from "../parts/filters";
import { AssetLink, ExplorerLink } from "../parts/links";
import { NoMatch, PagedTable, type TableColumn } from "../parts/Table";
import { hasDraft, NEW } from "./drafts";
import { PipelinesSection } from "./PipelinesSection";
import { StateBadge } from "./StateBadge";

const COLUMNS: TableColumn<PipelineSummary>[] = [
  {
    heading: "Name",
    cell: ({ id, name, description }) => {
      const context = hasDraft(id) ? "Unsaved changes" : (description ?? undefined);
      return <AssetLink href={pipelinePath(id)} kind="pipeline" label={name} context={context} />;
    },
  },
  { heading: "Lineage", layout: "fit", cell: (pipeline) => <StateBadge pipeline={pipeline} /> },
  { heading: "Tasks", layout: "end", cell: ({ task_count }) => formatCount(task_count) },
  { heading: "Owner", layout: "fit", optional: true, cell: ({ owner }) => owner },
  { heading: "Saved", layout: "fit", cell: ({ saved_at }) => <Moment at={saved_at} /> },
  {
    heading: "Calculated",
    layout: "fit",
    cell: ({ calculated_at: at }) => at && <Moment at={at} />,
  },
  {
    heading: "Explore",
    layout: "end",
    optional: true,
    cell: ({ name, process }) =>
      process && <ExplorerLink href={lineagePath(process.id)} label={`Lineage of ${name}`} />,
  },
];

export function PipelinesPage() {
  const { text, field } = useTextFilter("Filter pipelines");
  const list = usePaged("pipelines", { q: text });
  usePolling(list, list.data?.results.some(({ state }) => state === "calculating") ?? false);
  const tools = (
    <>
      {field}
      <LinkButton variant="primary" icon={Plus} href={pipelinePath(NEW)}>
        {hasDraft(NEW) ? "Continue the new pipeline" : "New pipeline"}
      </LinkButton>
    </>
  );
  const empty = text ? (
    <NoMatch />
  ) : (
    <NoneListed things="pipelines" title="No pipelines" icon={Route}>
      Describe a pipeline's tasks in YAML or JSON, and its column lineage is calculated without
      running it.
    </NoneListed>
  );
  return (
    <PipelinesSection>
      <Card title="Saved pipelines" count={list.data?.count} tools={tools} flush>
        <PagedTable list={list} columns={COLUMNS} empty={empty} />
      </Card>
    </PipelinesSection>
  );
}
