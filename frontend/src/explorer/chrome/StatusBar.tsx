import { Switch } from "../../ui/Switch";
import type { Stage } from "../canvas/Stage";
import { ZoomControls } from "../canvas/ZoomControls";
import type { Diagram } from "../state/useDiagram";
import type { Exploration } from "../state/useExploration";
import { ExternalSwitch } from "./ExternalSwitch";
import { GapList } from "./GapList";
import { Legend } from "./Legend";

interface StatusBarProps {
  exploration: Exploration;
  diagram: Diagram;
  stage: Stage | null;
}

/** The strip below the canvas: what the marks mean, what the answer lacks, and the camera. */
export function StatusBar({
  exploration,
  diagram: { scene, graph, gaps, key },
  stage,
}: StatusBarProps) {
  const { view, change, busy } = exploration;
  const hasBadges = [...graph.nodes.values()].some((node) => node.shape === "card" && node.process);
  return (
    <div class="explorer-status">
      <Legend scene={scene} tints={key} />
      {busy && (
        <span class="explorer-busy" role="status">
          <span class="spinner" />
          <span class="visually-hidden">Loading…</span>
        </span>
      )}
      {(hasBadges || view.processes) && (
        <Switch
          small
          label="All processes"
          hint="Draw each file and dbt model as a node, in place of a badge on its table"
          on={view.processes}
          onChange={(processes) => change((now) => ({ ...now, processes }))}
        />
      )}
      <ExternalSwitch {...{ exploration, gaps }} />
      <GapList gaps={gaps} />
      {stage && <ZoomControls stage={stage} scene={scene} />}
    </div>
  );
}
