import type { IconNode } from "lucide";
import { h } from "preact";
import { classes } from "./classes";

interface IconProps {
  /** Any icon imported from "lucide": the tags and attributes of a 24 by 24 drawing. */
  icon: IconNode;
  size?: number;
  class?: string;
}

/** Decoration: what it means must be said in text beside it. */
export function Icon({ icon, size = 16, class: className }: IconProps) {
  return (
    <svg
      class={classes("icon", className)}
      width={size}
      height={size}
      viewBox="0 0 24 24"
      aria-hidden="true"
    >
      {icon.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}
