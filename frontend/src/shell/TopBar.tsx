import { useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { useOverview } from "../api/overview";
import { lineagePath } from "../paths";
import { useMe } from "../ui/session";
import { formatCount } from "../ui/text";
import { SECTIONS, type Section } from "./routes";
import { UserMenu } from "./UserMenu";

/** The explorer opens on the dataset or process on screen, or else where it was left. */
function useExplorerHref(): string {
  const { path, url } = useLocation();
  const lastVisit = useRef("/lineage");
  if (path === "/lineage") lastVisit.current = url;
  const [, id] = /^\/(?:datasets|processes)\/([^/]+)$/.exec(path) ?? [];
  return id ? lineagePath(id) : lastVisit.current;
}

export function TopBar({ current }: { current: Section | undefined }) {
  const { failed } = useOverview();
  const explorerHref = useExplorerHref();
  const { is_admin } = useMe();
  const sections = SECTIONS.filter(({ adminOnly }) => is_admin || !adminOnly);
  return (
    <header class="top-bar">
      <a href="/" class="brand">
        <span class="brand-mark" />
        Headwater
      </a>
      <nav aria-label="Sections">
        {sections.map(({ label, href }) => (
          <a
            key={href}
            href={href === "/lineage" ? explorerHref : href}
            aria-current={href === current?.href ? "page" : undefined}
          >
            {label}
            {href === "/events" && failed > 0 && (
              <span class="top-bar-alert">{formatCount(failed)} failed</span>
            )}
          </a>
        ))}
      </nav>
      <UserMenu />
    </header>
  );
}
