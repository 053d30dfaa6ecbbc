import "./chrome/floating.css";
import "./chrome/header.css";
import { Anchor, PanelRight, PenLine } from "lucide";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import type { ManualLink } from "../api/types";
import { lineagePath } from "../paths";
import { ContextMenu, type MenuItem } from "../ui/Menu";
import { useTitle } from "../ui/useTitle";
import { Canvas, type Press } from "./canvas/Canvas";
import { Minimap } from "./canvas/Minimap";
import { ZoomControls } from "./canvas/ZoomControls";
import { ActionsMenu } from "./chrome/ActionsMenu";
import { DiagramSearch } from "./chrome/DiagramSearch";
import { FoldList } from "./chrome/FoldList";
import { Heading } from "./chrome/Heading";
import { Legend } from "./chrome/Legend";
import { Notices } from "./chrome/Notices";
import { Toolbar } from "./chrome/Toolbar";
import { keyOf } from "./collections";
import { Drawer } from "./details/Drawer";
import { type Artifact, artifactOf, type Selection } from "./details/selection";
import type { Point } from "./geometry";
import { AddLinkDialog, type LinkStart } from "./manual/AddLinkDialog";
import { isDataset } from "./model/fetched";
import type { Match } from "./model/search";
import { type Camera, withPaths } from "./model/view";
import type { FoldNode, VisibleNode } from "./model/visible";
import type { Hotspot, Stroke } from "./scene/types";
import type { Lineage } from "./state/Loader";
import { useAddress } from "./state/useAddress";
import { useDiagram } from "./state/useDiagram";
import type { Exploration } from "./state/useExploration";
import { useFinding } from "./state/useFinding";
import { useFollowing } from "./state/useFollowing";
import { useStage } from "./state/useStage";

const STAGE = { margins: { x: 28, top: 68, bottom: 72 }, wheelZooms: true };

interface ExplorerProps {
  exploration: Exploration;
  lineage: Lineage;
  firstCamera: Camera | null;
}

