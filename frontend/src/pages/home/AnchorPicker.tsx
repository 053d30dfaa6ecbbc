import type { SearchHit } from "../../api/types";
import { assetPath, lineagePath, tracePath } from "../../paths";
import { useTitle } from "../../ui/useTitle";
import { OverviewButton } from "../parts/OverviewButton";
import { SearchHero } from "./SearchHero";

function hrefOf(hit: SearchHit): string {
  if (hit.kind === "catalog" || hit.kind === "schema") return assetPath(hit);
  return hit.column ? tracePath(hit.id, hit.column) : lineagePath(hit.id);
}

export function AnchorPicker() {
  useTitle("Explorer");
  return (
    <SearchHero
      title="Choose where to start"
      lead="Search for a dataset or a process, or pick one in the master catalog, to see its lineage."
      hrefOf={hrefOf}
    >
      <p class="home-overview">
        <OverviewButton />
      </p>
    </SearchHero>
  );
}
