import {
  ArrowRight,
  CodeXml,
  Columns3,
  type IconNode,
  ListTree,
  Sigma,
  SquareFunction,
  Tag,
} from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import type { Column, DatasetDetail, FlowType } from "../../api/types";
import { useLoad } from "../../api/useResource";
import { assetPath, tracePath } from "../../paths";
import { buttonClass, IconButton } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { Pager } from "../../ui/Pager";
import { SearchField } from "../../ui/SearchField";
import { EmptyState, ErrorState } from "../../ui/States";
import { counted } from "../../ui/text";
import { ColumnCode } from "../code/CodeDialog";
import { Card } from "../parts/Card";
import { flowLabel } from "../parts/flows";
import { ExplorerLink } from "../parts/links";
import { NoMatch, Table, type TableColumn } from "../parts/Table";
import { TagChips, TagsDialog, useDatasetTags } from "../tags/ColumnTags";
import { type ColumnSource, loadColumnSources } from "./columnSources";

const PAGE_SIZE = 100;
const SOURCES_SHOWN = 4;
const HIDDEN_SOURCES = {
  kind: "hidden",
  message: "Columns may also come from datasets that you may not see.",
  line: null,
};
const FLOW_ICONS: Partial<Record<FlowType, IconNode>> = {
  IDENTITY: ArrowRight,
  AGGREGATION: Sigma,
};

function Source({ source: { flow, datasetLabel } }: { source: ColumnSource }) {
  const { dataset, column } = flow.source;
  const step = flowLabel(flow.type);
  return (
    <li title={flow.expression ? `${step}: ${flow.expression}` : step}>
      <Icon icon={FLOW_ICONS[flow.type] ?? SquareFunction} size={13} />
      <span class="visually-hidden">{step} of</span>
      <a href={assetPath({ id: dataset, kind: "column", column })}>
        <span class="muted">{datasetLabel}.</span>
        {column}
      </a>
    </li>
  );
}

function Sources({ sources }: { sources: ColumnSource[] }) {
  const list = (part: ColumnSource[]) => (
    <ul class="column-sources">
      {part.map((source) => (
        <Source source={source} />
      ))}
    </ul>
  );
  const rest = sources.slice(SOURCES_SHOWN);
  return (
    <>
      {list(sources.slice(0, SOURCES_SHOWN))}
      {rest.length > 0 && (
        <details class="column-more">
          <summary>{counted(rest.length, "more column")}</summary>
          {list(rest)}
        </details>
      )}
    </>
  );
}

