import { ChevronDown, Menu as MenuIcon } from "lucide";
import { useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { useOverview } from "../api/overview";
import { lineagePath } from "../paths";
import { Icon } from "../ui/Icon";
import { Menu, type MenuAction } from "../ui/Menu";
import { useMe } from "../ui/session";
import { formatCount } from "../ui/text";
import { type Destination, SECTIONS } from "./routes";
import { UserMenu } from "./UserMenu";

/** The explorer opens on the dataset or process on screen, or else where it was left. */
function useExplorerHref(): string {
  const { path, url } = useLocation();
  const lastVisit = useRef("/lineage");
  if (path === "/lineage") lastVisit.current = url;
  const [, id] = /^\/(?:datasets|processes)\/([^/]+)$/.exec(path) ?? [];
  return id ? lineagePath(id) : lastVisit.current;
}

export function TopBar({ current }: { current: Destination | undefined }) {
  const { failed } = useOverview();
  const explorerHref = useExplorerHref();
  const { is_admin } = useMe();
  const failures = failed > 0 ? `${formatCount(failed)} failed` : undefined;

  const itemOf = (destination: Destination): MenuAction => {
    const { label, icon, href, hint } = destination;
    return {
      label,
      icon,
      hint,
      href: href === "/lineage" ? explorerHref : href,
      alert: href === "/events" ? failures : undefined,
      current: destination === current,
    };
  };
  const sections = SECTIONS.map(({ label, destinations }) => ({
    label,
    items: destinations.filter(({ adminOnly }) => is_admin || !adminOnly).map(itemOf),
  })).filter(({ items }) => items.length > 0);
  const everything = sections.flatMap(({ label, items }) => [
    items.length > 1 ? { heading: label } : ("separator" as const),
    ...items.map((item) => ({ ...item, hint: undefined })),
  ]);

  return (
    <header class="top-bar">
      <a href="/" class="brand">
        <span class="brand-mark" />
        Headwater
      </a>
      <nav aria-label="Sections">
        {sections.map(({ label, items }) => (
          <SectionTab key={label} label={label} items={items} />
        ))}
        <Menu label="Pages" items={everything.slice(1)} variant="ghost" class="top-bar-pages">
          <Icon icon={MenuIcon} size={18} />
          {failures && <span class="alert-count">{failures}</span>}
        </Menu>
      </nav>
      <UserMenu />
    </header>
  );
}

function SectionTab({ label, items }: { label: string; items: MenuAction[] }) {
  const isCurrent = items.some((item) => item.current);
  const alert = items.find((item) => item.alert)?.alert;
  if (items.length === 1) {
    return (
      <a href={items[0]?.href} class="top-bar-tab" aria-current={isCurrent ? "page" : undefined}>
        {label}
      </a>
    );
  }
  return (
    <Menu
      label={alert ? `${label} ${alert}` : label}
      items={items}
      variant="ghost"
      align="start"
      class={isCurrent ? "top-bar-tab top-bar-current" : "top-bar-tab"}
    >
      {label}
      {alert && <span class="alert-count">{alert}</span>}
      <Icon icon={ChevronDown} size={13} />
    </Menu>
  );
}
