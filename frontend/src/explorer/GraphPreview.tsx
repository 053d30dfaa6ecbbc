import "./explorer.css";
import { useMemo, useState } from "preact/hooks";
import type { Graph, GraphColumns } from "../api/types";
import { Loaded } from "../ui/States";
import { Canvas } from "./canvas/Canvas";
import { ZoomControls } from "./canvas/ZoomControls";
import { readLink } from "./model/link";
import { withOpen, withPaths } from "./model/view";
import { type Lineage, Loader } from "./state/Loader";
import { useDiagram } from "./state/useDiagram";
import { type Exploration, useExploration } from "./state/useExploration";
import { useStage } from "./state/useStage";

const STAGE = { margins: { x: 24, top: 28, bottom: 48 }, wheelZooms: false };
/** A larger graph starts with its cards closed. */
const MAX_OPENED = 12;
/** About as large as a preview is. */
const ROOM = { screen: { width: 864, height: 480 }, margins: STAGE.margins };

interface GraphPreviewProps {
  graph: Graph;
  columns: GraphColumns;
}

/** Draws a given answer inside another page. It fills its parent, and makes no requests. */
export function GraphPreview({ graph, columns }: GraphPreviewProps) {
  const identity = useMemo(() => Symbol(), [graph, columns]);
  return <Preview key={identity} graph={graph} columns={columns} />;
}

function Preview(given: GraphPreviewProps) {
  const [loader] = useState(() => new Loader(given));
  const [view] = useState(() => {
    const blank = readLink("", { upstream: 0, downstream: 0 }).view;
    const known = Object.entries(given.columns.columns).filter(([, all]) => all.length > 0);
    return withOpen(
      { ...blank, processes: true },
      known.length > MAX_OPENED ? [] : known.map(([id]) => id),
    );
  });
  const exploration = useExploration(view, loader);
  return (
    <Loaded resource={exploration.resource}>
      {(lineage) => <Drawing exploration={exploration} lineage={lineage} />}
    </Loaded>
  );
}

function Drawing({ exploration, lineage }: { exploration: Exploration; lineage: Lineage }) {
  const { view, steady, busy, change } = exploration;
  const { scene } = useDiagram(lineage, view, null, false, ROOM);
  const [stage, setStage] = useStage({ scene, steady, subject: "preview", firstCamera: null });
  return (
    <div class="explorer-canvas graph-preview">
      <Canvas
        {...{ scene, stage, busy }}
        options={STAGE}
        onStage={setStage}
        onFindColumn={exploration.findColumn}
        // A preview makes no requests, so it cannot trace a column beyond the given graph.
        onPress={(hotspot, press) =>
          exploration.pressPart(hotspot, { ...press, strong: false }, scene)
        }
        onPressBackground={() => change((now) => withPaths(now, []))}
      />
      <div class="explorer-footer">{stage && <ZoomControls stage={stage} scene={scene} />}</div>
    </div>
  );
}
