import {
  ArrowLeft,
  ArrowLeftRight,
  ArrowRight,
  ChevronDown,
  ListFilter,
  Palette,
  Tags,
} from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, IconButton } from "../../ui/Button";
import { classes } from "../../ui/classes";
import { Icon } from "../../ui/Icon";
import { Menu } from "../../ui/Menu";
import { formatCount } from "../../ui/text";
import { facetOptions } from "../model/filters";
import { FACETS, type Facet, NOTHING_HIDDEN, PLACES, type Scope, TRAITS } from "../model/view";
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
  kind: "Kind",
  platform: "Platform",
  owner: "Owner",
  tag: "Tag",
};

/** On a screen this narrow, the filters would take a third of the canvas. */
const PHONE = 480;

interface ToolbarProps {
  exploration: Exploration;
  diagram: Diagram;
  children: ComponentChildren;
}

export function Toolbar({ exploration: { view, change }, diagram, children }: ToolbarProps) {
  const [filtersShown, setFiltersShown] = useState(innerWidth > PHONE);
  const filtering = FACETS.some((facet) => view.hidden[facet].length > 0);
  const [moreShown, setMoreShown] = useState(
    view.colour !== null || TRAITS.some((trait) => view.hidden[trait].length > 0),
  );
  const checklist = (facet: Facet) => (
    <Checklist
      key={facet}
      label={FACET_LABELS[facet]}
      options={facetOptions(diagram.candidates, facet, diagram.labels)}
      unticked={view.hidden[facet]}
      onChange={(ids) => change((now) => ({ ...now, hidden: { ...now.hidden, [facet]: ids } }))}
    />
  );
  const colours = [null, ...TRAITS].map((colour) => ({
    label: colour ? FACET_LABELS[colour] : "Nothing",
    checked: colour === view.colour,
    onSelect: () => change((now) => ({ ...now, colour })),
  }));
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
          {PLACES.map(checklist)}
          <IconButton
            variant="default"
            icon={Tags}
            label="Filter and colour by kind, platform, owner or tag"
            class="filter-toggle"
            aria-pressed={moreShown}
            onClick={() => setMoreShown(!moreShown)}
          />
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
      {filtersShown && moreShown && (
        <div class="filter-bar more-filters" role="group" aria-label="Traits">
          {TRAITS.map(checklist)}
          <Menu label="Colour by" items={colours} class="checklist-button" align="start">
            <Icon icon={Palette} size={14} />
            <span class="muted">Colour by</span> <b>{view.colour ?? "nothing"}</b>
            <Icon icon={ChevronDown} size={14} />
          </Menu>
        </div>
      )}
      {children}
    </div>
  );
}
