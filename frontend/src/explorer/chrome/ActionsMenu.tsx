import {
  AppWindow,
  FileCode,
  Image,
  Link,
  PanelRight,
  Radar,
  RotateCcw,
  Scan,
  Settings2,
  Waypoints,
  Workflow,
} from "lucide";
import { useState } from "preact/hooks";
import type { Gap } from "../../api/types";
import { ExportDialog } from "../../export/ExportDialog";
import { mermaidFile } from "../../export/mermaid";
import { hasServer } from "../../export/mode";
import { lineagePath } from "../../paths";
import { copyWithToast } from "../../ui/clipboard";
import { Menu, type MenuItem } from "../../ui/Menu";
import { saveFile } from "../../ui/saveFile";
import { useAction } from "../../ui/useAction";
import { pageOf, pngFile, svgFile, wholeOf } from "../canvas/exports";
import type { Stage } from "../canvas/Stage";
import { withDepths } from "../model/view";
import type { VisibleGraph } from "../model/visible";
import type { Scene } from "../scene/types";
import { shortenLink } from "../state/requests";
import type { Exploration } from "../state/useExploration";
import { SettingsDialog } from "./SettingsDialog";

interface ActionsMenuProps {
  /** The anchor's name. */
  name: string;
  exploration: Exploration;
  diagram: { scene: Scene; graph: VisibleGraph; gaps: Gap[] };
  /** The caption that tells what time an export shows. */
  caption: string | null;
  stage: Stage | null;
  writeAddress: () => string;
  choosePaths: () => void;
  showAnchor: (tab: "details" | "impact") => void;
}

export function ActionsMenu({
  name,
  exploration,
  diagram: { scene, graph, gaps },
  caption,
  stage,
  ...page
}: ActionsMenuProps) {
  const [settingsOpen, setSettingsOpen] = useState(false);
  const [exportOpen, setExportOpen] = useState(false);
  const { run: exportAs, busy } = useAction(async (ending: string, file: Promise<Blob>) =>
    saveFile(await file, `${name}-lineage${ending}`),
  );
  const { run: copyLink } = useAction(async () =>
    copyWithToast(
      hasServer() ? await shortenLink(page.writeAddress()) : page.writeAddress(),
      "Link",
    ),
  );
  const sheet = (region = wholeOf(scene)) => pageOf(scene, region, caption);
  const withServer = (...items: MenuItem[]) => (hasServer() ? items : []);
  const items: MenuItem[] = [
    { label: "Anchor details", icon: PanelRight, onSelect: () => page.showAnchor("details") },
    { label: "Impact analysis", icon: Radar, onSelect: () => page.showAnchor("impact") },
    { label: "All paths to…", icon: Waypoints, onSelect: page.choosePaths },
    "separator",
    ...withServer({
      label: "Lineage settings",
      icon: Settings2,
      onSelect: () => setSettingsOpen(true),
    }),
    { label: "Reset view", icon: RotateCcw, href: lineagePath(exploration.view.anchor) },
    { label: "Copy link", icon: Link, onSelect: copyLink },
    "separator",
    {
      label: "Export current lineage view (.png)",
      icon: Scan,
      disabled: busy,
      onSelect: () =>
        stage && exportAs("-view.png", pngFile(scene, sheet(stage.seen.value), stage.zoom.value)),
    },
    {
      label: "Export whole graph (.png)",
      icon: Image,
      disabled: busy,
      onSelect: () => exportAs(".png", pngFile(scene, sheet(), 1)),
    },
    {
      label: "Export whole graph (.svg)",
      icon: FileCode,
      disabled: busy,
      onSelect: () => exportAs(".svg", svgFile(scene, sheet(), `Lineage of ${name}`)),
    },
    ...withServer(
      {
        label: "Export whole graph (Mermaid)",
        icon: Workflow,
        disabled: busy,
        onSelect: () => exportAs(".mmd", mermaidFile(graph, gaps.length)),
      },
      {
        label: "Export the explorer (.html)…",
        icon: AppWindow,
        onSelect: () => setExportOpen(true),
      },
    ),
  ];
  return (
    <>
      <Menu label="Actions" variant="primary" items={items} />
      {exportOpen && (
        <ExportDialog
          anchor={exploration.view.anchor}
          name={name}
          onClose={() => setExportOpen(false)}
        />
      )}
      {settingsOpen && (
        <SettingsDialog
          depths={exploration.view.unfolded ?? exploration.view.depths}
          onSaved={(depths) => exploration.change((now) => withDepths(now, depths))}
          onClose={() => setSettingsOpen(false)}
        />
      )}
    </>
  );
}
