import { Anchor, Maximize, Minus, Plus } from "lucide";
import { IconButton } from "../../ui/Button";
import { Menu, type MenuItem } from "../../ui/Menu";
import type { Scene } from "../scene/types";
import type { Stage } from "./Stage";

export const ZOOM_STEP = 1.25;
const PERCENTAGES = [25, 50, 75, 100, 150, 200];

export function ZoomControls({ stage, scene }: { stage: Stage; scene: Scene }) {
  const percentage = Math.round(stage.zoom.value * 100);
  const items: MenuItem[] = PERCENTAGES.map((level) => ({
    label: `${level}%`,
    checked: level === percentage,
    onSelect: () => stage.zoomTo(level / 100),
  }));
  const toAnchor = () => {
    const anchor = scene.figures.get(scene.centre);
    if (anchor) stage.centreOn(anchor.box);
  };
  return (
    <div class="zoom-controls floating" role="group" aria-label="Camera">
      <IconButton small icon={Minus} label="Zoom out" onClick={() => stage.zoomBy(1 / ZOOM_STEP)} />
      <Menu
        label={`Zoom ${percentage}%`}
        variant="ghost"
        class="button-small zoom-level"
        items={items}
      >
        {percentage}%
      </Menu>
      <IconButton small icon={Plus} label="Zoom in" onClick={() => stage.zoomBy(ZOOM_STEP)} />
      <IconButton small icon={Maximize} label="Fit to screen" onClick={() => stage.fit()} />
      {scene.figures.get(scene.centre)?.node.anchor && (
        <IconButton small icon={Anchor} label="Back to the anchor" onClick={toAnchor} />
      )}
    </div>
  );
}
