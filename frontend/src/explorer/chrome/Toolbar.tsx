import { ArrowLeft, ArrowLeftRight, ArrowRight, ListFilter } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, IconButton } from "../../ui/Button";
import { classes } from "../../ui/classes";
import { formatCount } from "../../ui/text";
import { facetOptions } from "../model/filters";
import { FACETS, NOTHING_HIDDEN, type Scope } from "../model/view";
import type { Diagram } from "../state/useDiagram";
import type { Exploration } from "../state/useExploration";
import { Checklist } from "./Checklist";
import { type Segment, Segments } from "./Segments";

const SCOPES: Segment<Scope>[] = [
  { value: "upstream", label: "Upstream", before: ArrowLeft },
  { value: "both", label: "Both", before: ArrowLeftRight },
  { value: "downstream", label: "Downstream", after: ArrowRight },
];
const FACET_LABELS = {
  catalog: "Catalog",
  schema: "Schema",
  volume: "Volume",
  workspace: "Workspace",
};

interface ToolbarProps {
  exploration: Exploration;
  diagram: Diagram;
  children: ComponentChildren;
}

export function Toolbar({ exploration: { view, change }, diagram, children }: ToolbarProps) {
  const [filtersShown, setFiltersShown] = useState(true);
  const filtering = FACETS.some((facet) => view.hidden[facet].length > 0);
  return (
    <div class="explorer-toolbar">
      <IconButton
        variant="default"
        icon={ListFilter}
        label="Filter"
        class={classes("filter-toggle", filtering && "filter-toggle-active")}
        aria-pressed={filtersShown}
        onClick={() => setFiltersShown(!filtersShown)}
      />
      <Segments
        label="Direction"
        segments={SCOPES}
        chosen={view.scope}
        onChoose={(scope) => change((now) => ({ ...now, scope }))}
      />
      {filtersShown && (
        <div class="filter-bar" role="group" aria-label="Filters">
          {FACETS.map((facet) => (
            <Checklist
              key={facet}
              label={FACET_LABELS[facet]}
              options={facetOptions(diagram.candidates, facet)}
              unticked={view.hidden[facet]}
              onChange={(ids) =>
                change((now) => ({ ...now, hidden: { ...now.hidden, [facet]: ids } }))
              }
            />
          ))}
          {filtering && (
            <>
              <span class="badge badge-warning" role="status">
                {formatCount(diagram.hiddenCount)} hidden
              </span>
              <Button
                small
                variant="ghost"
                onClick={() => change((now) => ({ ...now, hidden: NOTHING_HIDDEN }))}
              >
                Reset
              </Button>
            </>
          )}
        </div>
      )}
      {children}
    </div>
  );
}
