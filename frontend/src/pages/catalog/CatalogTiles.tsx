import { isReference } from "../../api/references";
import { catalogLabel, shortName, sourceLook } from "../../api/sources";
import type { CatalogDetail } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { catalogPath } from "../../paths";
import { EmptyState } from "../../ui/States";
import { counted } from "../../ui/text";
import { PagedList } from "../parts/Table";
import { Tiles } from "../parts/Tiles";

/** The catalogs of one source, or of all sources. */
export function CatalogTiles({ source }: { source?: string }) {
  const list = usePaged("catalogs", { source }, 24);
  const tile = (catalog: CatalogDetail) => {
    const details = [
      counted(catalog.dataset_count, "dataset"),
      isReference(catalog.source) && "Reference",
      catalog.external && "External",
      !source && catalog.source.name !== catalog.name && shortName(catalog.source.name),
    ];
    const detail = details.filter(Boolean).join(" · ");
    const hasPlatform = sourceLook(catalog.source.name).platform !== "other";
    return {
      href: catalogPath(catalog.id),
      label: catalogLabel(catalog, catalog.source),
      detail,
      source: hasPlatform ? catalog.source.name : undefined,
    };
  };
  return (
    <section class="stack" aria-labelledby="catalogs-title">
      <h2 id="catalogs-title" class="eyebrow">
        Catalogs
      </h2>
      <PagedList list={list} empty={<EmptyState title="No catalogs here" />}>
        {(catalogs) => <Tiles kind="catalog" tiles={catalogs.map(tile)} />}
      </PagedList>
    </section>
  );
}
