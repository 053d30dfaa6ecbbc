import { Anchor, ListTree, PanelRight, PenLine, Route, Unplug, Waypoints } from "lucide";
import type { DatasetNode } from "../../api/types";
import { hasServer } from "../../export/mode";
import { ContextMenu, type MenuItem } from "../../ui/Menu";
import type { Artifact } from "../details/selection";
import type { Point } from "../geometry";
import type { VisibleNode } from "../model/visible";
import { useAsOf, useEditable } from "../state/asOf";

export interface MenuTarget {
  node: VisibleNode;
  artifact: Artifact;
  /** Set for the menu of a column. */
  column: string | null;
  at: Point;
}

interface NodeMenuProps {
  target: MenuTarget;
  isAnchor: boolean;
  onDetails: () => void;
  onSetAnchor: () => void;
  onPaths: () => void;
  onChoosePaths: () => void;
  /** Given while another column is traced. */
  onPathsTo?: (column: string) => void;
  onTrace: (column: string) => void;
  onDrop: (dataset: DatasetNode) => void;
  onAddLink: (dataset: DatasetNode) => void;
  onClose: () => void;
}

/** The menu of a card, a pill or a column. */
export function NodeMenu({ target: { artifact, column, at }, isAnchor, ...on }: NodeMenuProps) {
  const [asOf, editable] = [useAsOf(), useEditable()];
  const items: MenuItem[] = [{ label: "View details", icon: PanelRight, onSelect: on.onDetails }];
  if (column !== null && artifact.kind !== "process") {
    const tree = new URLSearchParams({
      dataset: artifact.id,
      column,
      ...(asOf && { as_of: asOf }),
    });
    items.push({ label: "Trace column", icon: Route, onSelect: () => on.onTrace(column) });
    const ofServer: MenuItem[] = [
      { label: "Column lineage tree", icon: ListTree, href: `/column-lineage?${tree}` },
      {
        label: "What if I drop this?",
        icon: Unplug,
        // This checks today's lineage, which may differ from the time that is drawn.
        disabled: !editable,
        onSelect: () => on.onDrop(artifact),
      },
    ];
    if (hasServer()) items.push(...ofServer);
    if (on.onPathsTo) {
      items.push({
        label: "Only paths to here",
        icon: Waypoints,
        onSelect: () => on.onPathsTo?.(column),
      });
    }
  } else {
    items.push({
      label: "Set as anchor",
      icon: Anchor,
      disabled: isAnchor,
      onSelect: on.onSetAnchor,
    });
    if (artifact.kind !== "process" && !isAnchor) {
      items.push({ label: "All paths to the anchor", icon: Waypoints, onSelect: on.onPaths });
    }
    items.push({ label: "All paths to…", icon: Waypoints, onSelect: on.onChoosePaths });
  }
  if (artifact.kind !== "process" && artifact.can_modify && editable) {
    items.push({ label: "Add manual link", icon: PenLine, onSelect: () => on.onAddLink(artifact) });
  }
  return (
    <ContextMenu label={column ?? artifact.label} at={at} items={items} onClose={on.onClose} />
  );
}
