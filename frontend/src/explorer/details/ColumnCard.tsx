import { CodeXml, Route } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Column, Flow } from "../../api/types";
import { hasCode } from "../../export/mode";
import { ColumnCode } from "../../pages/code/CodeDialog";
import { flowLabel } from "../../pages/parts/flows";
import { ColumnTags } from "../../pages/tags/ColumnTags";
import { Button } from "../../ui/Button";
import { CodeBlock } from "../../ui/CodeBlock";
import { type Completeness, noneFound } from "../../ui/NoneFound";
import { counted } from "../../ui/text";
import { groupBy } from "../collections";
import { useAsOf, useEditable } from "../state/asOf";
import { typesAmong } from "./flowTypes";

const MAX_NAMED = 5;

interface ColumnCardProps {
  dataset: string;
  column: Column;
  /** The flows into the column. */
  flows: Flow[];
  /** The flows out of the column. */
  feeds: Flow[];
  labels: Map<string, string>;
  /** Whether all that feeds its dataset is known. */
  sources: Completeness;
  /** Whether anything is known to write its dataset. */
  isWritten: boolean;
  onTrace: () => void;
}

/** How one column is made. */
export function ColumnCard(props: ColumnCardProps) {
  const { dataset, column, flows, feeds, labels, sources, onTrace } = props;
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void card.current?.scrollIntoView({ block: "nearest" }), []);
  // Tags have no history, so they are shown only for the present.
  const isPresent = useEditable();
  const [showsCode, showCode] = useState(false);
  const asOf = useAsOf();
  const said = flows.flatMap(({ expression }) => expression || []);
  const expressions = new Set(column.formula ? [column.formula] : column.charts ? [] : said);
  return (
    <div ref={card} class="column-card" role="group" aria-label={`Column ${column.name}`}>
      <div class="column-card-types">
        {typesAmong(flows.filter(({ manual }) => !manual)).map((type) => (
          <span key={type} class="badge badge-accent">
            {flowLabel(type)}
          </span>
        ))}
        {flows.some(({ manual }) => manual) && <span class="badge badge-accent">Manual link</span>}
        {flows.some(({ masking }) => masking) && <span class="badge badge-warning">Masked</span>}
        <Button small icon={Route} onClick={onTrace}>
          Trace
        </Button>
        {props.isWritten && hasCode() && (
          <Button small icon={CodeXml} onClick={() => showCode(true)}>
            Code
          </Button>
        )}
      </div>
      {column.description && <p>{column.description}</p>}
      {[...expressions].map((text) => (
        <CodeBlock key={text} label="Expression" text={text} sql />
      ))}
      <Ends lead="From" ends={flows.map(({ source }) => source)} labels={labels} />
      {flows.length === 0 && (
        <p class="muted">
          {noneFound(sources, "No column is known to feed it.", "a column feeds it")}
        </p>
      )}
      <Ends lead="Feeds" ends={feeds.map(({ target }) => target)} labels={labels} />
      {showsCode && (
        <ColumnCode {...{ dataset, asOf }} column={column.name} onClose={() => showCode(false)} />
      )}
      {isPresent && <ColumnTags dataset={dataset} column={column.name} />}
    </div>
  );
}

interface EndsProps extends Pick<ColumnCardProps, "labels"> {
  lead: string;
  ends: Flow["target"][];
}

function Ends({ lead, ends, labels }: EndsProps) {
  const datasets = [...groupBy(ends, ({ dataset }) => dataset)];
  if (datasets.length === 0) return null;
  const unnamed = datasets.length - MAX_NAMED;
  return (
    <p class="muted">
      {lead}
      {datasets.slice(0, MAX_NAMED).map(([dataset, own], index) => (
        <span key={dataset}>
          {index > 0 && ";"} {[...new Set(own.map(({ column }) => column))].join(", ")} in{" "}
          <b>{labels.get(dataset) ?? "a restricted dataset"}</b>
        </span>
      ))}
      {unnamed > 0 && `; and ${counted(unnamed, "other dataset")}`}
    </p>
  );
}
