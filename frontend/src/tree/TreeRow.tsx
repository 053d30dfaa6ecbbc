import { ChevronRight, Ellipsis, RotateCw, Unplug } from "lucide";
import { shortName, sourceLook } from "../api/sources";
import { LongName } from "../pages/parts/LongName";
import { classes } from "../ui/classes";
import { Icon } from "../ui/Icon";
import { KindIcon } from "../ui/KindIcon";
import { PlatformIcon } from "../ui/SourceName";
import { formatCount } from "../ui/text";
import type { NodeRow, RestRow } from "./rows";

interface NodeItemProps {
  row: NodeRow;
  /** Without a link, a click opens or closes the row. */
  href: string | undefined;
  current: boolean;
  tabbable: boolean;
  onToggle: () => void;
}

export function NodeItem({ row, href, current, tabbable, onToggle }: NodeItemProps) {
  const { node, expanded } = row;
  const label = node.label === node.source ? shortName(node.label) : node.label;
  const source = row.hasNamesake && node.source && shortName(node.source);
  const hasPlatform =
    node.source && !node.reference && sourceLook(node.source).platform !== "other";

  const onClick = (event: MouseEvent) => {
    if (expanded === undefined) return;
    const onChevron = (event.target as Element).closest(".tree-chevron");
    if (onChevron) {
      event.preventDefault();
      event.stopPropagation();
    }
    if (onChevron || !href || !expanded || current) onToggle();
  };

  return (
    <a
      href={href}
      role="treeitem"
      class={classes("tree-row", `tree-level-${row.level}`)}
      data-key={row.key}
      title={node.source ? `${node.name} in ${node.source}` : node.name}
      aria-label={source ? `${label} in ${source}` : label}
      aria-description={node.reference ? "Reference" : undefined}
      aria-level={row.level}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={expanded}
      aria-selected={current}
      tabIndex={tabbable ? 0 : -1}
      onClick={onClick}
    >
      {expanded !== undefined && (
        <span class="tree-chevron">
          <Icon icon={ChevronRight} size={13} />
        </span>
      )}
      {hasPlatform ? (
        <PlatformIcon source={node.source ?? ""} size={15} />
      ) : (
        <KindIcon kind={node.kind} />
      )}
      <span class="tree-label">
        <LongName name={label} />
        {source && <span class="tree-source">{source}</span>}
      </span>
      {node.reference && (
        <span class="tree-reference" title="Reference: stands in for another system">
          <Icon icon={Unplug} size={13} />
        </span>
      )}
      {node.count !== undefined && !(expanded && node.kind === "catalog") && (
        <span class="tree-count">{formatCount(node.count)}</span>
      )}
    </a>
  );
}

interface RestItemProps {
  row: RestRow;
  tabbable: boolean;
  onLoad: () => void;
}

export function RestItem({ row, tabbable, onLoad }: RestItemProps) {
  const labels = {
    loading: "Loading…",
    loaded: `${formatCount(row.remaining)} more`,
    failed: "Not loaded. Try again",
  };
  return (
    <button
      type="button"
      role="treeitem"
      class={classes("tree-row tree-rest", `tree-level-${row.level}`)}
      data-key={row.key}
      aria-level={row.level}
      aria-selected={false}
      aria-disabled={row.state === "loading"}
      tabIndex={tabbable ? 0 : -1}
      onClick={row.state === "loading" ? undefined : onLoad}
    >
      {row.state === "loading" ? (
        <span class="spinner" />
      ) : (
        <Icon icon={row.state === "failed" ? RotateCw : Ellipsis} size={15} />
      )}
      {labels[row.state]}
    </button>
  );
}
