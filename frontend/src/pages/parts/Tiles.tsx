import { ChevronRight } from "lucide";
import { Icon } from "../../ui/Icon";
import { KindTile } from "../../ui/KindIcon";
import type { Kind } from "../../ui/kinds";

interface Tile {
  href: string;
  label: string;
  detail: string;
}

/** A grid of links to containers, such as catalogs. */
export function Tiles({ kind, tiles }: { kind: Kind; tiles: Tile[] }) {
  return (
    <ul class="tiles">
      {tiles.map(({ href, label, detail }) => (
        <li key={href}>
          <a href={href} title={`${label} · ${detail}`}>
            <KindTile kind={kind} />
            <span class="truncate">
              <strong class="truncate">{label}</strong>
              <small class="truncate">{detail}</small>
            </span>
            <Icon icon={ChevronRight} size={15} />
          </a>
        </li>
      ))}
    </ul>
  );
}