function Name({ column, children }: { column: Column; children: ComponentChildren }) {
  return (
    <>
      <div class="column-name">
        <span class="cell-title">{column.name}</span>
        {children}
      </div>
      {column.description && <div class="muted">{column.description}</div>}
      {column.formula && <code class="column-formula">{column.formula}</code>}
      {column.fields.length > 0 && (
        <details class="column-more">
          <summary>{counted(column.fields.length, "field")}</summary>
          <ul>
            {column.fields.map(({ name, type }) => (
              <li key={name}>
                {name} <span class="muted">{type}</span>
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

function TreeLink({ dataset, column }: { dataset: string; column: string }) {
  const label = `Lineage tree of ${column}`;
  return (
    <a
      href={`/column-lineage?${new URLSearchParams({ dataset, column })}`}
      class={buttonClass({ variant: "ghost", small: true, class: "button-icon" })}
      aria-label={label}
      title={label}
    >
      <Icon icon={ListTree} size={15} />
    </a>
  );
}

function matches({ name, type, fields }: Column, text: string): boolean {
  const searched = [name, type ?? "", ...fields.map((field) => field.name)];
  return searched.some((part) => part.toLowerCase().includes(text.trim().toLowerCase()));
}

/** Pages through `columns`, starting on the page of the column that the URL names. */
function useColumnPage(columns: Column[]) {
  const marked = useLocation().query.column;
  const [text, setText] = useState("");
  const [offset, setOffset] = useState(0);

  const markedIndex = columns.findIndex((column) => column.name === marked);
  useEffect(() => {
    if (markedIndex < 0) return undefined;
    setText("");
    setOffset(markedIndex - (markedIndex % PAGE_SIZE));
    const frame = requestAnimationFrame(() =>
      document.querySelector("tr[aria-current]")?.scrollIntoView({ block: "center" }),
    );
    return () => cancelAnimationFrame(frame);
  }, [markedIndex]);

  const search = (typed: string) => {
    setText(typed);
    setOffset(0);
  };
  const found = columns.filter((column) => matches(column, text));
  return { marked, text, search, found, paging: { offset, setOffset, pageSize: PAGE_SIZE } };
}

export function Columns({ dataset }: { dataset: DatasetDetail }) {
  const { id, columns } = dataset;
  const { marked, text, search, found, paging } = useColumnPage(columns);
  const sources = useLoad(columns.length > 0 ? id : null, (signal) =>
    loadColumnSources(id, signal),
  );
  const tags = useDatasetTags(columns.length > 0 ? id : null);
  const [opened, open] = useState<string>();
  const [coded, showCode] = useState<string>();

  if (columns.length === 0) {
    return (
      <Card title="Columns" flush>
        <EmptyState title="No columns reported" icon={Columns3}>
          They appear once a producer sends this dataset's schema.
        </EmptyState>
      </Card>
    );
  }

  const layout: TableColumn<Column>[] = [
    {
      heading: "Name",
      cell: (column) => (
        <Name column={column}>
          {tags.data && <TagChips tags={tags.data} column={column.name} onOpen={open} />}
        </Name>
      ),
    },
    {
      heading: "Type",
      optional: true,
      cell: ({ type }) => type && <span class="column-type">{type}</span>,
    },
  ];
  if (sources.data?.sources.size) {
    const cell = ({ name }: Column) => {
      const feeding = sources.data?.sources.get(name);
      return feeding && <Sources sources={feeding} />;
    };
    layout.push({ heading: "Comes from", cell });
  }
  const isWritten = dataset.written_by.length > 0 || Boolean(sources.data?.sources.size);
  layout.push({
    heading: "Actions",
    layout: "end",
    cell: ({ name }) => (
      <>
        {dataset.can_modify && (
          <IconButton small icon={Tag} label={`Tags of ${name}`} onClick={() => open(name)} />
        )}
        {isWritten && (
          <IconButton
            small
            icon={CodeXml}
            label={`Code of ${name}`}
            onClick={() => showCode(name)}
          />
        )}
        <TreeLink dataset={id} column={name} />
        <ExplorerLink href={tracePath(id, name)} label={`Trace ${name}`} />
      </>
    ),
  });

  const hiddenSources = [
    ...(sources.data?.gaps.some(({ kind }) => kind === "hidden") ? [HIDDEN_SOURCES] : []),
    ...(tags.data?.gaps.filter(({ kind }) => kind === "hidden") ?? []),
  ];
  const field = <SearchField label="Find column" value={text} onChange={search} />;
  return (
    <Card title="Columns" count={found.length} tools={field} flush>
      {found.length === 0 ? (
        <NoMatch />
      ) : (
        <Table
          columns={layout}
          rows={found.slice(paging.offset, paging.offset + PAGE_SIZE)}
          rowKey={(column) => column.name}
          isMarked={(column) => column.name === marked}
        />
      )}
      <Pager paging={paging} count={found.length} />
      <Gaps gaps={hiddenSources} />
      {sources.error && <ErrorState error={sources.error} onRetry={sources.reload} />}
      {tags.error && <ErrorState error={tags.error} onRetry={tags.reload} />}
      {coded !== undefined && (
        <ColumnCode dataset={id} column={coded} onClose={() => showCode(undefined)} />
      )}
      {opened !== undefined && tags.data && (
        <TagsDialog
          dataset={id}
          column={opened}
          tags={tags.data}
          onChanged={tags.reload}
          onClose={() => open(undefined)}
        />
      )}
    </Card>
  );
}
