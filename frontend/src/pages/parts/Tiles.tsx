import { ChevronRight } from "lucide";
import { Icon } from "../../ui/Icon";
import { KindTile } from "../../ui/KindIcon";
import type { Kind } from "../../ui/kinds";
import { PlatformIcon } from "../../ui/SourceName";
import { LongName } from "./LongName";

interface Tile {
  href: string;
  label: string;
  detail: string;
  /** The full name of a source whose platform is shown in place of the kind. */
  source?: string;
}

/** A grid of links to containers, such as catalogs. */
export function Tiles({ kind, tiles }: { kind: Kind; tiles: Tile[] }) {
  return (
    <ul class="tiles">
      {tiles.map(({ href, label, detail, source }) => (
        <li key={href}>
          <a href={href} title={`${label} · ${detail}`}>
            {source ? (
              <span class="kind-tile">
                <PlatformIcon source={source} size={17} />
              </span>
            ) : (
              <KindTile kind={kind} />
            )}
            <span>
              <strong>
                <LongName name={label} />
              </strong>
              <small>{detail}</small>
            </span>
            <Icon icon={ChevronRight} size={15} />
          </a>
        </li>
      ))}
    </ul>
  );
}
