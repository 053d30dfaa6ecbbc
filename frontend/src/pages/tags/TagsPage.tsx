import { Download, Tag } from "lucide";
import { useLocation } from "preact-iso/router";
import { apiUrl } from "../../api/client";
import type { Page, Tagged, TagReport, TagStop, TagSummary } from "../../api/types";
import { useResource } from "../../api/useResource";
import { buttonClass } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { Loaded } from "../../ui/States";
import { formatCount } from "../../ui/text";
import { Card } from "../parts/Card";
import { useTextFilter } from "../parts/filters";
import { InsightsPage } from "../parts/InsightsPage";
import { OverviewButton } from "../parts/OverviewButton";
import { PageBody } from "../parts/Page";
import { SlicedTable } from "../parts/SlicedTable";
import { NoMatch, type TableColumn } from "../parts/Table";
import { originOf, stopAction, tagAction } from "./changes";
import { ColumnLink, TagPath, tagPath } from "./TagPath";

function Place({ of }: { of: Tagged | TagStop }) {
  return (
    <div class="tag-place">
      <ColumnLink of={of} />
      <small>
        {of.name}
        {of.column === null && " · whole table"}
        {"dropped" in of && of.dropped && " · dropped"}
      </small>
    </div>
  );
}

/** The tag is shown only where it differs from the one asked for. */
function placeColumns(asked: string): TableColumn<Tagged | TagStop>[] {
  const cell = ({ tag }: Tagged | TagStop) => tag !== asked && <span class="tag-chip">{tag}</span>;
  return [
    { heading: "Column", cell: (row) => <Place of={row} /> },
    { heading: "Tag", optional: true, cell },
  ];
}

const PATH: TableColumn<Tagged> = {
  heading: "Path",
  cell: (row) =>
    row.distance ? <TagPath path={row.path} /> : <span class="muted">{originOf(row)}</span>,
};

interface SectionProps {
  report: TagReport;
  onChanged: () => void;
}

function Reach({ report: { tag, results }, onChanged }: SectionProps) {
  const { text, field } = useTextFilter("Find column");
  const rows = results.filter(({ name, column }) =>
    `${name}.${column ?? ""}`.toLowerCase().includes(text.toLowerCase()),
  );
  const columns: TableColumn<Tagged>[] = [
    ...placeColumns(tag),
    PATH,
    { heading: "Action", layout: "end", optional: true, cell: (row) => tagAction(row, onChanged) },
  ];
  const tools = (
    <>
      {field}
      <OverviewButton of={{ kind: "tag", id: tag }} />
      <a class={buttonClass({})} href={apiUrl("tags/report", { tag, format: "csv" })} download>
        <Icon icon={Download} size={15} />
        Download CSV
      </a>
    </>
  );
  return (
    <Card title="Where it reaches" count={rows.length} tools={tools} flush>
      {rows.length ? <SlicedTable columns={columns} rows={rows} /> : <NoMatch />}
    </Card>
  );
}

function Ended({ report: { tag, ended } }: Pick<SectionProps, "report">) {
  const columns: TableColumn<Tagged>[] = [
    ...placeColumns(tag),
    PATH,
    {
      heading: "Ended",
      layout: "end",
      cell: (row) => row.ended_at && <Moment at={row.ended_at} />,
    },
  ];
  return (
    <Card title="Where copies may remain" count={ended.length} flush>
      <SlicedTable columns={columns} rows={ended} />
    </Card>
  );
}

function Stops({ report: { tag, stops }, onChanged }: SectionProps) {
  const columns: TableColumn<TagStop>[] = [
    ...placeColumns(tag),
    { heading: "From", cell: ({ source }) => source && <ColumnLink of={source} /> },
    { heading: "Reason", cell: ({ reason }) => reason },
    {
      heading: "State",
      optional: true,
      cell: ({ holds }) => !holds && <span class="badge badge-warning">No longer holds</span>,
    },
    { heading: "By", layout: "fit", cell: ({ author }) => author },
    { heading: "When", layout: "fit", cell: ({ created_at }) => <Moment at={created_at} /> },
    { heading: "Action", layout: "end", optional: true, cell: (row) => stopAction(row, onChanged) },
  ];
  return (
    <Card title="Stops" count={stops.length} flush>
      <SlicedTable columns={columns} rows={stops} />
    </Card>
  );
}

function Report({ tag, onChanged }: { tag: string; onChanged: () => void }) {
  const resource = useResource("tags/report", { tag });
  const reload = () => {
    resource.reload();
    onChanged();
  };
  return (
    <Loaded resource={resource}>
      {(report) => (
        <>
          {report.count > 0 && <Reach report={report} onChanged={reload} />}
          {report.ended.length > 0 && <Ended report={report} />}
          {report.stops.length > 0 && <Stops report={report} onChanged={reload} />}
          <Card title="Blind spots" count={report.gaps.length}>
            <Gaps gaps={report.gaps} />
            {report.gaps.length === 0 && <p class="muted">None is known on the way.</p>}
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Choices({ tags, chosen }: { tags: TagSummary[]; chosen: string }) {
  return (
    <nav class="tag-choices" aria-label="Tags">
      {tags.map(({ tag, column_count, table_count }) => (
        <a
          key={tag}
          href={tagPath(tag)}
          class={buttonClass({ variant: tag === chosen ? "accent" : "default" })}
          aria-current={tag === chosen || undefined}
        >
          <Icon icon={Tag} size={15} />
          {tag} <small>{formatCount(column_count + table_count)}</small>
        </a>
      ))}
    </nav>
  );
}

export function TagsPage() {
  const asked = useLocation().query.tag;
  const list = useResource("tags", { limit: 1000 });
  const content = ({ results }: Page<TagSummary>) => {
    const chosen = asked || (results.find((row) => row.column_count) ?? results[0])?.tag;
    if (!chosen) {
      return (
        <NoneListed title="Nothing is tagged" things="tags" icon={Tag}>
          Tag a column on its dataset's page, in dbt or in an event, to see where its values go.
        </NoneListed>
      );
    }
    return (
      <>
        <Choices tags={results} chosen={chosen} />
        <Report key={chosen} tag={chosen} onChanged={list.reload} />
      </>
    );
  };
  return (
    <InsightsPage>
      <PageBody>
        <p class="page-intro">
          A tag follows a column's values downstream, even through a step that hashes or aggregates,
          until someone stops it there.
        </p>
        <Loaded resource={list}>{content}</Loaded>
      </PageBody>
    </InsightsPage>
  );
}
