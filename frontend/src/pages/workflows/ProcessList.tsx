import { Workflow } from "lucide";
import type { Query } from "../../api/routes";
import type { ProcessSummary } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { processPath, runPath } from "../../paths";
import { KINDS } from "../../ui/kinds";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { Status } from "../../ui/StatusDot";
import { Card } from "../parts/Card";
import { useKindFilter, useTextFilter } from "../parts/filters";
import { AssetLink, LineageShortcut } from "../parts/links";
import { NoMatch, PagedTable, type TableColumn } from "../parts/Table";
import { durationOf } from "./runs";

const PROCESS_TYPES = ["job", "task", "notebook", "query", "pipeline"] as const;

function columns(scope: Query<"GET", "processes">): TableColumn<ProcessSummary>[] {
  const contextOf = ({ type, workspace, parent }: ProcessSummary) =>
    [
      KINDS[type].label,
      !scope.workspace && !scope.parent && workspace.name,
      !scope.parent && parent?.name,
    ]
      .filter(Boolean)
      .join(" · ");
  return [
    {
      heading: "Name",
      cell: (process) => (
        <AssetLink
          href={processPath(process.id)}
          kind={process.type}
          label={process.label}
          context={contextOf(process)}
        />
      ),
    },
    {
      heading: "Latest run",
      layout: "fit",
      cell: ({ latest_run: run }) =>
        run && (
          <a href={runPath(run.id)} class="run-link">
            <Status state={run.state} />
          </a>
        ),
    },
    {
      heading: "Started",
      layout: "fit",
      cell: ({ latest_run: run }) => run && <Moment at={run.started_at} />,
    },
    { heading: "Duration", layout: "end", cell: ({ latest_run: run }) => run && durationOf(run) },
    { heading: "Lineage", layout: "end", cell: (process) => <LineageShortcut of={process} /> },
  ];
}

interface ProcessListProps {
  title: string;
  scope?: { workspace?: string; parent?: string };
}

export function ProcessList({ title, scope = {} }: ProcessListProps) {
  const { text, field } = useTextFilter("Find by name");
  const { kind, menu } = useKindFilter(PROCESS_TYPES);
  const filtered = Boolean(text || kind);
  // Tasks are listed only under their job, unless the user searches or filters.
  const top_level = scope.parent || filtered ? undefined : true;
  const list = usePaged("processes", { ...scope, top_level, type: kind, q: text });
  const nothing = (
    <NoneListed title="No jobs or notebooks yet" things="jobs or notebooks" icon={Workflow}>
      They appear when their first event arrives.
    </NoneListed>
  );
  return (
    <Card title={title} count={list.data?.count} tools={[field, menu]} flush>
      <PagedTable list={list} columns={columns(scope)} empty={filtered ? <NoMatch /> : nothing} />
    </Card>
  );
}
