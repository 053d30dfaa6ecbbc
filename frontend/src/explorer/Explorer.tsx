import "./chrome/floating.css";
import "./chrome/header.css";
import "./chrome/time.css";
import { UnfoldHorizontal } from "lucide";
import { useLayoutEffect, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import type { Change, DatasetNode, ManualLink, Revision } from "../api/types";
import { hasServer } from "../export/mode";
import { DropDialog } from "../pages/preflight/DropDialog";
import { Button } from "../ui/Button";
import { noneFound } from "../ui/NoneFound";
import { Switch } from "../ui/Switch";
import { counted } from "../ui/text";
import { useTitle } from "../ui/useTitle";
import { Canvas, type Press } from "./canvas/Canvas";
import { Minimap } from "./canvas/Minimap";
import { ActionsMenu } from "./chrome/ActionsMenu";
import { ChangesPanel } from "./chrome/ChangesPanel";
import { DiagramSearch } from "./chrome/DiagramSearch";
import { FoldList } from "./chrome/FoldList";
import { Heading } from "./chrome/Heading";
import { HealthBar } from "./chrome/HealthBar";
import { type MenuTarget, NodeMenu } from "./chrome/NodeMenu";
import { MissedBar, Notices } from "./chrome/Notices";
import { PastNotice } from "./chrome/PastNotice";
import { PathsDialog } from "./chrome/PathsDialog";
import { StatusBar } from "./chrome/StatusBar";
import { TimeControl } from "./chrome/TimeControl";
import { Toolbar } from "./chrome/Toolbar";
import { keyOf } from "./collections";
import { Drawer } from "./details/Drawer";
import { type Artifact, artifactOf, type Selection } from "./details/selection";
import type { Point } from "./geometry";
import { AddLinkDialog, type LinkStart } from "./manual/AddLinkDialog";
import { withChangeDrawn } from "./model/comparison";
import { isDataset } from "./model/fetched";
import { linkToAnchor } from "./model/link";
import { captionOfMoments, type Moments } from "./model/moments";
import type { Match } from "./model/search";
import {
  type Camera,
  columnKey,
  NOTHING_HIDDEN,
  type View,
  withDepths,
  withPaths,
} from "./model/view";
import { type FoldNode, processOf, type VisibleNode } from "./model/visible";
import type { Hotspot, Stroke } from "./scene/types";
import type { Lineage } from "./state/Loader";
import { useAddress } from "./state/useAddress";
import { useDiagram } from "./state/useDiagram";
import { useEscape } from "./state/useEscape";
import type { Exploration } from "./state/useExploration";
import { type Sought, useFinding } from "./state/useFinding";
import { useFollowing } from "./state/useFollowing";
import { useStage } from "./state/useStage";

const STAGE = { margins: { x: 16, top: 14, bottom: 12 }, wheelZooms: true };

/** About what the header and the status bar take of the page's height. */
const CHROME = 142;
const STRIP = 39;

/** The canvas as it will be, before it is there to be measured. */
export function roomOnPage(view?: View, moreStrips = 0) {
  const { clientWidth: width, clientHeight } = document.querySelector("main") ?? document.body;
  const strips = [view?.health, view?.asOf ?? view?.compare, view?.colour].filter(Boolean).length;
  return {
    screen: { width, height: clientHeight - CHROME - (strips + moreStrips) * STRIP },
    margins: STAGE.margins,
  };
}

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
  const [menu, setMenu] = useState<MenuTarget | null>(null);
  const [dropping, setDropping] = useState<LinkStart | null>(null);
  const [listWanted, setListWanted] = useState(true);
  const [fold, setFold] = useState<{ node: FoldNode; at: Point } | null>(null);
  const [pathsFrom, setPathsFrom] = useState<Artifact | null>(null);
  const [linking, setLinking] = useState<LinkStart | null>(null);

  // Only a trace is fitted to its height, and a trace has a strip of its own.
  const [room] = useState(() => roomOnPage(view, 1));
  const diagram = useDiagram(lineage, view, selection?.id ?? null, true, room);
  const { scene } = diagram;
  const { moments, health, revisions } = lineage;
  const { unfolded } = view;
  const { upstream, downstream } = lineage.depths;
  // The list of changes narrows the canvas, so the camera is fitted again for a comparison.
  const { onlyPath, traced, highlight } = diagram;
  const subject = keyOf(
    view.scope,
    onlyPath,
    view.wholePath,
    lineage.ownLines,
    upstream,
    downstream,
    revisions.length > 0,
    ...traced,
  );
  const origins = view.paths.map(({ dataset }) => dataset).reverse();
  const path =
    traced.length > 0
      ? [...origins, ...(onlyPath ? scene.figures.keys() : (highlight?.datasets ?? []))]
      : [];
  const shrinks = view.wholePath || !onlyPath;
  const [stage, setStage] = useStage({ scene, steady, subject, firstCamera, path, shrinks });
  const anchor = lineage.fetched.anchor as Artifact;
  const writeAddress = useAddress({ ...view, anchor: anchor.id }, stage);
  const keepInSight = useFollowing(exploration, diagram, stage);
  const { find, expect, missed, dismiss } = useFinding(exploration, scene, stage);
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
  const showProcess = (node: VisibleNode) => {
    const artifact = processOf(node);
    if (artifact) showDetails({ type: "node", id: node.id, artifact, column: null });
  };
  const closeDrawer = () => {
    setSelection(null);
    setDrawerOpen(false);
  };
  const setAnchor = ({ id }: { id: string }, to: string | null = null) => {
    writeAddress();
    route(linkToAnchor({ ...view, depths: lineage.depths }, id, to));
  };

  // The drawer narrows the canvas, and could cover what it describes.
  useLayoutEffect(() => {
    if (drawerOpen && selection) keepInSight(selection.id);
  }, [drawerOpen]);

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
    } else if (part.type === "process") {
      showProcess(node);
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
  const onMenu = (node: VisibleNode, at: Point, column: string | null) => {
    const artifact = artifactOf(node);
    if (artifact) setMenu({ node, artifact, column, at });
  };
  const onFind = (match: Pick<Match, "node" | "column"> & Partial<Match>) => {
    const { node: id, column, label, growth, badge } = match;
    const node = diagram.graph.nodes.get(id);
    if (node && badge) showProcess(node);
    else if (node) select(node, column);
    if (growth) exploration.grow(growth);
    find(id, column, label);
  };
  const showMissed = ({ node }: Sought) => {
    change((now) => ({ ...now, scope: "both", hidden: NOTHING_HIDDEN, onlyPath: false }));
    find(node, null);
  };
  const onLinked = ({ source, target }: ManualLink, dataset: string) => {
    setLinking(null);
    exploration.revise();
    // The other end may lie off the paths that the diagram follows.
    const direction = target.id === dataset ? "upstream" : "downstream";
    const { id: neighbour, label } = direction === "upstream" ? source : target;
    if (neighbour === dataset) return;
    exploration.grow({ kind: "pick", dataset, direction, neighbour });
    expect(neighbour, label);
  };
  const addLink = (dataset: DatasetNode, chosen: string | null) => {
    const column = chosen ?? view.paths.findLast((path) => path.dataset === dataset.id)?.column;
    setLinking({ dataset, column: column ?? null });
  };
  const setMoments = (chosen: Moments) => {
    // Changing the time clears a selected edge, which may not exist at the new time.
    if (selection?.type === "edge") closeDrawer();
    change((now) => ({ ...now, ...chosen }));
  };
  // The drawer and the list of changes are never open together, to leave room for the canvas.
  const listed = listWanted && !drawerOpen && revisions.length > 0;
  const toggleList = () => {
    setListWanted(!listed);
    closeDrawer();
  };
  const showChange = ({ dataset }: Revision, shown: Change) => {
    if (!diagram.graph.nodes.has(dataset.id)) return setAnchor(dataset);
    change((now) => withChangeDrawn(now, dataset.id, shown, diagram.graph));
    onFind({ node: dataset.id, column: shown.column });
  };
  const narrowingTo = ({ node, column: own }: MenuTarget) => {
    const from = view.paths.findLast(({ whole }) => whole);
    const key = columnKey({ dataset: node.id, column: own });
    if (!from || columnKey(from) === key || !highlight?.columns.has(key)) return undefined;
    return (column: string) =>
      exploration.choose(
        { ...from, to: { dataset: node.id, column } },
        { whole: true, adding: false },
      );
  };
  const showAnchor = (tab: "details" | "impact") =>
    showDetails({ type: "node", id: scene.centre, artifact: anchor, column: null, tab });

  return (
    <div class="explorer">
      <header class="explorer-header">
        <Heading anchor={anchor} graph={diagram.graph}>
          {unfolded && !onlyPath && (
            <Button
              small
              icon={UnfoldHorizontal}
              title={`Folded to fit. Show ${counted(unfolded.upstream, "step")} upstream and ${unfolded.downstream} downstream`}
              onClick={() => change((now) => withDepths(now, unfolded))}
            >
              Unfold
            </Button>
          )}
          {hasServer() && (
            <>
              <Switch
                small
                label="Health"
                hint="Mark failed processes, and the datasets that are stale because of them"
                on={view.health}
                onChange={exploration.setHealth}
              />
              <TimeControl moments={view} onChange={setMoments} />
            </>
          )}
          <ActionsMenu
            {...{ exploration, diagram, stage, writeAddress, showAnchor }}
            choosePaths={() => setPathsFrom(anchor)}
            name={anchor.label}
            caption={captionOfMoments(moments)}
          />
        </Heading>
        <Toolbar exploration={exploration} diagram={diagram}>
          <DiagramSearch
            graph={diagram.graph}
            view={{ ...view, anchor: anchor.id }}
            revisions={revisions}
            onChoose={onFind}
          />
        </Toolbar>
        <PastNotice moments={moments} onChange={setMoments}>
          {moments.compare && revisions.length === 0 && (
            <b>{noneFound(lineage.comparison, "Nothing changed here.", "anything changed here")}</b>
          )}
          {revisions.length > 0 && (
            <Button small aria-expanded={listed} onClick={toggleList}>
              List of changes
            </Button>
          )}
        </PastNotice>
      </header>
      <div class="explorer-body">
        <Notices exploration={exploration} diagram={diagram}>
          {health && <HealthBar health={health} scene={scene} />}
          {missed?.label && (
            <MissedBar label={missed.label} onShow={() => showMissed(missed)} onDismiss={dismiss} />
          )}
        </Notices>
        <div class="explorer-canvas">
          <Canvas
            {...{ scene, stage, busy, onPress, onPressStroke, onPressBackground, onMenu }}
            selected={selection?.id}
            options={STAGE}
            onStage={setStage}
            onFindColumn={exploration.findColumn}
          />
          <div class="explorer-footer">{stage && <Minimap stage={stage} scene={scene} />}</div>
        </div>
        <StatusBar {...{ exploration, diagram, stage }} />
      </div>
      {listed && <ChangesPanel revisions={revisions} onShow={showChange} onClose={toggleList} />}
      {drawerOpen && selection && (
        <Drawer
          {...{ selection, exploration }}
          graph={diagram.graph}
          onSetAnchor={(artifact) => setAnchor(artifact)}
          anchor={anchor.id}
          onSelect={setSelection}
          onFind={(node) => find(node, null)}
          onAddLink={setLinking}
          onClose={closeDrawer}
        />
      )}
      {menu && (
        <NodeMenu
          target={menu}
          isAnchor={menu.artifact.id === anchor.id}
          onDetails={() => {
            select(menu.node, menu.column);
            setDrawerOpen(true);
          }}
          onSetAnchor={() => setAnchor(menu.artifact)}
          onPaths={() => setAnchor(anchor, menu.artifact.id)}
          onChoosePaths={() => setPathsFrom(menu.artifact)}
          onPathsTo={narrowingTo(menu)}
          onTrace={(column) =>
            exploration.choose({ dataset: menu.node.id, column }, { whole: true, adding: false })
          }
          onDrop={(dataset) => setDropping({ dataset, column: menu.column })}
          onAddLink={(dataset) => addLink(dataset, menu.column)}
          onClose={() => setMenu(null)}
        />
      )}
      {pathsFrom && (
        <PathsDialog
          from={pathsFrom}
          onChoose={(to) => setAnchor(pathsFrom, to)}
          onClose={() => setPathsFrom(null)}
        />
      )}
      {dropping && <DropDialog {...dropping} onClose={() => setDropping(null)} />}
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
