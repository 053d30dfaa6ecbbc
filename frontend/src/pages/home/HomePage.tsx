import { useOverview } from "../../api/overview";
import { assetPath } from "../../paths";
import { useTitle } from "../../ui/useTitle";
import { CatalogTiles } from "../catalog/CatalogTiles";
import { OverviewButton } from "../parts/OverviewButton";
import { RunList } from "../workflows/RunList";
import { FirstEvent } from "./FirstEvent";
import { SearchHero } from "./SearchHero";

export function HomePage() {
  useTitle("Catalog");
  if (!useOverview().has_datasets) return <FirstEvent />;
  return (
    <SearchHero
      title="Follow your data to its source"
      lead="Find where a column comes from, and what breaks if it changes."
      hrefOf={assetPath}
    >
      <p class="home-overview">
        <OverviewButton />
      </p>
      <CatalogTiles />
      <RunList title="Latest runs" query={{ top_level: true }} pageSize={6} />
    </SearchHero>
  );
}
