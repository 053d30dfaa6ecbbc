import type { ComponentChildren } from "preact";
import { formatCount } from "../../ui/text";

interface CardProps {
  title: string;
  count?: number;
  /** Controls at the right of the title. */
  tools?: ComponentChildren;
  /** The content reaches the card's edges, as a table does. */
  flush?: boolean;
  children: ComponentChildren;
}

export function Card({ title, count, tools, flush = false, children }: CardProps) {
  return (
    <section class="panel" aria-label={title}>
      <div class="panel-header">
        <h2>
          {title}
          {count !== undefined && <span class="tab-count">{formatCount(count)}</span>}
        </h2>
        {tools}
      </div>
      <div class={flush ? "panel-flush" : "panel-content"}>{children}</div>
    </section>
  );
}
