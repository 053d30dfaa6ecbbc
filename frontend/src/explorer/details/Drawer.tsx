import "./details.css";
import { Anchor, MoveRight, X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useResource } from "../../api/useResource";
import { LongName } from "../../pages/parts/LongName";
import { DatasetRecovery } from "../../pages/upkeep/Recovery";
import { IconButton } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { KindTile } from "../../ui/KindIcon";
import { KINDS, kindOf } from "../../ui/kinds";
import { Tabs } from "../../ui/Tabs";
import { counted, formatCount } from "../../ui/text";
import type { LinkStart } from "../manual/AddLinkDialog";
import { LinksOfDataset } from "../manual/LinkList";
import { placeOf } from "../model/filters";
import { DIRECTIONS } from "../model/view";
import type { VisibleGraph } from "../model/visible";
import { useAsOf } from "../state/asOf";
import type { Exploration } from "../state/useExploration";
import { Connections } from "./Connections";
import { DatasetDetails } from "./DatasetDetails";
import { EdgeDetails } from "./EdgeDetails";
import { ImpactAnalysis } from "./ImpactAnalysis";
import { ProcessDetails } from "./ProcessDetails";
import { Section } from "./parts";
import type { Artifact, DrawerTab, NodeSelection, Selection } from "./selection";

const TABS = [
  { id: "details", label: "Details" },
  { id: "impact", label: "Impact analysis" },
] as const;

interface DrawerProps {
  selection: Selection;
  anchor: string;
  graph: VisibleGraph;
  exploration: Exploration;
  onSelect: (selection: Selection) => void;
  /** Centres a node. */
  onFind: (node: string) => void;
  onSetAnchor: (artifact: Artifact) => void;
  onAddLink: (start: LinkStart) => void;
  onClose: () => void;
}

export function Drawer(props: DrawerProps) {
  const { selection, graph, onClose } = props;
  const { revision, revise } = props.exploration;
  const drawer = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    const [opener, element] = [document.activeElement, drawer.current];
    element?.focus();
    return () => {
      const lost =
        document.activeElement === document.body || element?.contains(document.activeElement);
      if (lost && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);

  useLayoutEffect(() => {
    drawer.current?.scrollTo(0, 0);
    if (document.activeElement === document.body) drawer.current?.focus();
  }, [selection.id, revision]);

  return (
    <aside ref={drawer} class="drawer" aria-label="Details" tabIndex={-1}>
      {selection.type === "node" ? (
        <ArtifactPanel key={revision} {...props} selection={selection} />
      ) : (
        <>
          <Title
            title="Data flow"
            subtitle={counted(selection.edges.length, "edge")}
            onClose={onClose}
          >
            <span class="kind-tile kind-tile-large kind-neutral">
              <Icon icon={MoveRight} size={19} />
            </span>
          </Title>
          <EdgeDetails
            key={selection.id}
            edges={selection.edges}
            graph={graph}
            onUnlinked={() => {
              revise();
              onClose();
            }}
          />
        </>
      )}
    </aside>
  );
}

interface TitleProps {
  title: string;
  subtitle: string;
  action?: ComponentChildren;
  onClose: () => void;
  /** The icon beside the title. */
  children: ComponentChildren;
}

function Title({ title, subtitle, action, onClose, children }: TitleProps) {
  return (
    <div class="drawer-title">
      {children}
      <div>
        <h2>
          <LongName name={title} />
        </h2>
        <p>
          <LongName name={subtitle} />
        </p>
      </div>
      {action}
      <IconButton small icon={X} label="Close details" onClick={onClose} />
    </div>
  );
}

function ArtifactPanel(props: DrawerProps & { selection: NodeSelection }) {
  const { selection, graph, exploration, onSelect } = props;
  const { artifact, column } = selection;
  const [tab, setTab] = useState<DrawerTab>(selection.tab ?? "details");
  useLayoutEffect(() => {
    if (selection.tab) setTab(selection.tab);
  }, [selection]);

  const { external } = exploration.view;
  const as_of = useAsOf();
  const impact = useResource("impact", { anchor: artifact.id, external, as_of, limit: 0 });
  const kind = kindOf(artifact);
  const place = artifact.kind === "process" ? artifact.workspace.name : placeOf(artifact);
  const setAnchor = artifact.id !== props.anchor && (
    <IconButton
      small
      icon={Anchor}
      label="Set as anchor"
      onClick={() => props.onSetAnchor(artifact)}
    />
  );
  const chooseColumn = (chosen: string | null) =>
    onSelect({ ...selection, column: chosen, tab: undefined });
  const connections = <Connections node={selection.id} graph={graph} onSelect={onSelect} />;

  let panel: ComponentChildren;
  if (tab === "impact") {
    panel = (
      <ImpactAnalysis
        key={artifact.id}
        {...{ artifact, column, graph, exploration }}
        onColumn={chooseColumn}
        onFind={props.onFind}
      />
    );
  } else if (artifact.kind === "process") {
    panel = (
      <ProcessDetails key={artifact.id} id={artifact.id}>
        {connections}
      </ProcessDetails>
    );
  } else {
    panel = (
      <DatasetDetails
        key={artifact.id}
        id={artifact.id}
        lead={
          exploration.view.health && (
            <Section title="Health">
              <DatasetRecovery id={artifact.id} asOf={as_of} />
            </Section>
          )
        }
        column={column}
        onColumn={chooseColumn}
        onTrace={(name) =>
          exploration.choose({ dataset: artifact.id, column: name }, { whole: true, adding: false })
        }
      >
        <LinksOfDataset
          dataset={artifact}
          onAdd={() => props.onAddLink({ dataset: artifact, column })}
          onRemoved={exploration.revise}
        />
        {connections}
      </DatasetDetails>
    );
  }

  return (
    <>
      <Title
        title={artifact.label}
        subtitle={`${KINDS[kind].label} · ${place}`}
        action={setAnchor}
        onClose={props.onClose}
      >
        <KindTile kind={kind} large />
      </Title>
      <dl class="drawer-totals">
        {DIRECTIONS.map((direction) => (
          <div key={direction}>
            <dt>{direction === "upstream" ? "Upstream" : "Downstream"}</dt>
            <dd title={impact.error?.detail}>
              {impact.data ? formatCount(impact.data.totals[direction]) : "–"}
            </dd>
          </div>
        ))}
      </dl>
      {impact.data?.complete === false && (
        <p class="drawer-caveat muted">There may be more. Impact analysis lists the gaps.</p>
      )}
      <Tabs label="About this artifact" tabs={TABS} selected={tab} onSelect={setTab}>
        {panel}
      </Tabs>
    </>
  );
}
