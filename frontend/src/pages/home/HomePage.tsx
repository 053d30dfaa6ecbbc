import { useOverview } from "../../api/overview";
import type { Catalog } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { assetPath, catalogPath } from "../../paths";
import { counted } from "../../ui/text";
import { useTitle } from "../../ui/useTitle";
import { PagedList } from "../parts/Table";
import { Tiles } from "../parts/Tiles";
import { RunList } from "../workflows/RunList";
import { FirstEvent } from "./FirstEvent";
import { SearchHero } from "./SearchHero";

function Catalogs() {
  const list = usePaged<Catalog>("catalogs", {}, 24);
  const tile = ({ id, name, source, dataset_count }: Catalog) => ({
    href: catalogPath(id),
    label: name,
    detail: counted(dataset_count, "dataset") + (source.name === name ? "" : ` · ${source.name}`),
  });
  return (
    <section class="stack" aria-labelledby="catalogs-title">
      <h2 id="catalogs-title" class="eyebrow">
        Catalogs
      </h2>
      <PagedList list={list} empty={null}>
        {(catalogs) => <Tiles kind="catalog" tiles={catalogs.map(tile)} />}
      </PagedList>
    </section>
  );
}

export function HomePage() {
  useTitle("Catalog");
  if (!useOverview().has_datasets) return <FirstEvent />;
  return (
    <SearchHero
      title="Follow your data to its source"
      lead="Find where a column comes from, and what breaks if it changes."
      hrefOf={assetPath}
    >
      <Catalogs />
      <RunList title="Latest runs" query={{ top_level: true }} pageSize={6} />
    </SearchHero>
  );
}
