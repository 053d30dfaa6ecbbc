import { classes } from "./classes";
import { Icon } from "./Icon";
import { KINDS, type Kind } from "./kinds";

export function KindIcon({ kind, size = 15 }: { kind: Kind; size?: number }) {
  const { icon, tone } = KINDS[kind];
  return <Icon icon={icon} size={size} class={`kind-icon kind-${tone}`} />;
}

/** The icon on a tinted square; `large` is the solid one that heads a page or a drawer. */
export function KindTile({ kind, large = false }: { kind: Kind; large?: boolean }) {
  const { icon, tone } = KINDS[kind];
  return (
    <span class={classes("kind-tile", `kind-${tone}`, large && "kind-tile-large")}>
      <Icon icon={icon} size={large ? 19 : 15} />
    </span>
  );
}
