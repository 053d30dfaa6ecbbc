import { Route } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Column, Flow } from "../../api/types";
import { flowLabel } from "../../pages/parts/flows";
import { Button } from "../../ui/Button";
import { CodeBlock } from "../../ui/CodeBlock";
import { groupBy } from "../collections";
import { typesAmong } from "./flowTypes";

interface ColumnCardProps {
  column: Column;
  /** Those that make it. */
  flows: Flow[];
  labels: Map<string, string>;
  onTrace: () => void;
}

/** How one column is made. */
export function ColumnCard({ column, flows, labels, onTrace }: ColumnCardProps) {
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void card.current?.scrollIntoView({ block: "nearest" }), []);
  const expressions = new Set(flows.flatMap(({ expression }) => expression || []));
  const sources = groupBy(flows, ({ source }) => source.dataset);
  return (
    <div ref={card} class="column-card" role="group" aria-label={`Column ${column.name}`}>
      <div class="column-card-types">
        {typesAmong(flows).map((type) => (
          <span key={type} class="badge badge-accent">
            {flowLabel(type)}
          </span>
        ))}
        {flows.some(({ masking }) => masking) && <span class="badge badge-warning">Masked</span>}
        <Button small icon={Route} onClick={onTrace}>
          Trace
        </Button>
      </div>
      {column.description && <p>{column.description}</p>}
      {[...expressions].map((text) => (
        <CodeBlock key={text} label="Expression" text={text} sql />
      ))}
      {[...sources].map(([dataset, own]) => (
        <p key={dataset} class="muted">
          From {[...new Set(own.map(({ source }) => source.column))].join(", ")} in{" "}
          <b>{labels.get(dataset) ?? "a restricted dataset"}</b>
        </p>
      ))}
      {flows.length === 0 && <p class="muted">No column is known to feed it.</p>}
    </div>
  );
}
