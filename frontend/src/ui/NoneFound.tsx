import { CircleHelp, type IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { EmptyState } from "./States";
import { useMe } from "./session";

/** What every answer says of itself. */
export interface Completeness {
  complete: boolean;
}

/** Words an empty answer: `none` if it is complete, or else "Cannot tell whether ...". */
export function noneFound({ complete }: Completeness, none: string, whether: string): string {
  return complete ? none : `Cannot tell whether ${whether}${none.endsWith(".") ? "." : ""}`;
}

interface NoneFoundProps {
  answer: Completeness;
  none: string;
  whether: string;
  icon?: IconNode;
  /** Shown only if the answer is complete. Otherwise its gaps explain it. */
  children?: ComponentChildren;
}

export function NoneFound({ answer, none, whether, icon, children }: NoneFoundProps) {
  const title = noneFound(answer, none, whether);
  if (!answer.complete) return <EmptyState title={title} icon={CircleHelp} tone="warning" />;
  return (
    <EmptyState title={title} icon={icon}>
      {children}
    </EmptyState>
  );
}

interface NoneListedProps {
  /** As for an administrator: "No pipelines". */
  title: string;
  things: string;
  icon?: IconNode;
  children?: ComponentChildren;
}

/** An empty list. To all but administrators it reads the same, whether or not rows are hidden. */
export function NoneListed({ title, things, ...rest }: NoneListedProps) {
  return (
    <EmptyState title={useMe().is_admin ? title : `No ${things} that you may see`} {...rest} />
  );
}
