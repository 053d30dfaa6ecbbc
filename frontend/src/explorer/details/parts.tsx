/** Small pieces that several panels of the drawer share. */
import { ChevronDown, ExternalLink } from "lucide";
import type { ComponentChildren } from "preact";
import type { ProcessSummary } from "../../api/types";
import { LongName } from "../../pages/parts/LongName";
import { processPath } from "../../paths";
import { Icon } from "../../ui/Icon";
import { Menu } from "../../ui/Menu";
import { StatusDot } from "../../ui/StatusDot";
import { formatCount } from "../../ui/text";

export function Section(props: { title: string; count?: number; children: ComponentChildren }) {
  const { title, count, children } = props;
  return (
    <section class="drawer-section" aria-label={title}>
      <h3 class="eyebrow">
        {title}
        {count !== undefined && ` · ${formatCount(count)}`}
      </h3>
      {children}
    </section>
  );
}

export function Summary({ text }: { text: string | null }) {
  return <p class={text ? "drawer-summary" : "muted"}>{text || "No description."}</p>;
}

export function AssetLink({ href, children }: { href: string; children: string }) {
  return (
    <a class="drawer-link" href={href}>
      {children}
      <Icon icon={ExternalLink} size={13} />
    </a>
  );
}

export function ProcessLink({ process }: { process: ProcessSummary }) {
  return (
    <a class="drawer-process" href={processPath(process.id)} title={process.name}>
      <LongName name={process.label} />{" "}
      {process.latest_run && <StatusDot state={process.latest_run.state} />}
    </a>
  );
}

interface TypeMenuProps<Value> {
  /** What is filtered, such as "Data type". */
  label: string;
  options: readonly Value[];
  chosen: Value | null;
  nameOf: (value: Value) => string;
  onChoose: (value: Value | null) => void;
}

export function TypeMenu<Value>({
  label,
  options,
  chosen,
  nameOf,
  onChoose,
}: TypeMenuProps<Value>) {
  const items = [null, ...options].map((option) => ({
    label: option === null ? "All" : nameOf(option),
    checked: option === chosen,
    onSelect: () => onChoose(option),
  }));
  return (
    <Menu
      label={label}
      items={items}
      class={chosen === null ? "type-menu" : "type-menu type-menu-set"}
    >
      <span class="truncate">{chosen === null ? "Type" : nameOf(chosen)}</span>
      <Icon icon={ChevronDown} size={14} />
    </Menu>
  );
}