export function Explorer({ exploration, lineage, firstCamera }: ExplorerProps) {
  const { view, change, steady, busy } = exploration;
  const { route } = useLocation();
  const [selection, setSelection] = useState<Selection | null>(null);
  const [drawerOpen, setDrawerOpen] = useState(false);
  const [menu, setMenu] = useState<{ node: VisibleNode; artifact: Artifact; at: Point } | null>(
    null,
  );
  const [fold, setFold] = useState<{ node: FoldNode; at: Point } | null>(null);
  const [linking, setLinking] = useState<LinkStart | null>(null);

  const diagram = useDiagram(lineage, view, selection?.id ?? null, true);
  const { scene } = diagram;
  const { upstream, downstream } = lineage.depths;
  const subject = keyOf(view.scope, view.onlyPath, upstream, downstream);
  const [stage, setStage] = useStage({ scene, steady, subject, firstCamera });
  const anchor = lineage.fetched.anchor as Artifact;
  const writeAddress = useAddress({ ...view, anchor: anchor.id }, stage);
  const keepInSight = useFollowing(exploration, diagram, stage);
  const find = useFinding(exploration, scene, stage);
  useTitle(`Lineage of ${anchor.label}`);

  const select = (node: VisibleNode, chosen?: string | null) => {
    const artifact = artifactOf(node);
    const column =
      chosen ?? view.paths.findLast(({ dataset }) => dataset === node.id)?.column ?? null;
    if (artifact) setSelection({ type: "node", id: node.id, artifact, column });
  };
  const showDetails = (next: Selection) => {
    setSelection(next);
    setDrawerOpen(true);
  };
  const closeDrawer = () => {
    setSelection(null);
    setDrawerOpen(false);
  };
  const setAnchor = ({ id }: Artifact) => {
    writeAddress();
    const scope = view.scope === "both" ? "" : `&direction=${view.scope}`;
    const external = view.external ? "&external=1" : "";
    route(`${lineagePath(id)}${scope}${external}&upstream=${upstream}&downstream=${downstream}`);
  };

  // The drawer narrows the canvas, and could cover what it describes.
  useLayoutEffect(() => {
    if (drawerOpen && selection) keepInSight(selection.id);
  }, [drawerOpen]);

  // A link from another page names a column, and cannot know which cards lie on its path.
  useLayoutEffect(() => {
    const [path] = view.paths;
    if (!firstCamera && path?.whole) exploration.choose(path, { whole: true, adding: true });
  }, []);

  useEscape(() => {
    if (view.paths.length > 0 && !document.activeElement?.closest(".drawer")) {
      change((now) => withPaths(now, []));
    } else closeDrawer();
  });

  const onPress = (hotspot: Hotspot, press: Press) => {
    const { node, part } = hotspot;
    if (node.shape === "fold") {
      const { left, bottom } = press.element.getBoundingClientRect();
      setFold({ node, at: { x: left, y: bottom + 6 } });
    } else if (part.type === "body") {
      select(node);
      if (press.strong && !press.adding && artifactOf(node)) setDrawerOpen(true);
    } else {
      if (part.type === "column" && drawerOpen) select(node, part.column);
      else if (part.type === "column") setSelection(null);
      exploration.pressPart(hotspot, press, scene);
    }
  };
  const onPressStroke = ({ id, edges }: Stroke) => showDetails({ type: "edge", id, edges });
  const onPressBackground = () => {
    if (!drawerOpen) setSelection(null);
  };
  const onMenu = (node: VisibleNode, at: Point) => {
    const artifact = artifactOf(node);
    if (artifact) setMenu({ node, artifact, at });
  };
  const onFind = ({ node: id, column }: Pick<Match, "node" | "column">) => {
    const node = diagram.graph.nodes.get(id);
    if (node) select(node, column);
    find(id, column);
  };
  const onLinked = ({ source, target }: ManualLink, dataset: string) => {
    setLinking(null);
    exploration.revise();
    // The other end may lie off the paths that the diagram follows.
    const direction = target.id === dataset ? "upstream" : "downstream";
    const neighbour = direction === "upstream" ? source.id : target.id;
    if (neighbour !== dataset) exploration.grow({ kind: "pick", dataset, direction, neighbour });
  };
  const linkItems = (dataset: Artifact): MenuItem[] => {
    if (dataset.kind === "process" || !dataset.can_modify) return [];
    const column = view.paths.findLast((path) => path.dataset === dataset.id)?.column ?? null;
    return [
      { label: "Add manual link", icon: PenLine, onSelect: () => setLinking({ dataset, column }) },
    ];
  };
  const showAnchor = (tab: "details" | "impact") =>
    showDetails({ type: "node", id: scene.centre, artifact: anchor, column: null, tab });

  return (
    <div class="explorer">
      <header class="explorer-header">
        <Heading anchor={anchor} graph={diagram.graph}>
          <ActionsMenu
            {...{ exploration, scene, stage, writeAddress, showAnchor }}
            name={anchor.label}
          />
        </Heading>
        <Toolbar exploration={exploration} diagram={diagram}>
          <DiagramSearch graph={diagram.graph} onChoose={onFind} />
        </Toolbar>
      </header>
      <div class="explorer-canvas">
        <Notices exploration={exploration} diagram={diagram} />
        <Canvas
          {...{ scene, stage, busy, onPress, onPressStroke, onPressBackground, onMenu }}
          options={STAGE}
          onStage={setStage}
          onFindColumn={exploration.findColumn}
        />
        <div class="explorer-footer">
          <Legend scene={scene} />
          {stage && (
            <div class="explorer-camera">
              <Minimap stage={stage} scene={scene} />
              <ZoomControls stage={stage} scene={scene} />
            </div>
          )}
        </div>
      </div>
      {drawerOpen && selection && (
        <Drawer
          {...{ selection, exploration }}
          graph={diagram.graph}
          onSetAnchor={setAnchor}
          anchor={anchor.id}
          onSelect={setSelection}
          onFind={(node) => find(node, null)}
          onAddLink={setLinking}
          onClose={closeDrawer}
        />
      )}
      {menu && (
        <ContextMenu
          label={menu.artifact.label}
          at={menu.at}
          onClose={() => setMenu(null)}
          items={[
            {
              label: "View details",
              icon: PanelRight,
              onSelect: () => {
                select(menu.node);
                setDrawerOpen(true);
              },
            },
            {
              label: "Set as anchor",
              icon: Anchor,
              disabled: menu.artifact.id === anchor.id,
              onSelect: () => setAnchor(menu.artifact),
            },
            ...linkItems(menu.artifact),
          ]}
        />
      )}
      {linking && (
        <AddLinkDialog
          start={linking}
          nearby={[...lineage.fetched.nodes.values()].filter(isDataset)}
          onDone={(link) => onLinked(link, linking.dataset.id)}
          onClose={() => setLinking(null)}
        />
      )}
      {fold && (
        <FoldList
          fold={fold.node}
          at={fold.at}
          edges={lineage.fetched.edges}
          onGrow={exploration.grow}
          onFind={(node) => onFind({ node, column: null })}
          onClose={() => setFold(null)}
        />
      )}
    </div>
  );
}

/** Menus, dialogs and fields with text in them keep Escape for themselves. */
function useEscape(action: () => void): void {
  const latest = useRef(action);
  latest.current = action;
  useEffect(() => {
    const onKeyDown = ({ key, target, defaultPrevented }: KeyboardEvent) => {
      const clearing =
        target instanceof HTMLInputElement && target.type === "search" && target.value;
      if (key === "Escape" && !defaultPrevented && !clearing) latest.current();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
}
