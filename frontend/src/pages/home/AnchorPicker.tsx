import type { SearchHit } from "../../api/types";
import { assetPath, lineagePath } from "../../paths";
import { useTitle } from "../../ui/useTitle";
import { SearchHero } from "./SearchHero";

const hrefOf = (hit: SearchHit) =>
  hit.kind === "catalog" || hit.kind === "schema" ? assetPath(hit) : lineagePath(hit.id);

export function AnchorPicker() {
  useTitle("Explorer");
  return (
    <SearchHero
      title="Choose where to start"
      lead="Search for a dataset or a process, or pick one in the master catalog, to see its lineage."
      hrefOf={hrefOf}
    />
  );
}
