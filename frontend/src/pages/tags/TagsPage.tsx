import { Download, Tag } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { apiUrl } from "../../api/client";
import type { Page, Tagged, TagReport, TagStop, TagSummary } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { useResource } from "../../api/useResource";
import { buttonClass } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { Pager, type Paging } from "../../ui/Pager";
import { Loaded } from "../../ui/States";
import { formatCount } from "../../ui/text";
import { Card } from "../parts/Card";
import { useTextFilter } from "../parts/filters";
import { InsightsPage } from "../parts/InsightsPage";
import { OverviewButton } from "../parts/OverviewButton";
import { PageBody } from "../parts/Page";
import { SlicedTable } from "../parts/SlicedTable";
import { NoMatch, Table, type TableColumn } from "../parts/Table";
import { originOf, stopAction, tagAction } from "./changes";
import { ColumnLink, TagPath, tagPath } from "./TagPath";

/** The most steps of a path that a row shows at first, and that a sheet holds. */
const STEPS = 8;
const SHEET_STEPS = 20;
const PAGE_SIZE = 50;

const keyOf = ({ tag, id, column }: Tagged) => `${tag} ${id} ${column}`;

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
  cell: (row) => (row.distance ? <TagPath of={row} /> : <span class="muted">{originOf(row)}</span>),
};

interface SectionProps {
  report: TagReport;
  onChanged: () => void;
}

interface ReachProps extends SectionProps {
  field: ComponentChildren;
  paging: Paging;
}

function Reach({ report: { tag, results, count }, field, paging, onChanged }: ReachProps) {
  const sheet = apiUrl("tags/report", { tag, format: "csv", steps: SHEET_STEPS });
  const columns: TableColumn<Tagged>[] = [
    ...placeColumns(tag),
    PATH,
    { heading: "Action", layout: "end", optional: true, cell: (row) => tagAction(row, onChanged) },
  ];
  const tools = (
    <>
      {field}
      <OverviewButton of={{ kind: "tag", id: tag }} />
      <a class={buttonClass({})} href={sheet} download>
        <Icon icon={Download} size={15} />
        Download CSV
      </a>
    </>
  );
  return (
    <Card title="Where it reaches" count={count} tools={tools} flush>
      {count ? <Table columns={columns} rows={results} rowKey={keyOf} /> : <NoMatch />}
      <Pager paging={paging} count={count} />
    </Card>
  );
}

interface EndedProps {
  /** The report, at the page that "Where it reaches" shows. */
  report: TagReport;
  paging: Paging;
  text: string;
}

function Ended({ report, paging, text }: EndedProps) {
  const { tag, ended_count: count } = report;
  const [wanted, setOffset] = useState(0);
  const offset = wanted < count ? wanted : 0;
  const isLoaded = offset === paging.offset;
  const query = { tag, q: text, steps: STEPS, limit: PAGE_SIZE, offset };
  const own = useResource(isLoaded ? null : "tags/report", query);
  useEffect(own.reload, [count]);
  const columns: TableColumn<Tagged>[] = [
    ...placeColumns(tag),
    PATH,
    {
      heading: "Ended",
      layout: "end",
      cell: (row) => row.ended_at && <Moment at={row.ended_at} />,
    },
  ];
  const table = ({ ended }: TagReport) => <Table columns={columns} rows={ended} rowKey={keyOf} />;
  return (
    <Card title="Where copies may remain" count={count} flush>
      {isLoaded ? table(report) : <Loaded resource={own}>{table}</Loaded>}
      <Pager paging={{ offset, pageSize: PAGE_SIZE, setOffset }} count={count} />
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
  const { text, field } = useTextFilter("Find column");
  const resource = usePaged("tags/report", { tag, q: text, steps: STEPS }, PAGE_SIZE);
  const reload = () => {
    resource.reload();
    onChanged();
  };
  return (
    <Loaded resource={resource}>
      {(report) => (
        <>
          {(report.count > 0 || text !== "" || resource.loading) && (
            <Reach report={report} field={field} paging={resource} onChanged={reload} />
          )}
          {report.ended_count > 0 && <Ended report={report} text={text} paging={resource} />}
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
